import { parse, stringify } from "lossless-json";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The value of JSON text with its numbers as written, or undefined if it is not JSON. */
export function readJson(text: string, revive?: (key: string, value: unknown) => unknown): unknown {
  try {
    return parse(text, revive);
  } catch {
    return undefined;
  }
}

export function writeJson(value: unknown): string {
  return stringify(value) ?? "null";
}

/** Arguments for a dialect that carries them as an object. */
export function asObject(args: string): JsonObject {
  const value = readJson(args);
  return isObject(value) ? value : {};
}

/** JSON text with `change` applied to each string value. Other text comes back as it is. */
export function mapStrings(text: string, change: (value: string) => unknown): string {
  const changed = readJson(text, (_, value) => (typeof value === "string" ? change(value) : value));
  return changed === undefined ? text : writeJson(changed);
}
