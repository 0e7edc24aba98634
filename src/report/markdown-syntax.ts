// GitHub-flavoured Markdown in which outside text stays text.

import { oneLine } from "../text.ts";
import { printable, spans } from "./wording.ts";

// Marks that act anywhere, underscores outside a word, and what would turn an address into a link.
const active = /[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi;

function escapeMarks(value: string): string {
  return value.replace(active, "\\$&").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const escapeListMark = (line: string) => line.replace(/^(\d*)([-+=]|[.)](?= |$))/, "$1\\$2");

export const text = (value: string): string => escapeListMark(escapeMarks(oneLine(value)));

/** Like `text`, but keeps code spans. Not for table cells, where a span does not protect a pipe. */
export function prose(value: string): string {
  const pieces = spans(oneLine(value)).map((piece, index) => (index % 2 ? `\`${piece}\`` : escapeMarks(piece)));
  return escapeListMark(pieces.join(""));
}

export function block(value: string, language = "text"): string {
  const longest = (value.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(value)}\n${fence}`;
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

type Part = string | false | undefined;

export const paragraphs = (...parts: (Part | Part[])[]): string => parts.flat().filter(Boolean).join("\n\n");

/** Nothing at all if there is no body. */
export function section(title: string, ...parts: (Part | Part[])[]): string {
  const body = paragraphs(...parts);
  return body && `## ${title}\n\n${body}`;
}

/** In a tracker, `@name` notifies someone and `#12` links an issue, escaped or not. A word joiner prevents both. */
export const unlinked = (value: string): string => value.replace(/@(?=\w)|#(?=\d)/g, "$&\u2060");

/** GitHub takes 65,536 characters in an issue or a comment. Parts that would go past that are left out whole. */
export function fitForTracker(parts: string[]): string[] {
  let room = 64_000;
  const fitting = parts.filter((part) => {
    const fits = part.length + 2 <= room;
    if (fits) room -= part.length + 2;
    return fits;
  });
  return fitting.length < parts.length ? [...fitting, "Some of this was left out for its length."] : fitting;
}
