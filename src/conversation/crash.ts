// A crash is a fault, where an open refusal is not. This tells which exchanges may show one.

import { hasImage, turnsOf } from "./conversation.ts";
import { type Crash, type Exchange, isFinished, isUnended } from "./exchange.ts";

/** What is wrong with a reply as a whole. A model can end a reply `empty`, and an `unended` stream may be whole. */
export type Breakage = Crash | "empty" | "unended";

/** An error does not count where canary may have made the request invalid, by an edit to a turn. */
export function breakageIn(exchange: Exchange): Breakage | undefined {
  const { conversation, refusal, turn } = exchange;
  const edits = turnsOf(conversation).flatMap((each) => each.edits);
  // Servers without vision refuse an image with any status.
  if (refusal && hasImage(conversation)) return undefined;
  if (refusal) return edits.every(({ kind }) => kind === "text") ? refusal.crash : undefined;
  if (isUnended(exchange)) return "unended";
  const isBlank = !turn.text.trim() && turn.calls.length === 0;
  return isBlank && isFinished(exchange) && conversation.maxTokens === undefined ? "empty" : undefined;
}

/** Broken in a way that no model can cause. */
export const isCrash = (exchange: Exchange): boolean =>
  exchange.refusal !== undefined && breakageIn(exchange) !== undefined;

/** A crash that gives no reason, and so cannot be put down to any one part of the request. */
export const isBareCrash = (exchange: Exchange): boolean =>
  isCrash(exchange) && exchange.refusal?.crash !== "wrapped-refusal";

/** Request ids, times and amounts differ each time that the same trouble comes. */
export const withoutParticulars = (message: string): string => message.slice(0, 500).replace(/\S*\d\S*/g, "");

export function breaksAlike(one: Exchange, other: Exchange): boolean {
  const wording = ({ refusal }: Exchange) => withoutParticulars(refusal?.message ?? "");
  return breakageIn(one) !== undefined && breakageIn(one) === breakageIn(other) && wording(one) === wording(other);
}
