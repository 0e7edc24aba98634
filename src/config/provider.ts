import type * as z from "zod";
import type { AdaptationId } from "../dialects/adaptations.ts";
import type { DialectId } from "../dialects/index.ts";
import { dialects } from "../dialects/index.ts";
import type { Omissions } from "../experiment/omissions.ts";
import type { CommonOutcome } from "../experiment/outcomes.ts";
import type { JsonObject } from "../json.ts";
import { didYouMean } from "../suggest.ts";
import { bareVariableIn } from "../variables.ts";
import { readBaseUrl, sameHost } from "./base-url.ts";
import type { authSchemes } from "./entry.ts";
import type { Host } from "./host.ts";
import { Mistake } from "./mistake.ts";
import { type Preset, presetNames, presets } from "./presets.ts";
import type { providerSchema } from "./schema.ts";

export type Entry = z.output<typeof providerSchema>;

/** An entry with its preset and the defaults filled in. `${NAME}` is not yet expanded, so it holds no key. */
export interface Provider {
  name: string;
  entry: Entry;
  dialect: DialectId;
  baseUrl: string;
  auth: (typeof authSchemes)[number];
  apiKeyEnv: string[];
  /** What to do when the key's variable is not set. */
  withoutKey: "skip" | "send-none" | "sigv4";
  headers: Record<string, string>;
  body: JsonObject;
  adaptations: AdaptationId[];
  wantsCallOrder: boolean;
  omissions: Omissions;
  insistOnOptions: JsonObject;
  models: string[];
  failoverTo: string[];
  expect: NonNullable<Entry["expect"]>;
  concurrency: number;
  requestsPerMinute: number | undefined;
  timeoutMs: number;
  /** It was given as a URL on the command line, and is in no config. */
  fromUrl?: true;
  /** Behind a router: the one host that its requests go to. */
  host?: Host;
  /** It stands in for the targets of a pattern or sweep that gave none. Nothing is sent to it. */
  unlisted?: Unlisted;
}

/** Why a pattern or sweep gave no targets. */
export interface Unlisted {
  outcome: CommonOutcome;
  summary: string;
  /** The list came, and had no such name. */
  isMistake?: true;
}

const historyFields = Object.values(dialects).map(({ requests }) => requests.historyField);
const experimentFields = ["model", ...historyFields, "tools", "stream"];

export function resolveProvider(name: string, entry: Entry): Provider {
  const presetName = entry.preset ?? presetNames.find((known) => known === name);
  const preset: Preset | undefined = presetName && presets[presetName];
  const typed = entry.baseUrl === undefined ? undefined : readBaseUrl(entry.baseUrl);
  if (entry.dialect && typed?.dialect && entry.dialect !== typed.dialect) {
    throw new Mistake(["baseUrl"], `ends in the path of ${typed.dialect}, but the dialect is ${entry.dialect}.`);
  }

  const presetUrls = Object.entries(preset?.baseUrls ?? {}) as [DialectId, string][];
  const presetDialect = (presetUrls.find(([, url]) => url === typed?.baseUrl) ?? presetUrls[0])?.[0];
  const dialect = entry.dialect ?? typed?.dialect ?? presetDialect ?? "openai-chat";
  const baseUrl = typed?.baseUrl ?? preset?.baseUrls[dialect];
  if (!baseUrl && preset) {
    const spoken = presetUrls.map(([id]) => id).join(" and ");
    throw new Mistake(["dialect"], `needs a baseUrl, since the preset knows only ${spoken}.`);
  }
  if (!baseUrl) throw new Mistake([], `has no baseUrl and is not a preset. ${didYouMean(name, presetNames)}`);

  const { headers = {}, body = {} } = entry;
  const reserved = experimentFields.find((field) => field in body);
  if (reserved) throw new Mistake(["body", reserved], "is written by canary and cannot be set.");
  const badHeader = Object.keys(headers).find((header) => !/^[\w!#$%&'*+.^`|~-]+$/.test(header));
  if (badHeader !== undefined) throw new Mistake(["headers", badHeader], "is not a valid header name.");

  const templates = Object.entries(headers).map(([header, text]) => ({ path: ["headers", header], text }));
  for (const { path, text } of [{ path: ["baseUrl"], text: baseUrl }, ...templates]) {
    const variable = bareVariableIn(text);
    if (variable)
      throw new Mistake(path, `would be sent as it is. To read the variable, write \${${variable}}, in quotes.`);
  }

  // A preset's key goes to the preset's host alone.
  const home = !entry.apiKeyEnv && presetUrls.some(([, url]) => sameHost(url, baseUrl)) ? preset : undefined;
  // What is known of a vendor holds under its name, wherever that points, and at its host, under any name.
  const vendor = { ...presetAt(baseUrl), ...preset };
  return {
    name,
    entry,
    dialect,
    baseUrl,
    auth: entry.auth ?? preset?.auth ?? dialects[dialect].auth,
    apiKeyEnv: entry.apiKeyEnv ?? (home ? [home.apiKeyEnv] : []),
    withoutKey: home?.keyOptional ? "send-none" : home?.sigv4 ? "sigv4" : "skip",
    headers,
    body,
    adaptations: [
      ...(preset?.adaptations ?? []).filter((id) => dialect === "openai-chat" && !overridden(id, body)),
      ...("max_completion_tokens" in body ? (["max-completion-tokens"] as const) : []),
    ],
    wantsCallOrder: vendor.wantsCallOrder ?? false,
    omissions: vendor.omissions ?? {},
    insistOnOptions: vendor.insistOnOptions ?? {},
    models: entry.models,
    failoverTo: entry.failoverTo ?? [],
    expect: entry.expect ?? {},
    concurrency: entry.concurrency ?? 8,
    requestsPerMinute: entry.requestsPerMinute,
    timeoutMs: (entry.timeout ?? 120) * 1000,
  };
}

function presetAt(baseUrl: string): Preset | undefined {
  return Object.values(presets).find(({ baseUrls, otherUrls = [] }) =>
    [...Object.values(baseUrls), ...otherUrls].some((url) => sameHost(url, baseUrl)),
  );
}

const overridden = (id: AdaptationId, body: JsonObject) => id === "no-temperature" && "temperature" in body;
