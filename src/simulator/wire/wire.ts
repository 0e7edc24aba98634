import type { Reply, Request } from "../conversation.ts";
import type { Exchange } from "../exchange.ts";
import type { JsonObject } from "../json.ts";
import type { Refusal } from "../refusal.ts";

export interface StreamEvent {
  name?: string;
  data: JsonObject;
}

/** A vendor's words for a broken history. `at` is the position of the message that should hold the results. */
export interface Complaints {
  idPattern: RegExp;
  orphanResult(at: number, id: string): Refusal;
  missingResults(at: number, ids: string[]): Refusal;
  unknownId?(at: number, id: string): Refusal;
  repeatedResult?(at: number, id: string): Refusal;
  endsOnAssistant?(): Refusal;
}

/** The server's side of one dialect. */
export interface Wire {
  /** Matches the end of a path. Its named groups go to `parse`. */
  path: RegExp;
  requestIdHeader: string;
  complaints: Complaints;
  parse(body: unknown, path: Record<string, string | undefined>): Request;
  body(reply: Reply, exchange: Exchange): JsonObject;
  events(reply: Reply, exchange: Exchange): StreamEvent[];
  frame(events: StreamEvent[], query: URLSearchParams): { contentType: string; chunks: (string | Buffer)[] };
  error(refusal: Refusal): { body: unknown; headers?: Record<string, string> };
}
