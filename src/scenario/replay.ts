import { type Conversation, extend, results, type ToolResult } from "../conversation/conversation.ts";
import { type Edit, edit } from "../conversation/edits.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { NoVerdict, type Target } from "../engine/probe.ts";
import { newCode } from "./codes.ts";
import { askForCodes, attemptOpening, oneCall, openSigned, type Scenario, twoCalls } from "./opening.ts";

/** The next request: the turn as received but for `edits`, and a result for each call. By default, fresh codes. */
export function replay(exchange: Exchange, contents?: ToolResult["content"][], ...edits: Edit[]): Conversation {
  const { conversation, turn } = exchange;
  return extend(conversation, edit(turn, ...edits), results(...(contents ?? turn.calls.map(newCode))));
}

/** One call, replayed as received. A model that thinks only when it sees a need may sign two calls and not one. */
export async function replayAfresh(target: Target, which: number): Promise<Exchange> {
  const single = await openSigned(target, oneCall, which);
  const double = single.turn.signatures.length > 0 ? undefined : await attemptOpening(target, twoCalls, 0);
  const signsOnlyDouble = double?.usable && double.turn.signatures.length > 0;
  return target.send(replay(signsOnlyDouble ? await openSigned(target, twoCalls, which) : single));
}

export function ownReplay(target: Target, which = 0): Promise<Exchange> {
  return target.shared(`own replay ${which}`, (sharer) => replayAfresh(sharer, which));
}

const oneAtATime: Scenario = {
  name: "sequential",
  cityCount: 2,
  callCount: 1,
  prompt: (names) => askForCodes(names, "Call get_code for the cities one at a time, and wait for each result."),
};

/** Takes two tool steps, each replayed as received. Returns the last exchange, or the first refusal. */
export async function takeTwoSteps(target: Target, which: number): Promise<Exchange> {
  const second = await target.send(replay(await openSigned(target, oneAtATime, which)));
  if (second.refusal) return second;
  if (second.turn.calls.length === 0) throw new NoVerdict("no-tool-call", "The model did not make a second call.");
  return target.send(replay(second));
}

export function sharedTwoSteps(target: Target, which: number): Promise<Exchange> {
  return target.shared(`two steps ${which}`, (sharer) => takeTwoSteps(sharer, which));
}
