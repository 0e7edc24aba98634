import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { builtInProbes } from "../../probes/index.ts";
import type { Config } from "../config/config.ts";
import { withDotEnv } from "../config/dot-env.ts";
import { presets } from "../config/presets.ts";
import type { Provider } from "../config/provider.ts";
import { splitList } from "../engine/plan.ts";
import { isPattern, matcher } from "../pattern.ts";
import { publicModel } from "../secrets/accounts.ts";
import { UsageError } from "../usage-error.ts";
import { endpointAt, type TypedProvider, typedProvider, withOnlyModel } from "./typed-provider.ts";
import { thrownText, warn } from "./warn.ts";

export interface SourceOptions extends TypedProvider {
  config?: string;
  demo?: boolean;
}

/** Where the providers come from: the demo, the command line, or a file. */
export interface Source {
  config: Config;
  /** It names a few targets, so it says nothing of the others in history. */
  partial?: true;
  close?(): Promise<unknown>;
}

export const localConfig = (): string | undefined => ["providers.yaml", "providers.yml"].find(existsSync);

/** A config's probes are the user's code. A promise that one of them drops must not cost the whole run. */
const warnOfDropped = (reason: unknown) => warn(`a probe did not await a promise, which failed: ${thrownText(reason)}`);

export async function readConfig(file: string): Promise<Config> {
  process.off("unhandledRejection", warnOfDropped).on("unhandledRejection", warnOfDropped);
  const { loadConfig } = await import("../config/file.ts");
  return loadConfig(file, builtInProbes);
}

export async function openSource(options: SourceOptions): Promise<Source> {
  if (options.baseUrl !== undefined) return { config: await endpointAt(options.baseUrl, options), partial: true };
  const file = options.config ?? localConfig();
  const names = options.provider?.flatMap(splitList) ?? [];
  const refuseEndpointOptions = () => {
    if (options.dialect || options.apiKeyEnv)
      throw new UsageError("--dialect and --api-key-env go with a URL, --base-url or a preset that is in no config.");
  };
  if (options.demo) {
    refuseEndpointOptions();
    return (await import("./demo.ts")).startDemo();
  }
  if (!file && options.model && names.length > 0) {
    const providers = [...new Set(names)].map((name) => typedProvider(name, options));
    return { config: { providers, probes: builtInProbes }, partial: true };
  }

  const config = await readConfig(file ?? fileURLToPath(new URL("../providers.yaml", import.meta.url)));
  const added = await beyondConfig(config, [...new Set(names)], options);
  const others = config.providers.filter(({ name }) => !added.some((each) => each.name === name));
  if (added.length > 0 && !others.some(({ name }) => names.includes(name))) {
    const { probes, dotEnv, simulateUpstream } = config;
    const isConfigured = others.length < config.providers.length;
    const upstream = isConfigured ? simulateUpstream : undefined;
    return { config: { providers: added, probes, dotEnv, simulateUpstream: upstream }, partial: true };
  }
  refuseEndpointOptions();
  if (!file) console.error("There is no providers.yaml here, so canary uses the one that it ships with.");
  return added.length > 0 ? { config: { ...config, providers: [...others, ...added] }, partial: true } : { config };
}

/** The providers that --provider asks for and the config cannot give: a preset that it lacks, or one with other models. */
function beyondConfig(config: Config, names: string[], options: SourceOptions): Promise<Provider[]> {
  const configured = config.providers.filter(({ name }) => names.includes(name));
  const asked = options.model?.flatMap((list) => [list, ...splitList(list)]) ?? [];
  const mayBeConfigured = (typed: string) =>
    configured
      .flatMap(({ models }) => [...models, ...models.map(publicModel)])
      .some((model) => matcher(typed)(model) || matcher(model)(typed) || [typed, model].every(isPattern));
  const asksForOthers = asked.length > 0 && !asked.some(mayBeConfigured);

  const add = async (name: string): Promise<Provider[]> => {
    const isPreset = Object.hasOwn(presets, name);
    const entry = configured.find((each) => each.name === name)?.entry;
    if (entry ? !asksForOthers || !(isPreset || asked.some(isPattern)) : !isPreset) return [];
    const provider = typedProvider(name, options, entry);
    if (options.model) return [provider];
    return [await withOnlyModel(provider, withDotEnv({ ...config, providers: [provider] }, process.env))];
  };
  return Promise.all(names.map(add)).then((lists) => lists.flat());
}
