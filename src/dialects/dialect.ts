import type { ReportBreach } from "../conversation/breach.ts";
import type { Call, Conversation, Prose, ToolResult, TurnContent } from "../conversation/conversation.ts";
import type { Edit } from "../conversation/edits.ts";
import type { Deviation, Reply } from "../conversation/exchange.ts";
import type { Json, JsonObject } from "../json.ts";
import type { RequestReader } from "./outline.ts";

/** What a protocol can express or promises. Probes ask for these, never for a dialect. */
export type Feature =
  /** Every call has an id, and results are paired by it alone. */
  | "call-ids"
  /** Signatures have a place in the protocol, not only in vendors' extra fields. */
  | "native-signatures"
  /** A signature is a field beside its call, required on each step, with a placeholder that skips the check. */
  | "signed-parts"
  | "string-arguments"
  | "streamed-fragments"
  | "tool-stop-reason"
  | "result-parts"
  | "result-images"
  | "result-error-flag"
  | "empty-results"
  | "text-beside-results"
  | "nullable-text"
  | "unsigned-reasoning"
  | "late-system"
  /** A system message may follow the newest user message. */
  | "trailing-system"
  | "forbid-tools"
  | "parallel-switch"
  | "json-answer"
  | "strict-switch"
  | "strict-tools"
  | "freeform-tools"
  /** Parameters may also be declared in a subset of OpenAPI. */
  | "openapi-parameters"
  | "stored-responses";

/** A wire protocol, as pure functions. */
export interface Dialect<Id extends string = string> {
  id: Id;
  features: Feature[];
  auth: "bearer" | "x-api-key" | "x-goog-api-key";
  headers?: Record<string, string>;
  /** What follows the base URL. */
  path(model: string, streamed: boolean): string;
  /** Matches that path, without its query, at the end of a URL. */
  pathPattern: RegExp;
  /** Where a body may cap the reply's tokens: the name of each field, after that of the object that holds it, if any. */
  capFields: string[][];
  /** Whether to suggest this dialect when an endpoint refuses another for `model`, in the words `said`. */
  suggestion(model: string, said: string): Suggestion | undefined;
  requests: RequestReader;
  /** Absent where the protocol has no list of models. */
  models?: ModelList;
  /** Fields that the user's `body` may override. */
  defaults(request: Request): JsonObject;
  /** Those of the defaults that no request may lack. */
  requiredFields?: string[];
  /** Fields that the experiment depends on, which it may not. */
  encode(request: Request): JsonObject;
  /** Turns a whole stream into the body that an unstreamed request gets. Throws `BrokenReply`. */
  assemble(stream: Uint8Array, note: (deviation: Deviation) => void): JsonObject;
  /** Holds an unstreamed reply that canary could read to what the protocol's official SDKs need. */
  checkBody(body: JsonObject, report: ReportBreach): void;
  /** The same for a stream. It may have been cut short, so what is absent from its end proves little. */
  checkStream(stream: Uint8Array, report: ReportBreach): void;
  /** Returns nothing for a body that is no reply in this dialect. */
  decode(body: JsonObject): Decoded | undefined;
  read(wire: JsonObject): TurnContent;
  edit(wire: JsonObject, edit: Edit): JsonObject;
}

export interface ModelList {
  /** What follows the base URL, for the first page or for the one that `cursor` names. */
  path(cursor?: string): string;
  /** The models on a page that can hold a conversation, and the next page's cursor. Nothing, if it is no such page. */
  read(body: Json): { ids: string[]; next?: string } | undefined;
}

/** Reasons to suggest a dialect, the best first: the error names it, most servers speak it, the model's maker does, some do. */
export const suggestions = ["named", "common", "native", "possible"] as const;
export type Suggestion = (typeof suggestions)[number];

/** A conversation whose edits are carried out and whose results know their calls. */
export interface Request extends Omit<Conversation, "messages" | "byReference"> {
  model: string;
  streamed: boolean;
  messages: Step[];
  previousResponseId?: string;
  /** canary wrote a turn itself, so that turn has no thinking in it. */
  scripted: boolean;
}

/** Without thinking there is no signature to test. But Claude refuses it beside a forced call, a tiny cap or a script. */
export function allowsThinking({ toolChoice, maxTokens, scripted }: Request): boolean {
  return !scripted && maxTokens === undefined && (!toolChoice || toolChoice === "none");
}

export type Step =
  | Prose
  | { role: "assistant"; wire: JsonObject }
  | { role: "results"; results: (Omit<ToolResult, "call"> & { call: Call })[]; text?: string };

export interface Decoded extends Omit<Reply, "turn" | "deviations"> {
  wire: JsonObject;
  responseId?: string;
}

/** A 200 that holds no whole reply. `error` is the endpoint's own error, where it sent one. */
export class BrokenReply extends Error {
  readonly error: JsonObject | undefined;

  constructor(message: string, error?: JsonObject) {
    super(message);
    this.error = error;
  }
}

export const endedEarly = (): BrokenReply => new BrokenReply("the stream ended before the reply was complete");

/** Thinking counts against the cap, so it must be generous. */
export const defaultMaxTokens = 4096;
