import type { Served } from "../schema/run.ts";
import type { Breach, BreachKind } from "./breach.ts";
import type { Conversation, Turn } from "./conversation.ts";
import type { Relay } from "./relay.ts";

/**
 * Why a reply ended. `failed` is an open admission, such as a call that the server could not parse.
 * `other` is a model that declined, a content filter, or a reason that canary does not know.
 */
export type Stop = "end" | "calls" | "length" | "failed" | "missing" | "other";

/** A way in which a reply departed from its protocol: a breach, or something that the reader of a stream had to overlook. */
export type Deviation = BreachKind | "invalid-arguments" | "response-id-changed" | "no-finish-reason" | "no-terminator";

export interface Reply {
  turn: Turn;
  stop: Stop;
  /** The endpoint's own word for `stop`. */
  stopReason?: string;
  /** Cached tokens included. */
  inputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  /** Present only where the reply is known to count them apart. Gateways that do not often report 0. */
  reasoningTokens?: number;
  served: Served;
  deviations: Deviation[];
  /** Those of the deviations that the strict checks found, with what was expected. A refusal has none. */
  breaches?: Breach[];
}

export const refusalKinds = [
  "signature-missing",
  "signature-invalid",
  "context-length",
  "bad-generation",
  "refused",
] as const;

/** How a request steadily failed while others worked, where that was no open refusal. */
export type Crash = "server-error" | "wrapped-refusal" | "unreadable";

/** The endpoint understood the request and turned it down. Unlike an outage, that is something measured. */
export interface Refusal {
  kind: (typeof refusalKinds)[number];
  message: string;
  crash?: Crash;
}

/** A request and what became of it. A refused one has a blank turn. */
export interface Exchange extends Reply {
  conversation: Conversation;
  /** Not always the target under test, since a probe may continue a conversation on another. */
  sentTo: { provider: string; model: string };
  streamed: boolean;
  refusal?: Refusal;
  /** It was refused at first, and answered when it was sent again. That is a sign of a fault that comes and goes. */
  wasResent?: boolean;
  /** What the gateway made of it, where canary serves the upstream. */
  relay?: Relay;
  /** The times are those of `performance.now()`. The status is 0 where the connection broke. */
  http: { request: string; status: number; reply: Uint8Array; curl(): string; sentAt: number; endedAt: number };
}

export function isSignatureRefusal({ refusal }: Exchange): boolean {
  return refusal?.kind === "signature-missing" || refusal?.kind === "signature-invalid";
}

/** Whether the model got to finish. If not, what its reply holds or lacks is no evidence. */
export function isFinished({ stop }: Reply): boolean {
  return stop === "end" || stop === "calls" || stop === "missing";
}

/** A stream with neither finish reason nor terminator, which cannot show that it is whole. */
export function isUnended({ deviations }: Reply): boolean {
  return deviations.includes("no-terminator") && deviations.includes("no-finish-reason");
}
