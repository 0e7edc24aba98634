import { type Conversation, extend, results, type ToolResult } from "../conversation/conversation.ts";
import { type Edit, edit } from "../conversation/edits.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { NoVerdict, type Target } from "../experiment/probe.ts";
import { newCode } from "./codes.ts";
import {
  askForCodes,
  attemptOpening,
  type Calls,
  citiesOf,
  oneCall,
  openSigned,
  type Scenario,
  twoCalls,
} from "./opening.ts";

type Content = ToolResult["content"];

/** The next request: the turn as received but for `edits`, and a result for each call. By default, fresh codes. */
export function replay(before: Exchange | Calls, contents?: Content[], ...edits: Edit[]): Conversation {
  const { conversation, turn } = before;
  const forCalls = "called" in before ? forEachCall(before, contents ?? citiesOf(before).map(newCode)) : contents;
  return extend(conversation, edit(turn, ...edits), results(...(forCalls ?? turn.calls.map(newCode))));
}

/** Spreads one result for each city over the calls. A repeated call gets the same again, and an extra one a fresh code. */
export function forEachCall<Each extends Content>({ called }: Calls, byCity: Each[]): (Each | string)[] {
  if (byCity.length >= called.length) return byCity;
  const names = citiesOf({ called });
  return called.map((city) => byCity[names.indexOf(city)] ?? newCode());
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

export const oneAtATime: Scenario = {
  name: "sequential",
  cityCount: 2,
  callCount: 1,
  // Without "yourself", a small model asks the user to make the next call.
  prompt: (names) =>
    askForCodes(
      names,
      "Call get_code for the cities one at a time. As soon as a result is back, make the next call yourself, with no text.",
    ),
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
