import type { Prompt, Reply, Request } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import type { Intent } from "../model/intent.ts";
import type { Random } from "../random.ts";
import { invalid } from "../refusal.ts";
import type { StreamEvent } from "../wire/wire.ts";

/** A small change to the pipeline. Each hook edits what it is given in place, or throws a Refusal. */
export interface Fault {
  description: string;
  rules?: Partial<Rules>;
  /** Before validation. */
  request?(request: Request, exchange: Exchange): void;
  /** On what the model will see. */
  prompt?(prompt: Prompt, exchange: Exchange): void;
  /** On what the model means to do. Tool choice is enforced afterwards. */
  intent?(intent: Intent, random: Random): void;
  /** On the finished reply, before it is written. */
  reply?(reply: Reply, exchange: Exchange): void | Promise<void>;
  /** On a stream's events, before they are framed. Returns the changed list. */
  events?(events: StreamEvent[]): StreamEvent[];
}

export type Faults = Record<string, Fault>;

export function refuseIf(test: (request: Request) => boolean, message: string): Fault["request"] {
  return (request) => {
    if (test(request)) throw invalid(message);
  };
}

export function inStreams(hook: NonNullable<Fault["reply"]>): Fault["reply"] {
  return (reply, exchange) => (exchange.request.stream ? hook(reply, exchange) : undefined);
}
