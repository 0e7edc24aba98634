// Finds secrets in what an endpoint sent back.

import { groupBy } from "../group.ts";
import { accountForms, publicModel } from "./accounts.ts";
import { decode, encodings } from "./encodings.ts";
import { credentialForms, isPlainName, redacted } from "./key-like.ts";
import { placeholdersIn } from "./placeholders.ts";
import type { Secrets } from "./provider-secrets.ts";

export type Scrub = (text: string) => string;

type SecretSpan = [start: number, end: number];
type Finder = (text: string) => SecretSpan[];

/** An echo is recognised by any stretch of a token this long, so cutting it short or splitting it hides nothing. */
const stretch = 12;
/** A shorter text could occur in any reply. */
const shortest = 6;

/** Removes these secrets, plain, escaped or encoded, and whatever has the form of a key or an account id. */
export function scrubber(all: Secrets[]): Scrub {
  const gather = (kind: "tokens" | "phrases" | "models") => [...new Set(all.flatMap((secrets) => secrets[kind]))];
  const tokens = gather("tokens").flatMap(encodings);
  const phrases = [...gather("phrases").flatMap(encodings), ...tokens.filter(({ length }) => length < stretch)];
  const echoFinders = [stretchesOf(tokens), wholeOf(phrases), afterLabels(all.flatMap(({ labelled }) => labelled))];
  const formFinders = [...credentialForms, ...accountForms].map(matchesOf);
  const withAccounts = gather("models").filter((model) => publicModel(model) !== model);
  const models = gather("models").map(publicModel);

  const scrub = (received: string) => {
    const text = withAccounts.reduce((rest, model) => rest.replaceAll(model, () => publicModel(model)), received);
    const found = [...despiteEscapes(text, echoFinders), ...formFinders.flatMap((find) => find(text))];
    let clean = "";
    let copied = 0;
    for (const [start, end] of joined(found).filter((span) => !isInName(text, span, models))) {
      clean += text.slice(copied, start) + redacted;
      copied = end;
    }
    return clean + text.slice(copied);
  };

  // Names, ids and summaries recur in result after result.
  const known = new Map<string, string>();
  return (text) => {
    if (text.length > 200) return scrub(text);
    if (known.size > 2000) known.clear();
    const clean = known.get(text) ?? scrub(text);
    known.set(text, clean);
    return clean;
  };
}

const matchesOf =
  (pattern: RegExp): Finder =>
  (text) =>
    Array.from(text.matchAll(pattern), ({ 0: found, index }) => [index, index + found.length]);

function stretchesOf(tokens: string[]): Finder {
  const known = new Set<string>();
  for (const token of tokens) for (let at = stretch; at <= token.length; at++) known.add(token.slice(at - stretch, at));
  return (text) => {
    const spans: SecretSpan[] = [];
    if (known.size === 0) return spans;
    for (let at = stretch; at <= text.length; at++)
      if (known.has(text.slice(at - stretch, at))) spans.push([at - stretch, at]);
    return spans;
  };
}

const literally = (text: string) => text.replace(/[^\w\s]/g, "\\$&");
const anyOf = (texts: string[]) =>
  [...new Set(texts)]
    .sort((a, b) => b.length - a.length)
    .map(literally)
    .join("|");

function wholeOf(phrases: string[]): Finder {
  const pattern = anyOf(phrases.filter(({ length }) => length >= shortest));
  return pattern ? matchesOf(new RegExp(pattern, "g")) : () => [];
}

/** As in `x-team: blue`, `"api_keys":["one","two"]` or "API key provided: local". */
function afterLabels(labelled: Secrets["labelled"]): Finder {
  const searches = [...groupBy(labelled, ({ label }) => label.toLowerCase())].map(([label, group]) => {
    const value = `(?:${anyOf(group.map(({ value }) => decode(value).plain))})(?![\\w-])`;
    // Servers rename a header such as x-team to X-Team or HTTP_X_TEAM.
    const name = label.split(/[-_]/).map(literally).join("[-_]?");
    const lead = /\w$/.test(label) ? `(?<![a-z])${name}(?: provided| is)?\\W{1,8}?` : name;
    const list = new RegExp(`${lead}(${value}(?:["'], ?["']${value})*)`, "gi");
    return { list, findValues: matchesOf(new RegExp(value, "gi")) };
  });
  return (text) =>
    searches.flatMap(({ list, findValues }) =>
      [...text.matchAll(list)].flatMap(({ 0: whole, 1: values = "", index }) => {
        const offset = index + whole.length - values.length;
        return findValues(values).map(([start, end]): SecretSpan => [offset + start, offset + end]);
      }),
    );
}

function despiteEscapes(text: string, finders: Finder[]): SecretSpan[] {
  if (!/[\\%&]/.test(text)) return finders.flatMap((find) => find(text));
  const { plain, starts } = decode(text);
  const sourceOf = (at: number) => starts[at] ?? text.length;
  return finders.flatMap((find) => find(plain)).map(([start, end]) => [sourceOf(start), sourceOf(end)]);
}

function joined(spans: SecretSpan[]): SecretSpan[] {
  const result: SecretSpan[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

/** Whether the span lies within a model's name, a JSON key that is made of words, or a placeholder. */
function isInName(text: string, [start, end]: SecretSpan, models: string[]): boolean {
  const found = text.slice(start, end);
  const [before, after] = [text.slice(Math.max(start - 100, 0), start), text.slice(end, end + 100)];
  const [head, tail] = [/(?<=")\w*$/.exec(before), /^\w*(?=\\*"\s*:)/.exec(after)];
  if (head && tail && /^\w+$/.test(found) && isPlainName(head[0] + found + tail[0])) return true;
  const variable = [/\$\{[A-Z\d_]*$/.exec(before), found, /^[A-Z\d_]*\}/.exec(after)].join("");
  if (placeholdersIn(variable)[0] === variable) return true;
  const around = ({ length }: string) => text.slice(Math.max(end - length, 0), start + length);
  return models.some((model) => model.includes(found) && around(model).includes(model));
}

/** A copy of plain data with every string scrubbed. A key that is made of words stays. */
export function scrubAll<Value>(value: Value, scrub: Scrub): Value {
  if (typeof value === "string") return scrub(value) as Value;
  if (Array.isArray(value)) return value.map((item) => scrubAll(item, scrub)) as Value;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    isPlainName(key) ? key : scrub(key),
    scrubAll(item, scrub),
  ]);
  return Object.fromEntries(entries) as Value;
}
