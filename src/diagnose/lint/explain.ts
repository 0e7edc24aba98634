import { stripVTControlCharacters } from "node:util";
import { classify, type Problem, unescaped } from "../../dialects/errors.ts";
import { maskKeys } from "../../secrets/key-like.ts";
import { clip } from "../../text.ts";
import { UsageError } from "../../usage-error.ts";
import { type Advice, adviceFor, historyWordings } from "./advice.ts";
import type { History } from "./history.ts";
import { locate, type Place } from "./locate.ts";
import type { RuleId } from "./rules/catalog.ts";

export interface Explanation extends Advice {
  kind: Problem["kind"] | RuleId;
  /** The provider's own words, out of their wrappers. */
  message: string;
  place?: Place;
}

/** `classify` reads only so much, and a log may hold the error anywhere. */
const windowLength = 60_000;
const overlap = 2_000;

/** Explains a provider's error: a body in any wrapping, or text pasted from a log. */
export function explain(pasted: string, history?: History): Explanation {
  const text = stripVTControlCharacters(pasted);
  const flat = unescaped(text).replace(/\s+/g, " ").trim();
  const plain = flat.replace(/[`'"]/g, "");
  const status = /\b(?:code|status(?:_?code)?|error|http(?:\/[\d.]+)?)\W{1,4}([45]\d\d)\b|^([45]\d\d)\b/i.exec(plain);
  // `classify` takes whatever begins with "<" for a web page, but so does a log line such as "<Response [400]>".
  const body = /^\s*<(!doctype|html|head)/i.test(text) ? text : text.replace(/^[\s<]+/, "");
  const whole = classify(Number(status?.[1] ?? status?.[2] ?? 400), body);
  const found = findFault(plain);
  const kind = found?.kind ?? whole.kind;
  if (kind === "refused" && !status && !/error|exception|invalid|^\W*(message|detail):/i.test(plain))
    throw new UsageError("The --error file holds nothing that looks like a provider's error.");

  const words = found?.window ?? plain.slice(0, windowLength);
  const isUnwrapped = whole.message !== body.slice(0, 64_000).trim();
  const message = isUnwrapped ? whole.message : (tellingLine(text, kind) ?? flat);
  // Masked before it is cut, so that the cut leaves no stub of a key.
  const shown = clip(maskKeys(message.slice(0, windowLength)), 600);
  return { kind, message: shown, ...adviceFor(kind, words), place: locate(words, history) };
}

function findFault(plain: string): { kind: Explanation["kind"]; window: string } | undefined {
  for (let start = 0; start < plain.length; start += windowLength - overlap) {
    const window = plain.slice(start, start + windowLength);
    const kind = faultIn(window);
    if (kind) return { kind, window };
  }
  return undefined;
}

function faultIn(words: string): Explanation["kind"] | undefined {
  const { kind } = classify(400, `error: ${words}`);
  if (kind === "signature-missing" || kind === "signature-invalid") return kind;
  return historyWordings.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The line of a log that holds the complaint. */
function tellingLine(text: string, kind: Explanation["kind"]): string | undefined {
  const lines = text.split(/[\r\n]+/).filter((line) => /signature|thinking|reasoning|tool|function/i.test(line));
  return lines
    .slice(-1000)
    .map((line) => unescaped(line.slice(0, windowLength)).replace(/\s+/g, " ").trim())
    .find((line) => faultIn(line.replace(/[`'"]/g, "")) === kind);
}
