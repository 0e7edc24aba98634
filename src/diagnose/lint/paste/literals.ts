// String literals, as JSON, JavaScript, Python and shells write them.
import JSON5 from "json5";
import { endOfString } from "../source/scan.ts";

export const isQuote = (char: string | undefined): boolean => char === '"' || char === "'" || char === "`";

/** Where the literal whose quote is at `start` ends, if it does. Only a triple quote or a backtick spans lines. */
export function endOfLiteral(text: string, start: number): number | undefined {
  const quote = text[start] ?? "";
  if (text.startsWith(quote.repeat(3), start) && quote !== "`") {
    const close = text.indexOf(quote.repeat(3), start + 3);
    return close < 0 ? undefined : close + 3;
  }
  const end = endOfString(text, start);
  const isClosed = end < text.length || (end > start + 1 && text.at(-1) === quote);
  return isClosed && (quote === "`" || !text.slice(start, end).includes("\n")) ? end : undefined;
}

const inside = (literal: string) => (/^('''|""")./s.test(literal) ? literal.slice(3, -3) : literal.slice(1, -1));

export function decode(literal: string): string {
  const quoted = `"${inside(literal).replace(/\\U[\da-fA-F]{8}|\\[\s\S]|["\n]/g, inDoubleQuotes)}"`;
  try {
    return JSON.parse(quoted);
  } catch {
    // It reads the rarer escapes, but takes ten times as long and far more memory.
    return JSON5.parse(quoted);
  }
}

function inDoubleQuotes(piece: string): string {
  if (piece.length === 10) return String.fromCodePoint(Math.min(Number.parseInt(piece.slice(2), 16), 0x10ffff));
  if (piece.length === 1) return piece === '"' ? '\\"' : "\\n";
  return piece === "\\'" ? "'" : piece;
}

/** The text inside a literal that holds a request. A shell keeps backslashes that a language would read. */
export function contentOf(literal: string, isBytes: boolean): string {
  const readings = [
    () => (isBytes ? Buffer.from(decode(literal), "latin1").toString() : decode(literal)),
    () => (literal[0] === '"' ? inside(literal).replace(/\\(["\\$`])/g, "$1") : inside(literal)),
  ];
  let first: string | undefined;
  for (const read of readings) {
    try {
      const content = read();
      first ??= content;
      JSON.parse(content);
      return content;
    } catch {
      // The other reading may be JSON.
    }
  }
  return first ?? "";
}
