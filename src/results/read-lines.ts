// Reads a stored file line by line, so that it is never whole in memory as text.

import { createReadStream } from "node:fs";

/**
 * Reads a file that `jsonLines` wrote. Undefined for any other layout, and for a damaged file.
 * The `unwanted` fields of its lists' items are let go at once.
 */
export async function readJsonLines(path: string, unwanted: string[] = []): Promise<object | undefined> {
  const fields = new Map<string, unknown>();
  const recurring = new Recurring();
  let list: unknown[] | undefined;
  // The file's own text with each value and item replaced by 0, to check its commas and brackets.
  let outline = "";
  try {
    for await (const lines of linesOf(path)) {
      for (const line of lines) {
        const comma = line.endsWith(",") ? "," : "";
        const text = comma ? line.slice(0, -1) : line;
        const [, key, value = ""] = /^ {2}"(\w+)": (.+)/s.exec(text) ?? [];
        if (list && text.startsWith("    ")) {
          const item = JSON.parse(text);
          for (const field of unwanted) if (item?.[field]) item[field] = undefined;
          list.push(recurring.share(item));
          outline += `0${comma}`;
        } else if (key) {
          list = value === "[" ? [] : undefined;
          fields.set(key, list ?? JSON.parse(value));
          outline += `"${key}":${list ? "[" : " 0 "}${comma}`;
        } else if (["{", "  ]", "}", ""].includes(text)) {
          list = undefined;
          outline += line;
        } else return undefined;
      }
    }
    JSON.parse(outline);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
  return Object.fromEntries(fields);
}

async function* linesOf(path: string): AsyncGenerator<string[]> {
  let unended = "";
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = unended + lines[0];
    unended = lines.pop() ?? "";
    yield lines.map((line) => line.trimEnd());
  }
  yield [unended];
}

/** Nothing changes these in place, so results that have equal ones can hold the same object. */
const unchanging = new Set(["counts", "remedies", "turns"]);

/** Names, dates, summaries and counts recur in item after item, so each is kept once. */
class Recurring {
  readonly #strings = new Map<string, unknown>();
  readonly #objects = new Map<string, unknown>();

  share(value: unknown, isUnchanging = false): unknown {
    if (typeof value === "string") return first(this.#strings, value, value);
    if (typeof value !== "object" || value === null) return value;
    const fields = value as Record<string, unknown>;
    for (const key in fields) fields[key] = this.share(fields[key], isUnchanging || unchanging.has(key));
    const isLongList = Array.isArray(value) && value.length > 1;
    return isUnchanging && !isLongList ? first(this.#objects, JSON.stringify(value), value) : value;
  }
}

function first(known: Map<string, unknown>, key: string, value: unknown): unknown {
  if (known.has(key)) return known.get(key);
  // What recurs soon comes back, and a table of all that does not would cost more than it saves.
  if (known.size > 5000) known.clear();
  known.set(key, value);
  return value;
}
