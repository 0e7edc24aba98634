import { isObject, type Json, type JsonObject, object, objects, omit, string } from "../../json.ts";
import { append } from "../common.ts";
import { endedEarly } from "../dialect.ts";
import { readEvents } from "../sse.ts";
import { signatureOf } from "./turn.ts";

export function assemble(stream: Uint8Array): JsonObject {
  const parts: JsonObject[] = [];
  let envelope: JsonObject = {};
  let finishReason: Json;
  for (const event of readEvents(stream).events) {
    // Usage is a running total, so the last one stands.
    envelope = { ...envelope, ...omit(event, "candidates") };
    const candidate = object(objects(event.candidates)[0]);
    for (const part of objects(object(candidate.content).parts)) addPart(parts, part);
    finishReason = candidate.finishReason ?? finishReason;
  }
  if (finishReason) return { ...envelope, candidates: [{ content: { role: "model", parts }, finishReason }] };
  if (object(envelope.promptFeedback).blockReason) return envelope;
  throw endedEarly();
}

const isPlainText = (part: JsonObject | undefined): part is JsonObject =>
  typeof part?.text === "string" && !signatureOf(part);

/** A signed part is never merged or dropped, even when its text is empty. */
function addPart(parts: JsonObject[], part: JsonObject): void {
  const last = parts.at(-1);
  if (isObject(part.functionCall)) addCall(parts, part, part.functionCall);
  else if (!isPlainText(part)) parts.push(part);
  else if (isPlainText(last) && last.thought === part.thought) last.text = append(last.text, part.text);
  else if (part.text !== "") parts.push(part);
}

/** A name opens a call. Vertex may then send its arguments value by value. */
function addCall(parts: JsonObject[], part: JsonObject, call: JsonObject): void {
  if (call.name) parts.push({ ...part, functionCall: omit(call, "willContinue", "partialArgs") });
  const open = object(parts.findLast(({ functionCall }) => functionCall)?.functionCall);
  for (const piece of objects(call.partialArgs)) {
    const path = [...(string(piece.jsonPath) ?? "").matchAll(/\.([^.[]+)|\[(\d{1,4})\]|\['([^']*)'\]/g)];
    const keys = path.slice(0, 100).map(([, name, index, quoted]) => name ?? quoted ?? Number(index));
    open.args = withPiece(open.args, keys, piece);
  }
}

function withPiece(value: Json, [key, ...rest]: (string | number)[], piece: JsonObject): Json {
  if (typeof key === "string") return { ...object(value), [key]: withPiece(object(value)[key], rest, piece) };
  if (typeof key === "number") {
    const list = Array.isArray(value) ? value : [];
    list[key] = withPiece(list[key], rest, piece);
    return list;
  }
  return "stringValue" in piece ? append(value, piece.stringValue) : (piece.numberValue ?? piece.boolValue ?? null);
}
