import type { Call } from "../conversation/conversation.ts";
import type { Deviation, Stop } from "../conversation/exchange.ts";
import { isObject, type Json, type JsonObject, number, object, parseJson, string, writeJson } from "../json.ts";

/** Arguments come as JSON text or as an object, and not always as the protocol says. */
export function toCall(id: Json, name: Json, input: Json): Call {
  const argumentsText = string(input) ?? writeJson(input ?? {});
  const parsed = typeof input === "string" ? parseJson(input || "{}") : (input ?? {});
  return { id: string(id), name: string(name) ?? "", arguments: isObject(parsed) ? parsed : undefined, argumentsText };
}

/** The object that a call's streamed fragments spell. No fragments at all is how a call without arguments comes. */
export function joinedArguments(fragments: string, note: (deviation: Deviation) => void): JsonObject {
  const parsed = parseJson(fragments || "{}");
  if (!isObject(parsed)) note("invalid-arguments");
  return object(parsed);
}

export function toStop(reason: Json, known: Record<string, Stop>): { stop: Stop; stopReason?: string } {
  const stopReason = string(reason);
  if (!stopReason) return { stop: "missing" };
  return { stop: (Object.hasOwn(known, stopReason) && known[stopReason]) || "other", stopReason };
}

/** The total of the counters that are there, or nothing if none is. */
export function total(...counters: Json[]): number | undefined {
  const counts = counters.flatMap((counter) => number(counter) ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

export const joinText = (parts: JsonObject[], key = "text"): string =>
  parts.map((part) => string(part[key]) ?? "").join("");

export const append = (before: Json, piece: Json): string => (string(before) ?? "") + (string(piece) ?? "");

export const asList = (text: string | string[] | null): string[] => (text ? [text].flat() : []);

/** Puts `texts` just ahead of the first call, where a model writes them. */
export function beforeCalls(parts: JsonObject[], texts: JsonObject[], isCall: (part: JsonObject) => boolean) {
  return parts.toSpliced(Math.max(parts.findIndex(isCall), 0), 0, ...texts);
}

export function signaturesIn(map: (change: (signature: string) => string) => unknown): string[] {
  const found = new Set<string>();
  map((signature) => {
    found.add(signature);
    return signature;
  });
  return [...found];
}

/** Changes `source[key]` if it holds text. */
export function changeField(source: JsonObject, key: string, change: (text: string) => string): JsonObject {
  const text = string(source[key]);
  return text ? { ...source, [key]: change(text) } : source;
}
