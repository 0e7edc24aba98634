interface Produced {
  signature?: string;
  /** The id of the Responses item that carries it. */
  itemId?: string;
}

export interface Text extends Produced {
  type: "text";
  text: string;
  /** It stands for the stored item of that id, until that is looked up. */
  reference?: boolean;
}

export interface Reasoning extends Produced {
  type: "reasoning";
  text: string;
  /** Claude's redacted thinking: the signature is all there is. */
  redacted?: boolean;
}

export interface Call extends Produced {
  type: "call";
  id?: string;
  name: string;
  namespace?: string;
  /** JSON as source text, so that no digit is lost. It may be cut short. */
  args: string;
  /** `args` is free text and not JSON. */
  freeform?: boolean;
}

export interface Image {
  type: "image";
  mediaType?: string;
  /** Its bytes in base64, or else where to find it. */
  data?: string;
  url?: string;
}

export interface Result {
  type: "result";
  id?: string;
  /** The tool's name, in dialects that repeat it. */
  name?: string;
  texts: string[];
  images: Image[];
  failed?: boolean;
}

export type Output = Text | Reasoning | Call;
export type Part = Output | Result | Image;

export interface Message {
  role: "system" | "user" | "assistant";
  parts: Part[];
  /** Where it starts in the request's own list, for error messages. */
  index: number;
  nullContent?: boolean;
  /** It came from a stored response and not from the request. */
  stored?: boolean;
}

export interface Tool {
  name: string;
  description?: string;
  schema: unknown;
  strict?: boolean;
  /** A free-form tool takes text. A built-in one is the vendor's, and the simulator never calls it. */
  kind?: "freeform" | "built-in";
  namespace?: string;
  /** Where Gemini's `parameters` stands in the request. That field takes only a subset of JSON Schema. */
  subsetAt?: string;
}

/** All that a model is given. */
export interface Prompt {
  messages: Message[];
  tools: Tool[];
  choice: "auto" | "none" | "required" | { name: string };
  /** The choice is among these tools alone. */
  among?: string[];
  parallel: boolean;
  json: boolean;
}

export interface Request extends Prompt {
  model: string;
  stream: boolean;
  maxTokens?: number;
  temperature?: number;
  /** The thinking setting, in Claude's terms. */
  thinking?: { type: string; budget_tokens?: number };
  /** Chat: the cap came as `max_tokens`; the stream is to end with its usage. */
  legacyCap?: boolean;
  streamUsage?: boolean;
  /** Dialects that store conversations. */
  previousId?: string;
  store?: boolean;
}

export type PlannedCall = Pick<Call, "name" | "namespace" | "args" | "freeform">;

/** What the model or a script says next. The simulator adds ids and signatures, as the vendor would. */
export interface Turn {
  /** By default the model reasons where the vendor's would. */
  reasoning?: Pick<Reasoning, "text" | "redacted">[];
  text?: string;
  calls?: PlannedCall[];
  withoutIds?: boolean;
}

export interface Reply {
  id: string;
  parts: Output[];
  stop: "end" | "calls" | "length";
  inputTokens: number;
  outputTokens: number;
}

export function only<Type extends Part["type"]>(type: Type, holder: { parts: Part[] } | undefined) {
  return (holder?.parts ?? []).filter((part): part is Extract<Part, { type: Type }> => part.type === type);
}

export function every<Type extends Part["type"]>(type: Type, messages: Message[]) {
  return messages.flatMap((message) => only(type, message));
}

export const isOutput = (part: Part): part is Output => part.type !== "result" && part.type !== "image";

export function textOf(holder: { parts: Part[] } | undefined): string {
  return only("text", holder)
    .map((part) => part.text)
    .join("\n");
}

export function hasResults(message: Message | undefined): boolean {
  return message?.parts.some((part) => part.type === "result") ?? false;
}

/** The position of the newest user message that brings no results. What follows it is the current turn. */
export function turnStart(messages: Message[]): number {
  return messages.findLastIndex((message) => message.role === "user" && !hasResults(message));
}

export function firstUserText({ messages }: Prompt): string {
  return textOf(messages.find((message) => message.role === "user"));
}

/** Each message that makes calls, with the results in the message after it. */
export function steps(messages: Message[]) {
  return messages
    .map((message, position) => ({
      message,
      position,
      calls: only("call", message),
      results: only("result", messages[position + 1]),
    }))
    .filter((step) => step.calls.length > 0);
}
