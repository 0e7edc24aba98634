import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { builtInProbes } from "../../probes/index.ts";
import { type Config, configOf } from "../config/config.ts";
import { splitList } from "../engine/plan.ts";
import { maskKeys } from "../secrets/key-like.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";

export interface SourceOptions {
  config?: string;
  demo?: boolean;
  baseUrl?: string;
  dialect?: string;
  apiKeyEnv?: string[];
  provider?: string[];
  model?: string[];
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
function warnOfDropped(reason: unknown): void {
  const cause = oneLine(maskKeys(reason instanceof Error ? reason.message : inspect(reason)));
  console.error(`canary: warning: a probe did not await a promise, which failed: ${cause}`);
}

export async function readConfig(file: string): Promise<Config> {
  process.off("unhandledRejection", warnOfDropped).on("unhandledRejection", warnOfDropped);
  const { loadConfig } = await import("../config/file.ts");
  return loadConfig(file, builtInProbes);
}

export async function openSource(options: SourceOptions): Promise<Source> {
  if (options.baseUrl !== undefined) return { config: oneEndpoint(options.baseUrl, options), partial: true };
  const file = options.config ?? localConfig();
  const presets = options.provider?.flatMap(splitList) ?? [];
  if (!file && !options.demo && options.model && presets.length > 0) {
    const entries = presets.map((preset) => [preset, entryOf(options)]);
    return { config: configOf(Object.fromEntries(entries), builtInProbes, "the command line"), partial: true };
  }
  if (options.dialect || options.apiKeyEnv) throw new UsageError("--dialect and --api-key-env go with --base-url.");
  if (options.demo) return (await import("./demo.ts")).startDemo();

  if (!file) console.error("There is no providers.yaml here, so canary uses the one that it ships with.");
  return { config: await readConfig(file ?? fileURLToPath(new URL("../providers.yaml", import.meta.url))) };
}

function entryOf({ baseUrl, dialect, apiKeyEnv, model }: SourceOptions) {
  return { baseUrl, dialect, apiKeyEnv: apiKeyEnv?.flatMap(splitList), models: model?.flatMap(splitList) };
}

function oneEndpoint(baseUrl: string, options: SourceOptions): Config {
  if (!options.model) throw new UsageError("--base-url needs --model.");
  const name = options.provider?.[0] ?? (URL.canParse(baseUrl) ? new URL(baseUrl).host : "");
  return configOf({ [name || "endpoint"]: entryOf(options) }, builtInProbes, "the command line");
}
