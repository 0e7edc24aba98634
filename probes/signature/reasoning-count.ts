import {
  type Conversation,
  checkTokens,
  differenceText,
  type Exchange,
  editTurns,
  exemptFromSignatures,
  hasTrait,
  isClaude,
  observed,
  signsByName,
  type Target,
  type Verdict,
} from "../../src/kit.ts";
import { isRefused } from "./signed.ts";

/** Keeps the id's length and form, so that the count of tokens hardly moves. */
const otherId = (id: string): string => id.replace(/.$/, (last) => (last === "a" ? "b" : "a"));

/**
 * These vendors refuse a damaged signature, and count signed reasoning as input. So where a damaged one is accepted and
 * the whole one adds no tokens, the reasoning never reaches them. `whole` is an accepted replay.
 */
export async function judgeLoss(target: Target, whole: Exchange): Promise<Verdict<"dropped"> | undefined> {
  const { model } = target;
  const vendorChecks = isClaude(model) || hasTrait("reasoning-effort", model) || signsByName(model);
  if (!vendorChecks || exemptFromSignatures(model)) return undefined;
  if (whole.relay) return lossOnTheWire(whole);
  if (whole.inputTokens === undefined) return undefined;

  // Under other ids, a gateway that keeps signatures for its clients cannot put this one back.
  const unsigned = editTurns(whole.conversation, "all", { kind: "unsign" });
  const bare: Conversation = editTurns(unsigned, "all", { kind: "change-ids", change: otherId });
  const without = await target.send(bare);
  if (isRefused(without)) return undefined;
  const reach = await checkTokens(target, { base: without, padded: whole.conversation, tolerance: 0.015 });
  if (reach !== "dropped") return undefined;
  return {
    outcome: "dropped",
    experiment: observed([{ exchange: whole, wrong: "dropped" }], [{ exchange: without }]),
    summary: `A damaged signature was accepted, and a replay counts ${whole.inputTokens} input tokens with its signed reasoning and ${without.inputTokens} without.`,
    contrast: {
      expected: `More than ${without.inputTokens} input tokens`,
      actual: `${whole.inputTokens} input tokens`,
    },
    cause: "The server: this model's vendor refuses a damaged signature, and counts signed reasoning as input.",
  };
}

/** With a simulated upstream, what arrived was seen. A dummy in the signature's place is for `relay` to report. */
function lossOnTheWire(whole: Exchange): Verdict<"dropped"> | undefined {
  const lost = whole.relay?.differences.find(
    ({ subject, received }) => subject === "signature" && !/dummy/.test(received),
  );
  if (!lost) return undefined;
  const experiment = observed([{ exchange: whole, wrong: "dropped" }]);
  return { outcome: "dropped", experiment, summary: `In an unchanged replay, ${differenceText(lost)}.` };
}
