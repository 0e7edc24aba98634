// Finds the stretches of a text that may be requests, by their brackets and keys. It parses nothing.
import { UsageError } from "../../../usage-error.ts";
import { historyFields } from "../recognise.ts";
import { endOfLiteral, isQuote } from "./literals.ts";

export interface Range {
  start: number;
  end: number;
}

export interface Span extends Range {
  /** A value with a history field, a list of messages, a string that mentions either, or a value that never closes. */
  kind: "body" | "list" | "quoted" | "unclosed";
  /** The outermost value that holds it and no other span, such as a log record or an SDK's error. */
  record: Range;
  /** The spans within it, which count only if it is no request itself. */
  inner: Span[];
}

interface Open {
  start: number;
  /** How many spans had been found when it opened. */
  spansBefore: number;
  hasHistory?: boolean;
  isMessage?: boolean;
  hasMessage?: boolean;
}

const messageKeys = ["role", "call_id"];
const keys = [...historyFields, ...messageKeys].join("|");
const marks = new RegExp(`[{}[\\]()"'\`]|\\b(?:${keys})(?=\\s*[:=])`, "g");
const member = new RegExp(`["']?(${keys})["']?\\s*(?:=>|[:=])\\s*(.)`, "y");
const mention = new RegExp(`[{(,\\s\\\\n](?:\\\\*["'])?(?:${keys})(?:\\\\*["'])? ?[:=]`);
/** JSON that is still escaped, as in a shell's double quotes, or where it was copied out of a string. */
const escapedJson = /[[{](?:[\s[{]|\\[nrt]){0,200}\\+"/y;
const closingQuote = /(?<!\\)(?:\\\\)*"/g;
const closingQuoteOrLineEnd = new RegExp(`${closingQuote.source}|\n`, "g");
const openers: Record<string, string> = { "}": "{", "]": "[", ")": "(" };
const maxOpen = 1_000_000;

export function findSpans(text: string): Span[] {
  const spans: Span[] = [];
  const opens: Open[] = [];
  const add = (kind: Span["kind"], start: number, end: number, inner: Span[] = []) =>
    spans.push({ kind, start, end, record: { start, end }, inner });
  const matches = (pattern: RegExp, at: number) => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };

  function noteMember(at: number): void {
    const [, key, first] = matches(member, at) ?? [];
    const open = opens.at(-1);
    if (!open || !key) return;
    if (messageKeys.includes(key)) open.isMessage = true;
    else if (first === "[" || isQuote(first)) open.hasHistory = true;
  }

  function close({ start, spansBefore, hasHistory, isMessage, hasMessage }: Open, end: number): void {
    const [parent, only] = [opens.at(-1), spans[spansBefore]];
    if (isMessage && parent) parent.hasMessage = true;
    if (hasHistory && text[start] !== "[") add("body", start, end, spans.splice(spansBefore));
    else if (hasMessage && text[start] === "[") add("list", start, end, spans.splice(spansBefore));
    else if (only && spans.length === spansBefore + 1) only.record = { start, end };
  }

  for (let mark = matches(marks, 0), next = 0; mark; mark = matches(marks, next)) {
    const { 0: token, index: at } = mark;
    next = at + token.length;
    if (token.length > 1) noteMember(at);
    else if (isQuote(token)) {
      const end = mayOpenString(text, at) ? endOfLiteral(text, at) : undefined;
      if (end === undefined || /\w/.test(text[end] ?? "")) continue;
      next = end;
      if (end - at <= 16) noteMember(at);
      else if (mention.test(text.slice(at, end))) add("quoted", at, end);
    } else if (token in openers) {
      const open = opens.at(-1);
      // Prose and logs have stray brackets.
      if (open && text[open.start] === openers[token]) close(opens.pop() ?? open, next);
    } else if (matches(escapedJson, at)) {
      const end = matches(text[at - 1] === '"' ? closingQuote : closingQuoteOrLineEnd, at);
      next = end ? end.index + end[0].trimEnd().length : text.length;
      if (mention.test(text.slice(at, next))) add("quoted", at, next);
    } else if (opens.push({ start: at, spansBefore: spans.length }) > maxOpen)
      throw new UsageError(`The text has more than the limit of ${maxOpen} open brackets.`);
  }
  return withUnclosed(text, spans, opens);
}

/** An apostrophe in prose, or a shell's quote around a body, follows no such punctuation. */
function mayOpenString(text: string, at: number): boolean {
  if (text[at] === "`" && text[at + 1] === "`") return false;
  if (/[b$]/.test(text[at - 1] ?? "")) return !/\w/.test(text[at - 2] ?? "");
  let before = at - 1;
  // A web page turns spaces into no-break ones.
  while (/[ \t\xa0]/.test(text[before] ?? "")) before--;
  return before < 0 || "{[(,:=+>\n".includes(text[before] ?? "");
}

/** A request that was cut short is taken to reach as far as the next one. */
function withUnclosed(text: string, spans: Span[], opens: Open[]): Span[] {
  const cut = opens.filter(({ hasHistory, start }) => hasHistory && text[start] !== "[");
  const unclosed = cut.map(({ start }, index): Span => {
    const end = cut[index + 1]?.start ?? text.length;
    return { kind: "unclosed", start, end, record: { start, end: start }, inner: [] };
  });
  return [...spans, ...unclosed].sort((a, b) => a.start - b.start);
}
