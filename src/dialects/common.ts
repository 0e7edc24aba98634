import type { Call } from "../conversation/conversation.ts";
import type { Deviation, Stop } from "../conversation/exchange.ts";
import { isObject, type Json, type JsonObject, number, object, parseJson, string, writeJson } from "../json.ts";

/** Arguments come as JSON text or as an object, and not always as the protocol says. */
export function toCall(id: Json, name: Json, input: Json): Call {
  const argumentsText = string(input) ?? writeJson(input ?? {});
  const parsed = typeof input === "string" ? parseArguments(input) : (input ?? {});
  return { id: string(id), name: string(name) ?? "", arguments: isObject(parsed) ? parsed : undefined, argumentsText };
}

/** A call without arguments may have no text for them, or `null`. */
const parseArguments = (text: string): Json => (text === "" || text === "null" ? {} : parseJson(text));

/** The object that a call's streamed fragments spell. */
export function joinedArguments(fragments: string, note: (deviation: Deviation) => void): JsonObject {
  const parsed = parseArguments(fragments);
  if (!isObject(parsed)) note("invalid-arguments");
  return object(parsed);
}

/** Gateways pass an upstream's words on, so every dialect knows them all. */
const stopWords: [Stop, RegExp][] = [
  ["end", /^(stop|stop_sequence|eos|eos_token|end_turn|completed?|tool_use|tool_calls)$/],
  ["length", /^(length|max_(output_|completion_)?tokens|model_length|model_context_window_exceeded)$/],
  ["failed", /^(malformed_(function_call|tool_use|model_output)|schema_enforcement_failed)$/],
];

/** `callWords` are this dialect's own for a reply with calls. No client of it would act on another's. */
export function toStop(reason: Json, ...callWords: string[]): { stop: Stop; stopReason?: string } {
  const stopReason = string(reason);
  if (!stopReason) return { stop: "missing" };
  const word = stopReason.toLowerCase();
  if (callWords.includes(word)) return { stop: "calls", stopReason };
  return { stop: stopWords.find(([, words]) => words.test(word))?.[0] ?? "other", stopReason };
}

/** OpenAI's protocols end a model's refusal like any answer, and mark it in the message. */
export const declined = { stop: "other", stopReason: "refusal" } as const;
export const isRefusalPart = ({ type }: JsonObject): boolean => type === "refusal";

/** DeepSeek puts an id in a signature's place. It seals nothing: the readable reasoning beside it is what counts. */
export function isReasoningId(signature: Json, reasoning: Json): boolean {
  return (
    Boolean(reasoning) && /^\w{0,12}-?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(-\d+)?$/i.test(string(signature) ?? "")
  );
}

/** For a turn that canary writes. DeepSeek and Kimi refuse a call without reasoning once they have issued some. */
export const scriptedReasoning = "I will look these up.";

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

/** Changes every string in `source`, at any depth. */
export function mapStrings(source: JsonObject, change: (text: string) => string): JsonObject {
  const visit = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(visit);
    if (isObject(value)) return mapStrings(value, change);
    return typeof value === "string" ? change(value) : value;
  };
  return Object.fromEntries(Object.entries(source).map(([key, value]) => [key, visit(value)]));
}

/** Changes `source[key]` if it holds text. */
export function changeField(source: JsonObject, key: string, change: (text: string) => string): JsonObject {
  const text = string(source[key]);
  return text ? { ...source, [key]: change(text) } : source;
}
