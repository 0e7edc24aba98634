import type { JsonObject } from "../json.ts";
import type { Edit } from "./edits.ts";

/** A request, in no dialect. */
export interface Conversation {
  /** Opening system messages, or the parts of the system field. */
  system?: string[];
  messages: Message[];
  tools?: Tool[];
  toolChoice?: "none" | "required" | { name: string };
  parallelCalls?: false;
  jsonAnswer?: true;
  /** Asks a router to refuse the request rather than drop an option that its host lacks. */
  insistOnOptions?: true;
  maxTokens?: number;
  /** Asks the server to keep the reply. */
  store?: true;
  /** Sends the last turn's response id in place of everything up to that turn. */
  byReference?: true;
}

export type Message = Prose | Turn | Results;

export interface Prose {
  role: "user" | "system";
  text: string;
  /** A PNG in base64, after a user's text. */
  image?: string;
}

export interface Tool {
  name: string;
  description: string;
  parameters: JsonObject;
  strict?: boolean;
  /** Which field takes `parameters`, where the protocol has one for JSON Schema and one for a subset of OpenAPI. */
  notation?: "json-schema" | "openapi";
  /** It takes free text, and its `parameters` are not sent. */
  freeform?: true;
}

export interface Call {
  /** Absent where the protocol has none; empty where the endpoint sent an empty one. */
  id?: string;
  name: string;
  /** Absent when `argumentsText` is not a JSON object. */
  arguments?: JsonObject;
  argumentsText: string;
  /** It came as a call to a free-form tool, and `argumentsText` is its input. */
  freeform?: true;
}

export interface TurnContent {
  text: string;
  reasoning: string;
  calls: Call[];
  signatures: string[];
}

/** An assistant turn. It is replayed from `wire`, so it goes back as it came but for its `edits`. */
export interface Turn extends TurnContent {
  role: "assistant";
  wire: JsonObject;
  edits: Edit[];
  responseId?: string;
}

/** The results of the turn before, in the order in which they are sent. */
export interface Results {
  role: "results";
  results: ToolResult[];
  /** User text that travels beside them. */
  text?: string;
}

export interface ToolResult {
  /** The position of the call that this answers. Ids are looked up late, because an edit may change them. */
  call: number;
  /** A list is sent as text parts. */
  content: string | string[];
  /** A PNG in base64, after the text. */
  image?: string;
  isError?: true;
}

export const blankTurn: Turn = {
  role: "assistant",
  wire: {},
  edits: [],
  text: "",
  reasoning: "",
  calls: [],
  signatures: [],
};

export const user = (text: string): Prose => ({ role: "user", text });

/** One result a call, in call order. */
export function results(...contents: ToolResult["content"][]): Results {
  return { role: "results", results: contents.map((content, call) => ({ call, content })) };
}

export function extend(conversation: Conversation, ...messages: Message[]): Conversation {
  return { ...conversation, messages: [...conversation.messages, ...messages] };
}

export function hasImage({ messages }: Conversation): boolean {
  const holders = messages.flatMap((message): object[] => (message.role === "results" ? message.results : [message]));
  return holders.some((holder) => "image" in holder && holder.image);
}

export function turnsOf(conversation: Conversation): Turn[] {
  return conversation.messages.filter((message) => message.role === "assistant");
}
