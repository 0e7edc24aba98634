// Finds the requests in whatever was pasted, with the model and the error of each.
import { dialects } from "../../../dialects/index.ts";
import { isObject, type Json, object, string, writeJson } from "../../../json.ts";
import { findError, type ProviderError } from "../errors/read.ts";
import type { LintContext } from "../lint.ts";
import { dialectOfBody, dialectOfList, hasHistoryOf, historyFields } from "../recognise.ts";
import { endOfValue, startOfValue } from "../source/scan.ts";
import { type Address, addressesIn, readAddress } from "./address.ts";
import { harRequests, isHar } from "./har.ts";
import { type Hit, search } from "./search.ts";
import { tidy } from "./tidy.ts";

export interface PastedRequest {
  /** Such as "line 12" or "entry 3". Absent if the text is the body and nothing else. */
  where?: string;
  /** The body. If it was JSON in the text too, it is spelled as it was there. */
  json: string;
  /** It was a bare list, which `json` wraps. */
  isList?: boolean;
  /** The printer left something out that no rule reads. */
  shortened?: boolean;
  context: LintContext;
}

export interface Unreadable {
  where?: string;
  cause: string;
  error?: ProviderError;
}

export interface Paste {
  requests: PastedRequest[];
  /** If there is no request, this says why. */
  unreadable: Unreadable[];
}

export function readPaste(text: string): Paste {
  const whole = parseWhole(text);
  if (isHar(whole)) return readHar(whole);
  const dialect = isObject(whole) ? dialectOfBody(whole) : undefined;
  const asBody = dialect && { requests: [{ json: text, context: { dialect } }], unreadable: [] };
  if (asBody && Array.isArray(object(whole)[dialects[dialect].requests.historyField])) return asBody;
  if (asBody && !search(text).some(({ kind }) => kind === "body")) return asBody;
  const paste = readProse(whole === undefined ? tidy(text) : text);
  if (paste.requests[0] || paste.unreadable[0]) return paste;
  const error = findError(text);
  return { requests: [], unreadable: [{ cause: whatItIs(text, whole, error), error }] };
}

function parseWhole(text: string): Json {
  const start = startOfValue(text);
  if (text[start] !== "{" && text[start] !== "[") return undefined;
  endOfValue(text, start);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function readHar(har: Json): Paste {
  const paste: Paste = { requests: [], unreadable: [] };
  for (const { entry, url, text, error } of harRequests(har)) {
    const address = readAddress(url);
    const body = address && parseWhole(text);
    const where = `entry ${entry}`;
    const hits: Partial<Hit>[] =
      address && isObject(body) && hasHistoryOf(address.dialect, body)
        ? [{ value: body, json: text }]
        : search(text).filter(({ kind }) => kind === "body");
    for (const hit of hits) add(paste, hit, { where, addresses: [], address, error: error() });
  }
  if (!paste.requests[0] && !paste.unreadable[0])
    paste.unreadable.push({ cause: "no entry of this HAR file has the body of a request to a model" });
  return paste;
}

/** How much of the text on each side of a request is searched for its address and model. */
const reach = 20_000;

function readProse(text: string): Paste {
  const paste: Paste = { requests: [], unreadable: [] };
  const hits = search(text);
  let line = 1;
  for (const [index, hit] of hits.entries()) {
    const [previous, next] = [hits[index - 1], hits[index + 1]];
    line += text.slice(previous?.start ?? 0, hit.start).split("\n").length - 1;
    const { record } = hit;
    const before = text.slice(previous?.record.end ?? 0, record.start);
    const near = `${text.slice(record.start, hit.start)}\n${text.slice(hit.end, record.end)}\n${hit.beside}`;
    const after = text.slice(record.end, next?.record.start);
    const around = [near.slice(0, reach), before.slice(-reach), after.slice(0, reach)] as const;
    // An unclosed request has no known end, so what follows may be its own text.
    const isOpen = hit.end === hit.start;
    const error = findError(near) ?? findError(after, isOpen) ?? (previous ? undefined : findError(before));
    const command = /(?:\bcurl|^(?:> )?POST |Invoke-\w+ )(?![\s\S]*(?:\bcurl|^POST ))[\s\S]*/m.exec(around[1])?.[0];
    add(paste, hit, {
      where: `line ${line}`,
      address: command ? addressesIn(command)[0] : undefined,
      addresses: [...addressesIn(around[0]), ...addressesIn(around[1]).reverse(), ...addressesIn(around[2])],
      model: around
        .map((side) => /\bmodel(?:_?id)?\\*["']?\s?[:=]\s?\\*["']?([\w][\w./:@-]*)/i.exec(side)?.[1])
        .find(Boolean),
      error,
    });
  }
  return paste;
}

interface Surroundings {
  where: string;
  /** Where it was certainly sent. */
  address: Address | undefined;
  /** Addresses that the text mentions, the likeliest first. A gateway's log has those of both its sides. */
  addresses: Address[];
  model?: string;
  error: ProviderError | undefined;
}

function add(paste: Paste, { value, json, shortened, cause }: Partial<Hit>, surroundings: Surroundings): void {
  const { where, address, addresses, error } = surroundings;
  const isList = Array.isArray(value);
  const isAddressed = address && (isList || hasHistoryOf(address.dialect, object(value)));
  const dialect = isAddressed ? address.dialect : isList ? dialectOfList(value) : dialectOfBody(object(value));
  if (!value || !dialect) {
    paste.unreadable.push({ where, cause: cause ?? "it is in no dialect that canary knows", error });
    return;
  }
  const field = dialects[dialect].requests.historyField;
  const sent = isAddressed ? address : addresses.find((each) => each.dialect === dialect);
  const model = sent?.model ?? string(object(value).model ?? object(value).modelId) ?? surroundings.model;
  const context = { dialect, model, vendor: sent?.vendor, error, historyOnly: isList };
  const written = json ?? writeJson(value);
  paste.requests.push({ where, json: isList ? `{"${field}":${written}}` : written, isList, shortened, context });
}

function whatItIs(text: string, whole: Json, error: ProviderError | undefined): string {
  const { candidates, choices, output, stop_reason } = object(Array.isArray(whole) ? whole[0] : whole);
  if (text.trim() === "") return "the text is empty";
  if (candidates || choices || output || stop_reason)
    return "it looks like a reply. Capture the request that follows it";
  const file = /(?:-d|--data\S*|--json) ["']?@(?!-)/.test(text);
  if (file) return "the command reads its body from a file. Lint that file";
  if (/[“”‘’](messages|contents|input|role)[“”‘’]/.test(text)) return "its quotation marks are curly";
  if (/\b(Human|AI|Tool)Message\b|\bModel(Request|Response)\(/.test(text))
    return "it holds a framework's own messages. Capture the HTTP body that the framework sends";
  if (error) return "it holds an error, but no request. Give the request too, and the error with --error";
  if (whole === undefined && /^\s*\{/.test(text) && !/\}\s*$/.test(text))
    return "it ends too early. The capture was probably cut short";
  return `it has no list of messages, alone or under ${historyFields.map((field) => `"${field}"`).join(", ")}`;
}
