import { parse, stringify } from "lossless-json";

/** JSON whose long integers are kept exact. `undefined` members are left out when it is written. */
export type Json = string | number | bigint | boolean | null | undefined | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// Endpoints send any shape at all, so every read goes through one of these and none can throw.
export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const object = (value: Json): JsonObject => (isObject(value) ? value : {});
export const objects = (value: Json): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
export const string = (value: Json): string | undefined => (typeof value === "string" ? value : undefined);
export const number = (value: Json): number | undefined => (typeof value === "number" ? value : undefined);

export const maxDepth = 200;

/** Returns `undefined` for anything but JSON that nests at most `maxDepth` deep. */
export function parseJson(text: string): Json {
  try {
    const value: Json = JSON.parse(text);
    if (text.length > 2 * maxDepth && nestsDeeper(value, maxDepth)) return undefined;
    return /[:,[]\s*-?\d{16,}\s*[,\]}]/.test(text) ? parseExactly(text) : value;
  } catch {
    return undefined;
  }
}

function parseExactly(text: string): Json {
  const parseNumber = (digits: string) => (/^-?\d{16,}$/.test(digits) ? BigInt(digits) : Number(digits));
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

function nestsDeeper(value: Json, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  for (const member of Array.isArray(value) ? value : Object.values(value))
    if (nestsDeeper(member, depth - 1)) return true;
  return false;
}

export function writeJson(value: Json): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Only a bigint gets here, and the built-in writer is far faster for everything else.
    return stringify(value) ?? "";
  }
}

/** Lays `patch` over `base`, object by object. A `null` removes the member. */
export function merge(base: JsonObject, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (isObject(value)) merged.set(key, merge(object(merged.get(key)), value));
    else if (value !== undefined) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

export function omit(source: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(source).filter(([key]) => !keys.includes(key)));
}
