// tool-order's trials show more than its own verdict: that the model can pair, and that replays are accepted.
// Where it is part of the run, other cases build on them and send fewer of their own.

import { type Exchange, open, type Target, twoCalls, unlessNoVerdict } from "../../src/kit.ts";
import { judgePairing, type PairingVerdict } from "./pairing.ts";

export function toolOrder(target: Target): Promise<PairingVerdict> {
  return target.shared("tool-order", (sharer) =>
    judgePairing(sharer, (which) => open(sharer, twoCalls, which), { order: [1, 0], named: "reversed" }),
  );
}

export async function toolOrderIfRun(target: Target): Promise<PairingVerdict | undefined> {
  return target.alsoRuns("tool-order") ? toolOrder(target).catch(unlessNoVerdict) : undefined;
}

/** tool-order's requests, unless any request of the run was refused: then these would be the lucky ones. */
export async function acceptedReplays(target: Target): Promise<Exchange[]> {
  const { trials, controls } = (await toolOrderIfRun(target))?.experiment ?? {};
  const anyRefused = target.received().some(({ refusal, wasResent }) => refusal ?? wasResent);
  return anyRefused ? [] : [...(trials?.seen ?? []), ...(controls?.seen ?? [])].map(({ exchange }) => exchange);
}

/** Two real calls, replayed unchanged with their results in call order. */
export async function replayOfTwoCalls(target: Target): Promise<Exchange | undefined> {
  return (await toolOrderIfRun(target))?.experiment?.controls?.seen[0]?.exchange;
}
