import type { Conversation } from "../conversation/conversation.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Observation } from "../experiment/arm.ts";
import { NoVerdict, type Target } from "../experiment/probe.ts";

/** An open refusal of an optional feature is no fault, and leaves nothing to test. */
export function requireSupport({ refusal }: Exchange): void {
  if (refusal?.kind === "refused") throw new NoVerdict("unsupported", `Refused: ${refusal.message}`);
}

/** Sends a request that the endpoint is free to refuse. */
export async function offer(target: Target, conversation: Conversation): Promise<Exchange> {
  const exchange = await target.send(conversation);
  requireSupport(exchange);
  return exchange;
}

/** A reply without the call that was asked for shows nothing about how calls are handled. */
export function noCall(exchange: Exchange): Observation {
  return { exchange, noEvidence: new NoVerdict("no-tool-call", "The model did not make the call.") };
}
