// A provider's entry, and the requests made from it, with a placeholder where each private value stood.

import { isObject, type Json, type JsonObject, object, parseJson, writeJson } from "../json.ts";
import { expand, splitOutsideVariables } from "../variables.ts";
import { withAccountPlaceholder } from "./accounts.ts";
import {
  type Field,
  isHarmlessDefault,
  isHarmlessHeader,
  isHarmlessQuery,
  isHarmlessSegment,
  privateFields,
} from "./harmless.ts";
import { placeholder, placeholders, placeholdersIn } from "./placeholders.ts";

/** The entries that a finding keeps, by provider. */
export type Setup = Record<string, unknown>;

const withoutPrivateDefaults = (template: string) =>
  expand(template, (name, fallback) =>
    fallback !== undefined && isHarmlessDefault(name, fallback) ? `\${${name}:-${fallback}}` : `\${${name}}`,
  );

/** What a template holds besides its variables. */
const literalOf = (template: string) => expand(template, () => "");

export function publicHeader(provider: string, name: string, template: string): string {
  const literal = literalOf(template);
  const isShown = /^((Bearer|Basic|Token|Key|Api-Key) )?[ :]*$/i.test(literal) || isHarmlessHeader(name, literal);
  return isShown ? withoutPrivateDefaults(template) : placeholder(provider, name);
}

export function publicUrl(provider: string, template: string): string {
  const [address = "", query] = splitOutsideVariables(splitOutsideVariables(template, "#")[0] ?? "", "?");
  const segments = splitOutsideVariables(address, "/");
  const host = segments[1] === "" ? 2 : 0;
  const path = segments.map((segment, at) => {
    if (at <= host) return splitOutsideVariables(segment, "@").at(-1);
    const literal = literalOf(segment);
    const before = at > host + 1 ? literalOf(segments[at - 1] ?? "") : "";
    return isHarmlessSegment(literal, before) ? segment : placeholder(provider, "path", at - host);
  });
  const parameters = splitOutsideVariables(query ?? "", "&").map((parameter, at) => {
    const [name = "", ...rest] = splitOutsideVariables(parameter, "=");
    const literal = literalOf(rest.join("="));
    // A token may stand alone, and end in the padding of base64.
    if (rest.every((part) => part === "")) return literalOf(name) ? placeholder(provider, "query", at + 1) : parameter;
    return literal === "" || isHarmlessQuery(name, literal)
      ? parameter
      : `${name}=${placeholder(provider, "query", name)}`;
  });
  return withoutPrivateDefaults(path.join("/") + (query ? `?${parameters.join("&")}` : ""));
}

export function publicEntry(provider: string, entry: unknown): unknown {
  if (!isObject(entry)) return entry;
  const shown = structuredClone(entry);
  if (typeof shown.baseUrl === "string") shown.baseUrl = publicUrl(provider, shown.baseUrl);
  const headers = object(shown.headers);
  for (const [name, template] of Object.entries(headers))
    headers[name] = publicHeader(provider, name, String(template));
  maskFields(object(shown.body), provider, entry);
  return shown;
}

/** A request's JSON text. It may have gone to any provider in `setup`. */
export function publicRequest(text: string, setup: Setup): string {
  const body = parseJson(text);
  if (!isObject(body)) return text;
  const placed = Object.entries(setup).flatMap(([provider, entry]) => maskFields(body, provider, entry));
  if (typeof body.model === "string") {
    body.model = withAccountPlaceholder(body.model);
    placed.push(...placeholdersIn(body.model));
  }
  // A request repeats what the endpoint said, which must not be able to name a variable for curl.sh to fill in.
  return (placed.length > 0 ? writeJson(body) : text).replace(placeholders, (found) =>
    placed.includes(found) ? found : `\\u0024${found.slice(1)}`,
  );
}

/** Changes `body` wherever it has a private field of the entry's, and returns the placeholders. */
function maskFields(body: JsonObject, provider: string, entry: unknown): string[] {
  const configured = isObject(entry) ? entry.body : undefined;
  const masked = privateFields(configured).flatMap(({ path, value }) => {
    const name = placeholder(provider, "body", ...path);
    return replaceAt(body, { path, value }, name) ? [name] : [];
  });
  return [...masked, ...placeholdersIn(writeJson(configured ?? {}))];
}

function replaceAt(body: JsonObject, { path, value }: Field, replacement: string): boolean {
  const member = (parent: Json, step: string | number) => (parent as JsonObject | undefined)?.[step];
  const [parent, last] = [path.slice(0, -1).reduce(member, body), path.at(-1) ?? ""];
  if (String(member(parent, last)) !== String(value)) return false;
  (parent as JsonObject)[last] = replacement;
  return true;
}
