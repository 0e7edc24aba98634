import { parse } from "lossless-json";
import type { Json } from "../../../json.ts";
import { maskKeys } from "../../../secrets/key-like.ts";
import { clip, oneLine } from "../../../text.ts";
import { UsageError } from "../../../usage-error.ts";
import { endOfValue, startOfValue } from "./scan.ts";

export function parseRequest(text: string): Json {
  const start = startOfValue(text);
  if (start === text.length) throw new UsageError("The request is empty.");
  if (text[start] !== "{" && text[start] !== "[" && text[start] !== '"')
    throw notJson(
      text,
      start,
      "it does not begin with {. Save the body alone, with no command, headers, comment or code fence",
    );
  const end = endOfValue(text, start);
  try {
    return JSON.parse(text);
  } catch (error) {
    const at = positionIn(error) ?? locate(text.slice(0, end));
    throw notJson(text, at, causeOf(text, at, end));
  }
}

function positionIn(error: unknown): number | undefined {
  const position = /at position (\d+)(?: \(line.*\))?$/.exec(String(error))?.[1];
  return position === undefined ? undefined : Number(position);
}

/** The built-in parser leaves the position out of some messages. This slower one never does. */
function locate(text: string): number {
  try {
    parse(text, null, { parseNumber: Number, onDuplicateKey: () => undefined });
    return text.length;
  } catch (error) {
    return positionIn(error) ?? 0;
  }
}

function causeOf(text: string, at: number, end: number): string {
  const rest = text.slice(at, at + 400);
  const before = text.slice(0, at).trimEnd();
  if (text.slice(at).trim() === "") return "it ends too early. The capture was probably cut short";
  if (at >= end) return "more text follows the body. Save one request to a file";
  if (/^('|True|False|None)/.test(rest)) return "this looks like a printed Python or JavaScript value. Dump it as JSON";
  if (/^[“”‘’]/.test(rest)) return "a quotation mark is curly";
  if (/^\/[/*]/.test(rest)) return "JSON has no comments";
  if (/^(NaN|-?Infinity)/.test(rest)) return "JSON has no NaN or Infinity";
  if (/^[\]}]/.test(rest) && before.endsWith(",")) return "a comma comes before a closing bracket";
  if (/^[\r\n\t]/.test(rest)) return "a string holds a raw line break or tab, or lacks its closing quote";
  return `unexpected text: ${oneLine(clip(maskKeys(rest).replace(/\s+/g, " "), 24))}`;
}

function notJson(text: string, at: number, cause: string): UsageError {
  const lines = text.slice(0, at).split(/\r\n?|\n/);
  const column = (lines.at(-1)?.length ?? 0) + 1;
  return new UsageError(`The request is not JSON (line ${lines.length}, column ${column}): ${cause}.`);
}
