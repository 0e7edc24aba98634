import { stripVTControlCharacters } from "node:util";
import { classify, type Problem, unescaped } from "../../../dialects/errors.ts";
import { maskKeys } from "../../../secrets/key-like.ts";
import { clip } from "../../../text.ts";
import type { RuleId } from "../rules/catalog.ts";
import { type Wording, wordings } from "./wordings.ts";

export interface ProviderError extends Partial<Pick<Wording, "meaning" | "demand">> {
  kind: Problem["kind"] | RuleId;
  /** The provider's own words, out of their wrappers and with keys masked. */
  message: string;
  /** The text around the complaint, without quotes. It may hold keys, so it is for searching alone. */
  words: string;
}

type Complaint = Omit<ProviderError, "message">;

/** `classify` reads only so much, and a log may hold the error anywhere. */
const windowLength = 60_000;
const overlap = 2_000;

const flatten = (text: string) => unescaped(text).replace(/\s+/g, " ").trim();
const unquote = (text: string) => text.replace(/[`'"]/g, "");

/** Reads a provider's error: a body in any wrapping, or text pasted from a log. */
export function readError(pasted: string, knownStatus?: number): ProviderError | undefined {
  const text = stripVTControlCharacters(pasted);
  const flat = flatten(text);
  const plain = unquote(flat);
  const written =
    /\b(?:code|(?:http)?status(?:_?code)?|error|http(?:\/[\d.]+)?)\W{1,4}([45]\d\d)\b|^([45]\d\d)\b/i.exec(plain);
  const status = knownStatus ?? (written && Number(written[1] ?? written[2]));
  // `classify` takes whatever begins with "<" for a web page, but so does a log line such as "<Response [400]>".
  const body = /^\s*<(!doctype|html|head)/i.test(text) ? text : text.replace(/^[\s<]+/, "");
  const whole = classify(status ?? 400, body);
  const complaint = findComplaint(plain) ?? { kind: whole.kind, words: plain.slice(0, windowLength) };
  const soundsLikeError = /error|exception|invalid|^\W*(message|detail):|^(messages|contents|input)[.[]\d/i.test(plain);
  if (complaint.kind === "refused" && !status && !soundsLikeError) return undefined;

  const isUnwrapped = whole.message !== body.slice(0, 64_000).trim();
  const message = isUnwrapped ? whole.message : (innerMessage(text, complaint.kind) ?? flat);
  // Masked before it is cut, so that the cut leaves no stub of a key.
  return { ...complaint, message: clip(maskKeys(message.slice(0, windowLength)), 600) };
}

const failure =
  /\bHTTP\/[\d.]+ [45]\d\d\b|(?:status(?:[_ ]?code)?|error(?: code)?)\W{1,5}[45]\d\d\b|\berror\\*["']?: ?\{|<Response \[[45]/i;
const sdkError =
  /(?:BadRequest|API|APICall|APIStatus|InvalidRequest|Validation|RateLimit|Authentication)(?:Error|Exception)\b/i;
const reply = /\bHTTP\/[\d.]+ 2\d\d\b|status(?:_?code)?\W{1,5}2\d\d\b|(?:finish|stop)_?reason/i;

/**
 * Reads an error from the text around a request, which may as well hold a reply, or nothing. A reply may talk about
 * anything, so beside one only a status or an error body counts. So too where the text may be the request's own.
 */
export function findError(text: string, mayBeRequest = false): ProviderError | undefined {
  const marked = text.search(failure);
  if (marked < 0 && (mayBeRequest || text.trim() === "" || reply.test(text))) return undefined;
  const start = marked < 0 ? text.search(sdkError) : marked;
  const line = start < 0 ? 0 : Math.max(text.lastIndexOf("\n", start) + 1, start - overlap);
  const error = readError(text.slice(line, line + windowLength));
  return start >= 0 || complaintIn(error?.words ?? "") ? error : undefined;
}

function findComplaint(plain: string): Complaint | undefined {
  for (let start = 0; start < plain.length; start += windowLength - overlap) {
    const complaint = complaintIn(plain.slice(start, start + windowLength));
    if (complaint) return complaint;
  }
  return undefined;
}

function complaintIn(words: string): Complaint | undefined {
  const { kind } = classify(400, `error: ${words}`);
  if (kind === "signature-missing" || kind === "signature-invalid") return { kind, words };
  const found = wordings.find(({ pattern }) => pattern.test(words));
  return found && { kind: found.rule, meaning: found.meaning, demand: found.demand, words };
}

/** The complaint itself: the `message` of an error body within the text, or else the line of a log that holds it. */
function innerMessage(text: string, kind: ProviderError["kind"]): string | undefined {
  const lines = text
    .split(/[\r\n]+/)
    .filter((line) => /signature|thinking|reasoning|tool|function|messag|role/i.test(line));
  const quoted = /message\\*["']?: ?(\\*["'])(.{8,2000}?)(?<!\\)\1\s*(?:[,}]|$)/i;
  const candidates = lines.slice(-1000).map((line) => line.slice(0, windowLength));
  const messages = candidates.flatMap((line) => quoted.exec(line)?.[2] ?? []);
  const isComplaint = (line: string) => complaintIn(unquote(line))?.kind === kind;
  return [...messages, ...candidates].map(flatten).find(isComplaint) ?? (messages[0] && flatten(messages[0]));
}
