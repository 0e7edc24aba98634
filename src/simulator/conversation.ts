export type Dialect = "openai-chat" | "openai-responses" | "gemini" | "anthropic" | "bedrock-converse";

export interface Text {
  type: "text";
  text: string;
  signature?: string;
}

export interface Reasoning {
  type: "reasoning";
  text: string;
  signature?: string;
  /** The id of the Responses item that carries it. */
  itemId?: string;
}

export interface Call {
  type: "call";
  id?: string;
  name: string;
  /** JSON as source text, so that no digit is lost. It may be cut short. */
  args: string;
  signature?: string;
  itemId?: string;
}

export interface Result {
  type: "result";
  id?: string;
  texts: string[];
  failed?: boolean;
}

export type Output = Text | Reasoning | Call;
export type Part = Output | Result;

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
}

/** All that a model is given. */
export interface Prompt {
  messages: Message[];
  tools: Tool[];
  choice: "auto" | "none" | "required" | { name: string };
  parallel: boolean;
  json: boolean;
}

export interface Request extends Prompt {
  dialect: Dialect;
  model: string;
  stream: boolean;
  maxTokens?: number;
  temperature?: number;
  /** Claude's thinking setting. */
  thinking?: { type: string; budget_tokens?: number };
  /** Chat: the cap came as `max_tokens`; the stream is to end with its usage. */
  legacyCap?: boolean;
  streamUsage?: boolean;
  /** Responses. */
  previousId?: string;
  store?: boolean;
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
