import { maxDepth } from "../../../json.ts";
import { UsageError } from "../../../usage-error.ts";

const maxContainers = 3_000_000;

/** Where the string that opens at `start` ends. */
export function endOfString(text: string, start: number): number {
  const quote = text[start] ?? '"';
  for (let at = text.indexOf(quote, start + 1); at >= 0; at = text.indexOf(quote, at + 1)) {
    let escapes = 0;
    while (text[at - escapes - 1] === "\\") escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
  return text.length;
}

/** Where the value that begins at `start` ends. Builds nothing, so it also refuses what is too costly to parse. */
export function endOfValue(text: string, start: number): number {
  if (text[start] === '"') return endOfString(text, start);
  if (text[start] !== "{" && text[start] !== "[") return skip(/[^\s,\]}]*/y, text, start);
  let depth = 0;
  let containers = 0;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at) - 1;
    else if (char === "{" || char === "[") {
      if (++depth > maxDepth) throw new UsageError(`The request nests deeper than the limit of ${maxDepth} levels.`);
      if (++containers > maxContainers)
        throw new UsageError(`The request holds more than the limit of ${maxContainers} objects and arrays.`);
    } else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}

export function skip(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  pattern.test(text);
  return pattern.lastIndex;
}

export const startOfValue = (text: string): number => skip(/[ \t\r\n]*/y, text, 0);
