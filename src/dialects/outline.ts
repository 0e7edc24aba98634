import { isObject, type Json, type JsonObject } from "../json.ts";
import type { JsonPath } from "../json-path.ts";

/** How a dialect reads a request that another client wrote. Lint's rules know a dialect by this alone. */
export interface RequestReader {
  /** The member of the body that holds the history. */
  historyField: string;
  /** How many marks of this protocol a body bears; the dialect that counts most reads it. See `countMarks`. */
  recognise(body: JsonObject): number;
  outline(body: JsonObject): Outline;
  /** What the protocol forbids in one message or block, whatever the rest of the history holds. */
  flaws(body: JsonObject): Iterable<Flaw>;
  traits: Traits;
}

/** How a protocol wants a history laid out. */
export interface Traits {
  /** Where a step's results go: each in a message of its own, all in the next message, or anywhere after it. */
  results: "own-messages" | "one-message" | "anywhere";
  /**
   * Neighbouring messages of the model's are read as `one-step`; as one step whose calls must `share-a-message`; or as
   * `separate` steps.
   */
  neighbours: "one-step" | "share-a-message" | "separate";
  /** `expected` ids may be empty on some servers. Where they are `optional`, results pair by name and order. */
  callIds: "required" | "expected" | "optional";
  /** What the protocol takes for a call id, if not any text. */
  idFormat?: IdFormat;
  /** Some endpoints refuse an id that an earlier step used. */
  prefersUniqueIds: boolean;
  /** A history cannot begin with a call. */
  opensWithPrompt: boolean;
  /** Whose rules for signatures apply. Other makers' models speak the same protocols, and sign nothing. */
  signer(model: string | undefined, outline: Outline): SignatureRules | undefined;
  /** The field in which vendors want readable reasoning back, if it has no block of its own. */
  reasoningField?: string;
  /** Whose protocol this is. */
  owner: "OpenAI" | "Google" | "Anthropic" | "Amazon";
}

export interface IdFormat {
  pattern: RegExp;
  /** Such as "9 letters or digits". */
  words: string;
}

export type SignatureRules = "gemini" | "claude" | "maybe-claude" | "openai";

export interface Flaw {
  kind: "arguments-invalid" | "content-empty" | "block-invalid" | "wrong-role" | "tools-missing";
  path: JsonPath;
  message: string;
  /** Some endpoints take it. */
  tolerated?: boolean;
  /** Removing what is at `path` mends it and loses nothing. */
  removable?: boolean;
}

/** What the rules need to know of a request, in no dialect. Every piece knows its place in the body. */
export interface Outline {
  entries: OutlineEntry[];
  /** The server holds part of the history, so a result may answer a call that is not here. */
  partial?: boolean;
  /** The server was told to keep nothing. */
  stateless?: boolean;
  /** The kind of thinking that the request asks for, in Claude's words: `enabled`, `adaptive` or `disabled`. */
  thinking?: string;
  offersTools: boolean;
}

/** A message, a content or an input item. */
export interface OutlineEntry {
  path: JsonPath;
  role: "user" | "assistant" | "tool" | "system" | "unreadable";
  blocks: Block[];
  /** It is marked as the beginning of the model's reply. */
  prefill?: boolean;
  /** Those that are on the entry itself. */
  signatures: Signature[];
}

export interface Block {
  path: JsonPath;
  /**
   * `empty` says nothing to the model. `reasoning` can carry a signature; `plain-reasoning` is text that needs none.
   * `foreign-call` is a call in another protocol's form, which this one does not read as a call.
   */
  kind: "call" | "result" | "reasoning" | "plain-reasoning" | "foreign-call" | "content" | "empty";
  /** What pairs a call with its result. */
  id?: string;
  /** The tool's name. For plain reasoning, the field that holds it. */
  name?: string;
  /** Within a result: where it must repeat its call's name, if it must. */
  nameField?: JsonPath;
  /** Within a result: where its id is, if ids can carry signatures. */
  idField?: JsonPath;
  /** Within a call: where Google's placeholder signature would go. */
  signatureField?: JsonPath;
  /** The id under which the server keeps the item. */
  itemId?: string;
  /** The item means nothing without that id: it is a reference, or the call of a tool that the server runs. */
  needsItemId?: boolean;
  signatures: Signature[];
}

export interface Signature {
  path: JsonPath;
  value: Json;
  /** `opaque` is a gateway's or OpenAI's own wrapping, which may be any text. */
  form: "base64" | "opaque";
  /** What to remove so that the signature goes, where that is more than its own field. */
  holder?: JsonPath;
  /** The rest of the call id that it travels in. */
  bareId?: string;
  /** It is where the protocol has no such field. */
  stray?: boolean;
  /** It is on a message, and signs that message's text alone. */
  textOnly?: boolean;
  /** It is on a message, where a router finds it by the id of its call. Empty if it does not name one of Gemini's. */
  callId?: string;
}

/** What a body has that is particular to one protocol. Anything truthy counts. */
type Marks = Record<"calls" | "results" | "tools" | "otherFields", unknown>;

/** A faulty client mixes protocols. Its calls then tell best which one it meant, so they count twice. */
export const countMarks = ({ calls, results, tools, otherFields }: Marks): number =>
  [calls, calls, results, tools, otherFields].filter(Boolean).length;

export const isPresent = (value: Json): boolean => value !== undefined && value !== null && value !== "";

/** Reads a list of messages. Gemini also takes a lone object in place of a list. */
export function readEntries(
  list: Json,
  path: JsonPath,
  read: (message: JsonObject, path: JsonPath) => OutlineEntry,
): OutlineEntry[] {
  if (isObject(list)) return [read(list, path)];
  if (!Array.isArray(list)) return [];
  return list.map((message, index) => {
    const place = path.concat(index);
    return isObject(message) ? read(message, place) : { path: place, role: "unreadable", blocks: [], signatures: [] };
  });
}

export function readBlocks(list: Json, path: JsonPath, read: (block: JsonObject, path: JsonPath) => Block): Block[] {
  const readOne = (block: Json, place: JsonPath): Block =>
    isObject(block) ? read(block, place) : { path: place, kind: block ? "content" : "empty", signatures: [] };
  if (Array.isArray(list)) return list.map((block, index) => readOne(block, path.concat(index)));
  return list ? [readOne(list, path)] : [];
}

export function roleOf(role: Json): OutlineEntry["role"] {
  if (role === "assistant" || role === "model") return "assistant";
  if (role === "tool" || role === "function") return "tool";
  return role === "system" || role === "developer" ? "system" : "user";
}
