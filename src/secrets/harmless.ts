// Which parts of a config may be published. A header, a query value or a variable is private unless it is known here.

import { isObject } from "../json.ts";
import { isLoopback } from "../url.ts";
import { accountForms } from "./accounts.ts";
import { isHarmlessParameter, isPlainName, isTokenLike, maskKeys, namesCredential } from "./key-like.ts";

/** A config holds few ids and no signatures, so a shorter token is recognised there than in a reply. */
export const mayHoldKey = (text: string): boolean => isTokenLike(text, 8) || maskKeys(text) !== text;

export const namesSecret = (name: string): boolean =>
  namesCredential(name) ||
  /account|organi[sz]ation|project|session|signature|tenant|email|tokens$|^user$|(user|org|team|workspace)[_-]?id/i.test(
    name,
  );

const harmlessHeaders =
  /^(accept|content-type|user-agent|(anthropic|openai)-beta|(anthropic|(x-)?api)-version|x-portkey-provider|x-title|http-referer)$/i;

export function isHarmlessHeader(name: string, value: string): boolean {
  if (/^(true|false|)$/.test(value)) return true;
  if (isUrl(value)) return (harmlessHeaders.test(name) || isLoopback(value)) && isHarmlessUrl(value);
  return harmlessHeaders.test(name) && !mayHoldKey(value);
}

export const isHarmlessQuery = (name: string, value: string): boolean =>
  isHarmlessParameter(name) && !mayHoldKey(value);

const usualSegments = /^(|v\d[a-z\d]{0,7}|api|openai|anthropic|google|inference|chat|completions|responses|messages)$/;
export const isUsualSegment = (segment: string): boolean => usualSegments.test(segment);

/** `before` is the segment that precedes it, as in `projects/acme` or `token/abc`. */
export function isHarmlessSegment(segment: string, before = ""): boolean {
  if (isUsualSegment(segment)) return true;
  if (before === "deployments") return !mayHoldKey(segment);
  return isPlainName(segment) && !namesSecret(before) && !(/[-_.]/.test(segment) && namesCredential(segment));
}

export const isUrl = (text: string): boolean => /^[a-z][a-z\d+]*:\/\/\S+$/i.test(text) && URL.canParse(text);

export function isHarmlessUrl(text: string): boolean {
  const { username, password, hash, pathname, searchParams } = new URL(text);
  return (
    !(username || password || hash) &&
    pathname.split("/").every((segment, at, all) => isHarmlessSegment(segment, all[at - 1])) &&
    [...searchParams].every(([name, value]) => isHarmlessQuery(name, value))
  );
}

const isLoopbackHost = (text: string) => /^(localhost|127(\.\d+){3})(:\d+)?$/.test(text);

export const isHarmlessVariable = (name: string, value: string): boolean =>
  isLoopbackHost(value) || (/(^|_)(REGION|LOCATION|PORT|VERSION)$/.test(name) && !mayHoldKey(value));

/** Whether the default in `${NAME:-default}` may be shown. */
export function isHarmlessDefault(variable: string, value: string): boolean {
  if (value === "") return true;
  if (isUrl(value)) return isHarmlessUrl(value);
  const isHost = /(^|_)HOST$/.test(variable) && /^[\w.:-]+$/.test(value) && !mayHoldKey(value);
  return isHost || isHarmlessVariable(variable, value);
}

export interface Field {
  path: (string | number)[];
  value: string | number;
}

/** The credential-like values in a config's `body`. The rest of it says what was tested, so it is published. */
export function privateFields(value: unknown, path: Field["path"] = []): Field[] {
  if (Array.isArray(value)) return value.flatMap((item, at) => privateFields(item, [...path, at]));
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => privateFields(item, [...path, name]));
  if (typeof value !== "string" && typeof value !== "number") return [];
  return isPrivateField(
    path.filter((step) => typeof step === "string"),
    value,
  )
    ? [{ path, value }]
    : [];
}

function isPrivateField(names: string[], value: string | number): boolean {
  const name = names.at(-1) ?? "";
  // Such as a numeric account id, but not a token budget.
  if (typeof value === "number")
    return value >= 100_000 && names.some(namesSecret) && !/tokens$|budget|_ids$/i.test(name);
  if (value === "") return false;
  if (names.slice(0, -1).some((outer) => /headers$/i.test(outer))) return !isHarmlessHeader(name, value);
  if (names.some(namesSecret) || names.slice(0, -1).some((outer) => /query$/i.test(outer))) return true;
  if (isUrl(value)) return !isHarmlessUrl(value);
  return mayHoldKey(value) || accountForms.some((form) => value.search(form) >= 0);
}
