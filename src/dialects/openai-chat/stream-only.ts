import { isObject, type Json, type JsonObject, omit } from "../../json.ts";
import { signaturesIn } from "../common.ts";
import { mapSignatures } from "./signatures.ts";

// A delta may describe its chunk, as Groq's `channel` does. Such a key is no part of the turn, and a strict
// endpoint refuses it on replay. But a key that canary has never seen may also be a gateway's place for a signature.

const messageKey =
  /^(role|content(_blocks)?|refusal|annotations|reasoning(_content|_text|_details|_items)?|thinking(_blocks)?|extra_content|provider_(metadata|specific_fields)|id|type|function|name|arguments)$/;

/** `assembled` without the keys that only served the stream. `deltas` are the pieces that it was made of. */
export function withoutStreamKeys(assembled: JsonObject, deltas: JsonObject[]): JsonObject {
  const mayHoldState = (key: string) =>
    signaturesIn((collect) => mapSignatures({ [key]: assembled[key] }, collect)).length > 0 ||
    (isOpaque(assembled[key]) && deltas.filter((delta) => delta[key]).length === 1);
  return omit(assembled, ...Object.keys(assembled).filter((key) => !messageKey.test(key) && !mayHoldState(key)));
}

function isOpaque(value: Json): boolean {
  if (typeof value === "string") return /^\S{16,}$/.test(value);
  return (isObject(value) || Array.isArray(value)) && Object.values(value).some(isOpaque);
}
