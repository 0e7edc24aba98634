// Checks that the dialects' `flaws` share.
import { isObject, type Json, type JsonObject, string } from "../json.ts";
import type { JsonPath } from "../json-path.ts";
import type { Flaw } from "./outline.ts";

/** The objects of a list, each with its place. A lone object stands for a list of one. */
export function* placed(list: Json, path: JsonPath): Generator<[JsonObject, JsonPath]> {
  if (isObject(list)) yield [list, path];
  else if (Array.isArray(list))
    for (const [index, item] of list.entries()) if (isObject(item)) yield [item, path.concat(index)];
}

export const invalidBlock = (path: JsonPath, message: string): Flaw => ({ kind: "block-invalid", path, message });
export const emptyContent = (path: JsonPath, message: string): Flaw => ({ kind: "content-empty", path, message });

/** What a value is, for a sentence such as "The arguments are a list". */
export function kindOfValue(value: Json): string {
  if (value === undefined) return "missing";
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "an object" : typeof value === "string" ? "text" : `a ${typeof value}`;
}

const shapes = {
  text: (value: Json) => typeof value === "string",
  "a number": (value: Json) => typeof value === "number",
  "an object": isObject,
  "a list of objects": (value: Json) => Array.isArray(value) && value.every(isObject),
};

/** Each of `fields` that is there, and not null, has its shape. */
export function* checkFields(
  holder: JsonObject,
  path: JsonPath,
  fields: Record<string, keyof typeof shapes>,
): Generator<Flaw> {
  for (const [key, shape] of Object.entries(fields)) {
    const value = holder[key];
    if (value !== undefined && value !== null && !shapes[shape](value))
      yield invalidBlock(path.concat(key), `"${key}" is not ${shape}.`);
  }
}

/** Vendors add types, so one that is not `known` only warns. */
export function* checkType({ type }: JsonObject, path: JsonPath, known: RegExp): Generator<Flaw> {
  if (typeof type === "string" && known.test(type)) return;
  const named = /^[a-z_.-]{1,30}$/.test(string(type) ?? "") ? `The type "${type}"` : "Its type";
  yield { ...invalidBlock(path, `${named} is not one that canary knows in this place.`), tolerated: true };
}

export function* checkHistoryList(list: Json, path: JsonPath): Generator<Flaw> {
  if (Array.isArray(list) && list.length === 0) yield emptyContent(path, "The history is empty.");
}

export function* checkRole({ role }: JsonObject, path: JsonPath, known: string[]): Generator<Flaw> {
  if (known.includes(string(role) ?? "")) return;
  const has = /^[a-z]{1,12}$/i.test(string(role) ?? "") ? `the role "${role}"` : "no known role";
  yield { kind: "wrong-role", path, message: `The message has ${has}. This protocol knows ${known.join(", ")}.` };
}

export function* checkCallName(name: Json, call: JsonPath): Generator<Flaw> {
  if (!string(name)) yield invalidBlock(call, "The call names no tool.");
}

export function* checkObjectArguments(value: Json, call: JsonPath): Generator<Flaw> {
  if (isObject(value)) return;
  const message = `The arguments are ${kindOfValue(value)}, where this protocol wants a JSON object.`;
  yield { kind: "arguments-invalid", path: call, message };
}

export function* checkTextArguments(value: Json, path: JsonPath): Generator<Flaw> {
  const kind = "arguments-invalid";
  if (typeof value !== "string") {
    yield { kind, path, message: `The arguments are ${kindOfValue(value)}, where this protocol wants JSON text.` };
    return;
  }
  let parsed: Json;
  try {
    parsed = JSON.parse(value);
  } catch {
    // Servers themselves send "" for a call without arguments, and many take it back.
    if (value === "") yield { kind, path, tolerated: true, message: 'The arguments are empty, not the JSON "{}".' };
    // A log that shortens a value says nothing of what was sent.
    else if (!value.endsWith("…")) yield { kind, path, message: `The arguments are not JSON${whyNotJson(value)}.` };
    return;
  }
  if (!isObject(parsed))
    yield { kind, path, tolerated: true, message: `The arguments spell ${kindOfValue(parsed)}, not a JSON object.` };
}

function whyNotJson(text: string): string {
  if (/^\s*\{\s*'/.test(text)) return ": they are a printed Python value";
  if (/\}\s*\{/.test(text)) return ": two objects follow each other";
  return /^\s*\{/.test(text) && !/\}\s*$/.test(text) ? ": they end too early" : "";
}

/** OpenAI's and Anthropic's content is text, or a list of parts that each have a type. */
export function* checkTextOrParts(value: Json, path: JsonPath): Generator<Flaw> {
  if (typeof value === "string") return;
  const field = path.at(-1);
  if (!Array.isArray(value))
    yield invalidBlock(
      path,
      `The ${field} is ${kindOfValue(value)}, where this protocol wants text or a list of parts.`,
    );
  else if (!value.every((part) => isObject(part) && string(part.type)))
    yield invalidBlock(
      path,
      `The ${field} is a list of something else than parts with a type. Send data as JSON text.`,
    );
  else
    for (const [{ type, text }, part] of placed(value, path))
      if (/^(\w+_)?text$/.test(String(type)) && typeof text !== "string")
        yield invalidBlock(part, `The part's text is ${kindOfValue(text)}.`);
}
