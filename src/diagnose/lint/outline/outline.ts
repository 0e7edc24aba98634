import type { DialectId } from "../../../dialects/dialect.ts";
import { isObject, type Json, type JsonObject } from "../../../json.ts";
import type { Path } from "../source/path.ts";

/** What the rules need to know of a captured request, in no dialect. Every piece knows its place in the body. */
export interface Outline {
  dialect: DialectId;
  model?: string;
  entries: Entry[];
  /** The server holds part of the history, so a result may answer a call that is not here. */
  partial?: boolean;
  /** The server was told to keep nothing. */
  stateless?: boolean;
  /** Claude's `thinking.type`. */
  thinking?: string;
}

/** A message, a content or an input item. */
export interface Entry {
  path: Path;
  role: "user" | "assistant" | "tool" | "system" | "unreadable";
  blocks: Block[];
  /** Those that are on the entry itself. */
  signatures: Signature[];
}

export interface Block {
  path: Path;
  /** `empty` says nothing to the model. `reasoning` can carry a signature; `plain-reasoning` is text that needs none. */
  kind: "call" | "result" | "reasoning" | "plain-reasoning" | "content" | "empty";
  /** What pairs a call with its result. */
  id?: string;
  name?: string;
  /** Where a Gemini result's `id` and `name` are. */
  fields?: Path;
  /** The id under which a Responses server keeps the item. */
  itemId?: string;
  /** The item means nothing without that id: it is a reference, or the call of a tool that the server runs. */
  needsItemId?: boolean;
  signatures: Signature[];
}

export interface Signature {
  path: Path;
  value: Json;
  /** `opaque` is a gateway's or OpenAI's own wrapping, which may be any text. */
  form: "base64" | "opaque";
  /** What to remove so that the signature goes, where that is more than its own field. */
  holder?: Path;
  /** The rest of the call id that it travels in. */
  bareId?: string;
  /** It is where the protocol has no such field. */
  stray?: boolean;
}

export const isPresent = (value: Json): boolean => value !== undefined && value !== null && value !== "";

/** Reads a list of messages. Gemini also takes a lone object in place of a list. */
export function readEntries(list: Json, path: Path, read: (message: JsonObject, path: Path) => Entry): Entry[] {
  if (isObject(list)) return [read(list, path)];
  if (!Array.isArray(list)) return [];
  return list.map((message, index) => {
    const place = path.concat(index);
    return isObject(message) ? read(message, place) : { path: place, role: "unreadable", blocks: [], signatures: [] };
  });
}

export function readBlocks(list: Json, path: Path, read: (block: JsonObject, path: Path) => Block): Block[] {
  const readOne = (block: Json, place: Path): Block =>
    isObject(block) ? read(block, place) : { path: place, kind: block ? "content" : "empty", signatures: [] };
  if (Array.isArray(list)) return list.map((block, index) => readOne(block, path.concat(index)));
  return list ? [readOne(list, path)] : [];
}

export function roleOf(role: Json): Entry["role"] {
  if (role === "assistant" || role === "model") return "assistant";
  if (role === "tool" || role === "function") return "tool";
  return role === "system" || role === "developer" ? "system" : "user";
}
