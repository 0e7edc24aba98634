// Finds things in a body of any dialect, so that a difference can name its field.

import { type Json, writeJson } from "../json.ts";
import { type JsonPath, pathText } from "../json-path.ts";
import { clip, oneLine } from "../text.ts";

function* fieldsIn(value: unknown, path: JsonPath = []): Generator<{ path: JsonPath; value: unknown }> {
  yield { path, value };
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    yield* fieldsIn(member, path.concat(Array.isArray(value) ? Number(key) : key));
  }
}

export function stringsIn(body: unknown): string[] {
  return [...fieldsIn(body)].flatMap(({ value }) => (typeof value === "string" ? [value] : []));
}

/** The last field that holds this text. */
export function fieldWith(body: unknown, text: string): string | undefined {
  const found = [...fieldsIn(body)].findLast(({ value }) => typeof value === "string" && value.includes(text));
  return found && pathText(found.path);
}

/** The first field with such a name, and its value in JSON. */
export function fieldNamed(body: unknown, names: RegExp | string): { field: string; value: string } | undefined {
  const isNamed = (name: string) => (typeof names === "string" ? name === names : names.test(name));
  const found = [...fieldsIn(body)].find(({ path, value }) => value != null && isNamed(String(path.at(-1))));
  return found && { field: pathText(found.path), value: shown(found.value) };
}

/** The value at a path such as `messages.2.content`, in JSON. */
export function fieldAt(body: unknown, dotted: string): string | undefined {
  const found = [...fieldsIn(body)].find(({ path }) => path.join(".") === dotted);
  return found && shown(found.value);
}

export const shown = (value: unknown): string => clip(oneLine(writeJson(value as Json)), 200);

export const nothing = "nothing";
