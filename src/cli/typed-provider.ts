// Providers that the command line describes: a URL, or a preset's name.

import { builtInProbes } from "../../probes/index.ts";
import { withScheme } from "../config/base-url.ts";
import { type Config, configOf } from "../config/config.ts";
import type { Entry, Provider } from "../config/provider.ts";
import { discover } from "../discovery/index.ts";
import { splitList } from "../engine/plan.ts";
import { publicModel } from "../secrets/accounts.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";

export interface TypedProvider {
  baseUrl?: string;
  dialect?: string;
  apiKeyEnv?: string[];
  provider?: string[];
  model?: string[];
  timeout?: number;
}

const modelsShown = 100;

/** `entry` is what a config says of it, if one does. With no --model, it has the endpoint's only model. */
export function typedProvider(name: string, options: TypedProvider, entry?: Entry): Provider {
  const { baseUrl, dialect, apiKeyEnv, model, timeout } = options;
  const models = model?.flatMap(splitList) ?? "*";
  const typed = { baseUrl, dialect, apiKeyEnv: apiKeyEnv?.flatMap(splitList), timeout, models };
  const given = Object.entries(typed).filter(([, value]) => value !== undefined);
  // These two speak of the config's own models and providers.
  const merged = { ...entry, expect: undefined, failoverTo: undefined, ...Object.fromEntries(given) };
  return configOf({ [name]: merged }, builtInProbes, "the command line").providers[0] as Provider;
}

export async function endpointAt(url: string, options: TypedProvider): Promise<Config> {
  const baseUrl = withScheme(url.trim());
  const name = options.provider?.[0] ?? (URL.canParse(baseUrl) ? new URL(baseUrl).host : "");
  const provider: Provider = { ...typedProvider(name || "endpoint", { ...options, baseUrl }), fromUrl: true };
  return { providers: [options.model ? provider : await withOnlyModel(provider, process.env)], probes: builtInProbes };
}

export async function withOnlyModel(provider: Provider, env: NodeJS.ProcessEnv): Promise<Provider> {
  const [found = provider] = (await discover({ providers: [provider], probes: [] }, { env })).providers;
  const { name, models, unlisted, entry } = found;
  if (unlisted) {
    const cause = unlisted.isMistake ? "The endpoint lists no model." : unlisted.summary;
    throw new UsageError(oneLine(`${name}: ${cause} You can name a model with --model.`));
  }
  if (models.length === 1) return { ...found, entry: { ...entry, models } };
  const shown = models.slice(0, modelsShown).map((model) => oneLine(publicModel(model)));
  const rest = models.length > modelsShown ? [`and ${models.length - modelsShown} more`] : [];
  const heading = `${name} has ${models.length} models. Choose with --model, which also takes a pattern such as '*gemma*':`;
  throw new UsageError([oneLine(heading), ...shown, ...rest].join("\n  "));
}
