import { isObject, type Json, type JsonObject, objects } from "../../../json.ts";
import { type JsonPath, pathText } from "../../../json-path.ts";
import { UsageError } from "../../../usage-error.ts";
import { dialectOfBody, historyFields } from "../recognise.ts";
import { endOfValue } from "../source/scan.ts";
import { contentOf, isQuote } from "./literals.ts";
import { leftOut, readPrinted } from "./printed.ts";
import { findSpans, type Range, type Span } from "./spans.ts";

/** A request or a history in a text, or something that looks like one and cannot be read. */
export interface Hit extends Range {
  record: Range;
  /** A `prompt` is a body without a list of messages. It and a `list` count only in a text that has no `body`. */
  kind: "body" | "prompt" | "list";
  value?: JsonObject | Json[];
  /** The value as it was written, if that is JSON. */
  json?: string;
  shortened?: boolean;
  /** Why it cannot be read. */
  cause?: string;
  /** What stood beside it in the strings that it was quoted in. */
  beside: string;
}

const maxQuoting = 4;

export function search(text: string, quoting = 0): Hit[] {
  const visit = (span: Span): Hit[] => {
    if (span.kind === "quoted") return quoting < maxQuoting ? searchQuoted(text, span, quoting + 1) : [];
    const hit = read(text, span);
    return hit?.kind === "body" ? [hit] : [...(hit ? [hit] : []), ...span.inner.flatMap(visit)];
  };
  const hits = findSpans(text).flatMap(visit);
  const kind = ["body", "prompt", "list"].find((kind) => hits.some((hit) => hit.kind === kind));
  return hits.filter((hit) => hit.kind === kind);
}

function searchQuoted(text: string, { start, end, record }: Span, quoting: number): Hit[] {
  const written = text.slice(start, end);
  const literal = isQuote(written[0]) ? written : `"${written.replace(/(?<!\\)"$/, "")}"`;
  const content = contentOf(literal, text[start - 1] === "b");
  const hits = search(content, quoting);
  const beside = (hit: Hit) => (hits.length > 1 ? "" : `${content.slice(0, hit.start)}\n${content.slice(hit.end)}`);
  return hits.map((hit) => ({ ...hit, start, end, record, beside: `${hit.beside}\n${beside(hit)}` }));
}

function read(text: string, { kind, start, end, record }: Span): Hit | undefined {
  const source = text.slice(start, end);
  const place = { start, end: kind === "unclosed" ? start : end, record, beside: "" };
  // A reply's output is a list of messages too.
  if (kind === "list" && /(output|steps|choices)\W{1,6}$/.test(text.slice(Math.max(start - 20, 0), start)))
    return undefined;
  try {
    const parsed = parse(source);
    const { value } = parsed;
    if (!isObject(value) && !Array.isArray(value)) return undefined;
    const found = kindOf(value);
    const lost = parsed.shortened ? firstLost(value) : undefined;
    return (
      found && (lost ? { ...place, kind: found, cause: lostCause(lost) } : { ...place, ...parsed, value, kind: found })
    );
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof UsageError)) throw error;
    if (!/\b(role|parts|model|call_id)\b/.test(source.slice(0, 5000))) return undefined;
    return { ...place, kind: kind === "list" ? "list" : "body", cause: causeOf(error, source, kind === "unclosed") };
  }
}

export function parse(source: string): Pick<Hit, "json" | "shortened"> & { value: Json } {
  endOfValue(source, 0);
  try {
    return { value: JSON.parse(source), json: source };
  } catch {
    return readPrinted(source);
  }
}

const isMessage = (item: JsonObject) =>
  item === leftOut || item.role || item.parts || item.call_id || item.type === "function_call";

function kindOf(value: JsonObject | Json[]): Hit["kind"] | undefined {
  if (Array.isArray(value)) return objects(value).some(isMessage) ? "list" : undefined;
  if (historyFields.some((field) => objects(value[field]).some(isMessage))) return "body";
  return value.model && dialectOfBody(value) ? "prompt" : undefined;
}

/** No rule looks inside these. */
const unread = new Set(["input", "args", "response", "json", "cache_control"]);

function firstLost(root: JsonObject | Json[]): JsonPath | undefined {
  const visit = (value: Json, path: JsonPath): JsonPath | undefined => {
    if (value === leftOut) return path;
    if (typeof value !== "object" || value === null) return undefined;
    for (const [key, member] of Object.entries(value)) {
      const lost = unread.has(key) ? undefined : visit(member, path.concat(Array.isArray(value) ? Number(key) : key));
      if (lost) return lost;
    }
    return undefined;
  };
  return Array.isArray(root)
    ? visit(root, [])
    : historyFields.map((field) => visit(root[field], [field])).find(Boolean);
}

const lostCause = (path: JsonPath) =>
  `${pathText(path).slice(0, 100)} was left out when it was printed, or is a variable. Print the request with JSON.stringify or json.dumps`;

function causeOf(error: Error & { lineNumber?: number }, source: string, isUnclosed: boolean): string {
  if (error instanceof UsageError) return error.message.replace(/^The request/, "it").replace(/\.$/, "");
  const [, char] = /invalid character '(.+)' at/.exec(error.message) ?? [];
  const line = source.trimEnd().includes("\n") ? `, on its line ${error.lineNumber}` : "";
  if (char && /[“”‘’]/.test(char)) return `a quotation mark is curly${line}`;
  if (!char || (isUnclosed && error.lineNumber === 1) || (isUnclosed && char === "\\n"))
    return "it ends too early, or a line break was put into a string. The capture was probably cut short or wrapped";
  if (char === "\\n") return `a string holds a raw line break, or lacks its closing quote${line}`;
  return `a comma, a quote or a bracket is missing or out of place${line}`;
}
