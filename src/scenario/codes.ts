import { randomInt } from "node:crypto";
import type { Exchange } from "../conversation/exchange.ts";

const letters = "ABCDEFGHJKLMNPQRSTUVWXYZ";
const digits = "23456789";

export function randomText(alphabet: string, length: number): string {
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join("");
}

/** Six characters that cannot be guessed, and cannot be taken for a word or a number. */
export function newCode(): string {
  return (
    randomText(letters, 1) + randomText(digits, 1) + randomText(letters + digits, 3) + randomText("GHJKMNPQRTVWXZ", 1)
  );
}

/** Everything in a text that has the form of such a code. */
export const codesIn = (text: string): string[] => text.match(/\b[A-Z]\d[A-Z\d]{4}\b/g) ?? [];

const reasoningEnd =
  /^[\s\S]*(<\/(think|thinking|thought|reasoning)>|<channel\|>|\[\/THINK\]|<\|channel\|>final<\|message\|>)/i;
const reasoningStart = /(<(think|thinking|thought|reasoning)>|<\|channel>thought|\[THINK\])[\s\S]*/i;

/** Some servers leave reasoning in the text. It is not the answer. */
export const withoutReasoning = (text: string): string => text.replace(reasoningEnd, "").replace(reasoningStart, "");

const saidIn = ({ turn }: Exchange): string =>
  [withoutReasoning(turn.text), ...turn.calls.map((call) => call.argumentsText)].join("\n").toUpperCase();

/** Whether the answer or a call holds the code. */
export const mentions = (exchange: Exchange, code: string): boolean => saidIn(exchange).includes(code);

/** As `mentions`, but it forgives one slip in copying. That is for asking whether the model was shown the code. */
export const recalls = (exchange: Exchange, code: string): boolean =>
  mentions(exchange, code) || Boolean(copiesOf(code)?.test(saidIn(exchange)));

/** Small models often drop, add or change one character of a code. The other five still cannot be guessed. */
function copiesOf(code: string): RegExp | undefined {
  if (codesIn(code)[0] !== code) return undefined;
  const slips = [...code].map((_, at) => `${code.slice(0, at)}[A-Z\\d]{0,2}${code.slice(at + 1)}`);
  return new RegExp(`(?<![A-Z\\d])(${slips.join("|")})(?![A-Z\\d])`, "i");
}

interface Token {
  isCity: boolean;
  value: string;
}

/** Which of `codes` the answer gives each of `cities`, however it is dressed, and with a slip in copying or not. */
export function readCodes(answer: string, cities: string[], codes: string[]): (string | undefined)[] {
  const known = new Map([...cities, ...codes].map((value) => [value.toLowerCase(), value]));
  const copies = codes.map(copiesOf);
  const tokensIn = (text: string): Token[] =>
    (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).flatMap((word) => {
      const value = known.get(word) ?? codes.find((_, at) => copies[at]?.test(word));
      return value ? [{ isCity: cities.includes(value), value }] : [];
    });

  const text = withoutReasoning(answer).replaceAll("\\n", "\n");
  const tokens = tokensIn(text);
  const whole = pairUp(tokens, cities.length);
  // A clause with one city and one code is plain. A later one corrects an earlier one.
  const plain = new Map(whole ?? text.split(/[\n;,.]/).flatMap((clause) => pairUp(tokensIn(clause), 1) ?? []));
  if (plain.size === cities.length) return cities.map((city) => plain.get(city));

  // Otherwise take the last run of all cities and codes that has a shape and agrees with the plain clauses.
  const runs = tokens.map((_, at) => tokens.slice(at, at + cities.length * 2));
  const readings = runs.flatMap((run) => {
    const pairs = pairUp(run, cities.length);
    const agrees = pairs?.every(([city, code]) => (plain.get(city) ?? code) === code);
    return pairs && agrees ? [{ pairs: new Map(pairs), cityFirst: run[0]?.isCity }] : [];
  });
  const reading = (readings.findLast(({ cityFirst }) => cityFirst) ?? readings.at(-1))?.pairs ?? plain;
  return cities.map((city) => reading.get(city));
}

/** Pairs `count` cities with as many codes, if they alternate or come as two lists. */
function pairUp(tokens: Token[], count: number): [string, string][] | undefined {
  const cities = tokens.filter(({ isCity }) => isCity).map(({ value }) => value);
  const codes = tokens.filter(({ isCity }) => !isCity).map(({ value }) => value);
  const shape = tokens.map(({ isCity }) => (isCity ? "K" : "c")).join("");
  if (new Set(cities).size !== count || codes.length !== count || !/^((Kc)+|(cK)+|K+c+|c+K+)$/.test(shape))
    return undefined;
  return cities.slice(0, count).map((city, at) => [city, codes[at] ?? ""]);
}
