// The private values that a provider is sent, sorted by how an echo of each can be recognised.

import { isObject, type JsonObject, parseJson } from "../json.ts";
import { isLoopback } from "../url.ts";
import { expand, readVariable, variablesIn } from "../variables.ts";
import {
  isHarmlessHeader,
  isHarmlessQuery,
  isHarmlessSegment,
  isHarmlessVariable,
  isUrl,
  isUsualSegment,
  namesSecret,
  privateFields,
} from "./harmless.ts";
import { isPlainName, isTokenLike, isWord, redacted } from "./key-like.ts";

export interface Secrets {
  /** Keys and token-like pieces. Any long stretch of one is an echo. */
  tokens: string[];
  /** Other values that no reply would hold by chance. */
  phrases: string[];
  /** Values that may be ordinary words, so they are an echo only after the name that they were sent under. */
  labelled: { label: string; value: string }[];
  /** Never altered, whatever they have in common with a secret. */
  models: string[];
}

/** The places in a provider's config that can hold a secret. */
interface Settings {
  baseUrl: string;
  headers: Record<string, string>;
  body: JsonObject;
  models: string[];
}

interface KeyedSettings extends Settings {
  name: string;
  auth: string;
  withoutKey: string;
  apiKeyEnv: string[];
}

export const awsKeys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

function keyVariablesOf({ auth, withoutKey, apiKeyEnv }: KeyedSettings): string[] {
  return auth === "sigv4" || withoutKey === "sigv4" ? [...apiKeyEnv, ...awsKeys, "AWS_SESSION_TOKEN"] : apiKeyEnv;
}

/** The environment variables that a provider reads. */
export function variablesOf(provider: KeyedSettings): string[] {
  return [...keyVariablesOf(provider), ...[provider.baseUrl, ...Object.values(provider.headers)].flatMap(variablesIn)];
}

export function secretsOf(provider: KeyedSettings, env: NodeJS.ProcessEnv): Secrets {
  const secrets = secretsIn(provider, env);
  for (const key of keyVariablesOf(provider).flatMap((name) => readVariable(env, name) ?? [])) {
    for (const label of ["key", "token", "bearer"]) add(secrets, label, key);
  }
  return secrets;
}

/** Those in the URL, headers and body. */
export function secretsIn({ baseUrl, headers, body, models }: Settings, env: NodeJS.ProcessEnv): Secrets {
  const secrets: Secrets = { tokens: [], phrases: [], labelled: [], models };
  const fill = (template: string) =>
    expand(template, (name, fallback) => {
      const value = readVariable(env, name) ?? fallback ?? "";
      if (isUrl(value) && value !== fallback) addPrivateAddress(secrets, new URL(value));
      if (isUrl(value)) addUrl(secrets, new URL(value));
      else if (!isHarmlessVariable(name, value)) add(secrets, name, value);
      return value;
    });

  const url = fill(baseUrl);
  if (isUrl(url)) addUrl(secrets, new URL(url));
  for (const [name, template] of Object.entries(headers)) {
    const value = expand(template, (variable, fallback) => readVariable(env, variable) ?? fallback ?? "");
    if (!isHarmlessHeader(name, value)) add(secrets, name, fill(template));
  }
  for (const { path, value } of privateFields(body)) add(secrets, labelOf(path), String(value));
  return secrets;
}

const labelOf = (path: (string | number)[]) => String(path.findLast((step) => typeof step === "string"));

/** A value whole, and its parts, since an endpoint may take it apart before it echoes it. */
function add(secrets: Secrets, label: string, value: string): void {
  if (value === "" || value === redacted) return;
  const [, scheme, credential] = /^(Bearer|Basic|Token) +(.*)/is.exec(value) ?? [];
  if (scheme && credential !== undefined) {
    add(secrets, scheme, credential);
    add(secrets, "key", credential);
    if (/basic/i.test(scheme))
      add(secrets, "password", Buffer.from(credential, "base64").toString().replace(/^.*?:/, ""));
    return;
  }
  secrets.labelled.push({ label, value });
  const json = parseJson(value);
  if (isUrl(value)) {
    addUrl(secrets, new URL(value));
  } else if (isObject(json) || Array.isArray(json)) {
    secrets.phrases.push(value);
    for (const field of privateFields(json)) add(secrets, labelOf(field.path), String(field.value));
  } else if (value.length >= 6 && !isWord(value)) {
    const isKey = namesSecret(label);
    // A stretch of "my-function-calling-key" is no echo of it.
    if (isPlainName(value)) secrets.phrases.push(...(isKey || value.length >= 16 ? [value] : []));
    else if (isKey || isTokenLike(value, 8)) secrets.tokens.push(value);
    else secrets.phrases.push(value);
    for (const part of value.split(/[\s;,&=:"']+/))
      if (part !== value && isTokenLike(part, 8)) secrets.tokens.push(part);
  }
}

function addUrl(secrets: Secrets, { username, password, hash, pathname, search, searchParams }: URL): void {
  add(secrets, "user", username);
  add(secrets, "password", password);
  add(secrets, "#", hash.slice(1));
  const segments = pathname.split("/");
  for (const [at, segment] of segments.entries()) {
    const before = segments[at - 1] ?? "";
    if (!isHarmlessSegment(segment, before)) add(secrets, before || "/", segment);
  }
  for (const [name, value] of searchParams) {
    if (/^=*$/.test(value)) add(secrets, "?", name);
    else if (!isHarmlessQuery(name, value)) add(secrets, name, value);
  }
  // A "+" that was sent as it is comes back as it is, and not as the space that it stands for.
  for (const [, name = "", value = ""] of search.matchAll(/([^?&=]+)=([^&]*\+[^&]*)/g)) add(secrets, name, value);
}

/** The host and path of a URL that was kept out of the config. */
function addPrivateAddress(secrets: Secrets, url: URL): void {
  if (!isLoopback(url)) {
    if (url.hostname.includes(".")) secrets.phrases.push(url.hostname);
    else
      secrets.labelled.push(
        ...["//", "ENOTFOUND", "EAI_AGAIN", "host"].map((label) => ({ label, value: url.hostname })),
      );
  }
  const segments = url.pathname.split("/");
  const path = segments.slice(0, segments.findLastIndex((segment) => !isUsualSegment(segment)) + 1).join("/");
  if (path.length >= 6) secrets.phrases.push(path);
}
