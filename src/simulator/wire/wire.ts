import type { Reply, Request } from "../conversation.ts";
import type { Exchange } from "../exchange.ts";
import type { Signing } from "../families.ts";
import type { JsonObject } from "../json.ts";
import type { Profile } from "../profiles.ts";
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
}

/** What a client can say in some dialects and not in others. */
export type Option = "parallel-switch" | "choice-none" | "error-flag" | "json-answer";

/** What is known of a request before its body is read. */
export interface Context {
  /** The named groups of the path's pattern. */
  groups: Record<string, string | undefined>;
  model: string;
  profile: Profile;
}

export type Parsed = Omit<Request, "model">;

/** The server's side of one dialect: all that the rest of the simulator knows about it. */
export interface Wire {
  dialect: string;
  /** The profile of the vendor that defines it. */
  vendor: "openai" | "anthropic" | "google" | "bedrock-converse";
  /** Who else serves it, which decides how far a model's name tells the vendor. */
  servedBy: "its vendor" | "a few" | "everyone";
  lacks: Option[];
  /** Matches the end of a path. The group `model` names the model where the body does not. */
  path: RegExp;
  requestIdHeader: string;
  callIdPrefix: string;
  /** Results need not name their calls. */
  optionalIds?: boolean;
  issuesCallIds?(model: string): boolean;
  signing(model: string, profile: Profile): Signing | undefined;
  /** The id by which a later request continues this reply, where replies are stored. */
  storedId?(reply: Reply): string;

  /** Every top-level field, if the vendor refuses others. */
  fields: string[] | undefined;
  /** Throws only on what cannot be read, so that an observer sees as many requests as possible. */
  parse(body: unknown, context: Context): Parsed;
  /** Throws the refusals that are this dialect's alone. */
  check?(request: Request): void;
  complaints: Complaints;

  body(reply: Reply, exchange: Exchange): JsonObject;
  events(reply: Reply, exchange: Exchange): StreamEvent[];
  frame(events: StreamEvent[], query: URLSearchParams): { contentType: string; chunks: (string | Buffer)[] };
  error(refusal: Refusal, profile: Profile | undefined): { body: unknown; headers?: Record<string, string> };

  /** The route that counts tokens. `request` makes an ordinary request of its body. */
  counting?: { path: RegExp; request?(body: unknown): unknown; body(tokens: number): JsonObject };
}
