// Reads a value as Python, Node or Ruby prints it. JSON5 does the reading, once their own notations are rewritten.
import JSON5 from "json5";
import type { Json, JsonObject } from "../../../json.ts";
import { decode, endOfLiteral, isQuote } from "./literals.ts";

/** Stands for what the printer left out, as with `[Object]`. */
export const leftOut: JsonObject = Object.freeze({});

export interface Printed {
  value: Json;
  /** Something was left out of it, or a string was cut. */
  shortened: boolean;
}

/** What JSON5 cannot write, or reads slowly, is set aside, and a numbered string takes its place. */
const placeholder = "\0canary:";
const longString = 200;

const constants = new Map(
  Object.entries({ None: "null", nil: "null", True: "true", False: "false", nan: "NaN", inf: "Infinity" }),
);

const token = new RegExp(
  [
    /(?<literal>[bruf]?["'`])/,
    /(?<ignored>\/\/.*|\/\*[^*]*\*\/|#.*|<ref \*\d+>|\[Object: null prototype\]|[A-Z]\w*(?:\(\d+\))?(?= [{[]))/,
    /<[\w.]+: (?<enumValue>'[^'\n]*'|\d+)>/,
    /(?<symbolKey>\[?Symbol\([^)\n]*\)\]?)(?=:)/,
    /(?<elided>\[(?!None|True|False|NaN)[A-Z]\w*(?:[: ][^\]\n{[(]{0,80}|(?: \(anonymous\)))?\]|(?:\.\.\.|…)(?: \d+ more items?)?)/,
    /(?<opaque><[^<>\n]{0,200}(?:<[^<>\n]{0,200}>[^<>\n]{0,200}){0,4}>)/,
    /(?<call>(?:[A-Za-z_][\w.]*)?\()/,
    /(?<key>[A-Za-z_$][\w$]*)\s*(?::|=>?)/,
    /(?<word>[A-Za-z_$][\w$.]*)/,
    /(?<number>-?\d[\w.+-]*)/,
    /(?<other>=>|[{}[\])])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Throws JSON5's `SyntaxError`, whose line is that of `text`, or nearly. */
export function readPrinted(text: string): Printed {
  const rewriter = new Rewriter(text);
  const rewritten = rewriter.run();
  const { setAside, shortened } = rewriter;
  const putBack = (_: string, value: unknown) =>
    typeof value === "string" && value.startsWith(placeholder)
      ? setAside[Number(value.slice(placeholder.length))]
      : value;
  return { value: JSON5.parse(rewritten, setAside.length > 0 ? putBack : undefined), shortened };
}

class Rewriter {
  shortened = false;
  readonly setAside: Json[] = [];
  readonly #text: string;
  readonly #pieces: string[] = [];
  /** For each open bracket: what closes it, or else how many pieces to keep if it is left out whole. */
  readonly #closers: (string | number)[] = [];
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  run(): string {
    for (let match = this.#next(token); match; match = this.#next(token)) {
      this.#pieces.push(this.#text.slice(this.#at, match.index));
      this.#at = match.index + match[0].length;
      const piece = this.#rewrite(match.groups ?? {}, match[0]);
      this.#pieces.push(piece);
    }
    return this.#pieces.join("") + this.#text.slice(this.#at);
  }

  #next(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.#text);
  }

  #rewrite(groups: Record<string, string | undefined>, whole: string): string {
    if (groups.literal) return this.#string(whole[0] === "b");
    if (groups.other) return this.#punctuation(whole);
    if (groups.key) return `${groups.key}:`;
    if (groups.number)
      return /^-?\d{16,400}n?$|^-?\d{1,15}n$/.test(whole) ? this.#setAside(BigInt(whole.replace("n", ""))) : whole;
    if (groups.call) return this.#call(whole.length > 1);
    if (groups.symbolKey) return JSON.stringify(whole);
    if (groups.elided || groups.opaque) return this.#elided(whole);
    if (!groups.word) return groups.enumValue ?? "";
    if (/^(null|true|false|NaN|Infinity)$/.test(whole)) return whole;
    if (/^(undefined|NOT_GIVEN|omit)$/.test(whole)) return this.#setAside(undefined);
    // Any other word is a variable of the program's.
    return constants.get(whole) ?? this.#leftOut();
  }

  #punctuation(mark: string): string {
    if (mark === "=>") return ":";
    if (mark === "{" || mark === "[") {
      this.#closers.push(mark === "{" ? "}" : "]");
      return mark;
    }
    const closer = this.#closers.pop() ?? mark;
    if (mark !== ")") return mark;
    if (typeof closer === "string") return closer;
    this.#pieces.length = closer;
    return this.#leftOut();
  }

  /** `Message(role='user')` is an object, and `(1, 2)` a list. `('a' 'b')` and `AttrDict({…})` are what they hold. */
  #call(isNamed: boolean): string {
    const hasKeywords = this.#next(/\s*(?:\w+\s*=|\))/y);
    const holdsOne = this.#next(isNamed ? /\s*\{/y : /\s*["'][^\n]*["']\n/y);
    if (hasKeywords) this.#closers.push("}");
    else if (holdsOne) this.#closers.push("");
    else this.#closers.push(isNamed ? this.#pieces.length : "]");
    return hasKeywords ? "{" : holdsOne || isNamed ? "" : "[";
  }

  #elided(mark: string): string {
    if (mark === "[Array]") return `[${this.#leftOut()}]`;
    const isMember =
      /^<?(\.\.\.|…)/.test(mark) && this.#closers.at(-1) === "}" && !/:\s*$/.test(this.#pieces.slice(-2).join(""));
    return isMember ? `"…":${this.#leftOut()}` : this.#leftOut();
  }

  #leftOut(): string {
    this.shortened = true;
    return this.#setAside(leftOut);
  }

  #setAside(value: Json): string {
    return JSON.stringify(placeholder + (this.setAside.push(value) - 1));
  }

  /** Long strings are printed in pieces, with or without a plus between them. SDKs send bytes as base64. */
  #string(isBytes: boolean): string {
    const literals: string[] = [];
    for (let start = this.#at - 1; isQuote(this.#text[start]); ) {
      const end = endOfLiteral(this.#text, start);
      if (end === undefined) return this.#unclosed(start);
      literals.push(this.#text.slice(start, end));
      this.#at = end;
      const joint = this.#next(/\s*\+\s*(?=["'`])|\s*\n\s*b?(?=["'])/y);
      start = joint ? end + joint[0].length : -1;
    }
    const cut = this.#next(/\.\.\. \d+ more characters?/y)?.[0] ?? "";
    this.#at += cut.length;
    const joined = literals.map(decode).join("");
    this.shortened ||= cut !== "" || (isBytes && joined.endsWith("..."));
    const value = isBytes ? Buffer.from(joined, "latin1").toString("base64") : joined + (cut && "…");
    const isSetAside = value.length > longString && !this.#next(/\s*(:|=>)/y);
    return (isSetAside ? this.#setAside(value) : JSON.stringify(value)) + "\n".repeat(literals.length - 1);
  }

  /** The rest is left as it is, for JSON5 to say what is wrong. */
  #unclosed(start: number): string {
    this.#at = this.#text.length;
    return this.#text.slice(start);
  }
}
