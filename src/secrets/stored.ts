// Version 1 guessed which values were secret and stored the rest. This scrubs its results again, from what they hold.

import { isObject, type Json, object, string } from "../json.ts";
import { shellWord, splitOutsideVariables } from "../variables.ts";
import { type Reproduction, withPlaceholders } from "./evidence.ts";
import { isHarmlessHeader, isHarmlessSegment } from "./harmless.ts";
import { maskKeys, redacted } from "./key-like.ts";
import { type Secrets, secretsIn } from "./provider-secrets.ts";
import { publicHeader, publicUrl, type Setup } from "./public-entry.ts";
import { type Scrub, scrubAll, scrubber } from "./scrub.ts";

interface StoredResult {
  provider: string;
  model: string;
  status: string;
  summary: string;
  evidence?: Reproduction;
}

/**
 * Returns the function that scrubs one result. `all` are the results of the same file: an error has no setup of its
 * own, and may echo what only another result's setup shows to be private.
 */
export function storedScrubber(all: StoredResult[]): <Result extends StoredResult>(result: Result) => Result {
  const entries = new Set(
    all.flatMap(({ evidence }) => Object.values(evidence?.setup ?? {}).map((entry) => JSON.stringify(entry))),
  );
  const parsed = [...entries].map((entry): Json => JSON.parse(entry));
  const models = [...new Set(all.map(({ model }) => model))];
  const scrubKnown = scrubber([{ tokens: [], phrases: [], labelled: [], models }, ...parsed.map(secretsOfEntry)]);
  const maskHeaders = echoedHeaderMasker(parsed);
  const scrub = (text: string) => scrubKnown(maskHeaders(maskEchoedUrls(text)));

  return (result) => {
    const { provider, model, status, summary, evidence } = result;
    const masked = evidence && withPlaceholders(evidence);
    for (const sent of [masked?.trial, masked?.control])
      if (sent) sent.curl = publicCurl(sent.curl, provider, evidence?.setup ?? {});
    // What a variable held is unknown by now, so an endpoint's error loses all that may be a key.
    const said = status === "error" ? maskKeys(summary) : summary;
    return { ...scrubAll({ ...result, summary: said, ...(masked && { evidence: masked }) }, scrub), provider, model };
  };
}

function secretsOfEntry(entry: Json): Secrets {
  const { baseUrl, headers, body } = object(entry);
  const templates = Object.entries(object(headers)).map(([name, value]) => [name, String(value)]);
  return secretsIn(
    { baseUrl: string(baseUrl) ?? "", headers: Object.fromEntries(templates), body: object(body), models: [] },
    {},
  );
}

/** What a header read from a variable is unknown by now, so whatever a reply gives under its name is masked. */
function echoedHeaderMasker(entries: Json[]): Scrub {
  const headers = entries.flatMap((entry) => Object.entries(object(object(entry).headers)));
  const names = new Set(headers.flatMap(([name, value]) => (String(value).includes("${") ? name.toLowerCase() : [])));
  if (names.size === 0) return (text) => text;
  return (text) =>
    text.replace(
      /(?<=["'])(([\w-]+)\\{0,8}["']: ?\\{0,8}["'])([^"'\\]+)/g,
      (whole, lead: string, name: string, value: string) =>
        names.has(name.toLowerCase()) && !value.includes("${") && !isHarmlessHeader(name, value)
          ? lead + redacted
          : whole,
    );
}

const endpointPath =
  /\/(?:chat\\{0,8}\/completions|responses|messages|models?\\{0,8}\/[^/?]+(?::\w+Content|\\{0,8}\/converse(?:-stream)?))(?=$|[?.,:;)\\])/;

/** A 404 or a debug field repeats the address that was asked for, with any key in its path or query. */
function maskEchoedUrls(text: string): string {
  return text.replace(/[^\s"'<>`]+/g, (word) => {
    const endpoint = word.length < 4000 && !word.includes("${") ? endpointPath.exec(word) : null;
    if (!endpoint) return word;
    const segments = word.slice(0, endpoint.index).split("/");
    const host = segments.findIndex((segment) => segment.endsWith(":") || segment.endsWith(":\\"));
    const path = segments.map((segment, at) =>
      at > (host < 0 ? 0 : host + 2)
        ? segment.replace(/^[^\\]+/, (name) => (isHarmlessSegment(name, segments[at - 1]) ? name : redacted))
        : segment,
    );
    return path.join("/") + word.slice(endpoint.index).replace(/\?.*/, maskKeys);
  });
}

const shellWords = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs;
const quoted = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;

const unquote = (word: string) =>
  word.replace(
    quoted,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\(.)/gs, "$1") ?? "",
  );

/** The line is `curl -sS URL -H HEADER…`, and may have been sent to a failover partner. */
function publicCurl(curl: string, own: string, setup: Setup): string {
  const words = curl.match(shellWords) ?? [];
  const url = unquote(words[2] ?? "");
  const addressOf = (entry: unknown) =>
    splitOutsideVariables(string(isObject(entry) ? entry.baseUrl : "") ?? "", "?")[0];
  const provider =
    [own, ...Object.keys(setup)].find((name) => url.startsWith(`${addressOf(setup[name]) || "\0"}/`)) ?? own;

  const masked = words.map((word, at) => {
    const template = unquote(word);
    const [, name, value = ""] = words[at - 1] === "-H" ? (/^([^:]+): (.*)/s.exec(template) ?? []) : [];
    const shown = name
      ? `${name}: ${publicHeader(provider, name, value)}`
      : at === 2
        ? publicEndpointUrl(provider, url)
        : template;
    return shown === template ? word : shellWord(shown);
  });
  return masked.join(" ");
}

/** The endpoint's own path names the model, which stays. */
function publicEndpointUrl(provider: string, url: string): string {
  const path = endpointPath.exec(url)?.[0] ?? "";
  const [address, query] = splitOutsideVariables(publicUrl(provider, url.replace(endpointPath, "")), "?");
  return `${address}${path}${query ? `?${query}` : ""}`;
}
