import { builtInProbes } from "../probes/index.ts";
import { type Config, parseConfig, resolveConfig } from "./config/config.ts";
import { loadConfig } from "./config/file.ts";
import type { ProviderEntry } from "./config/schema.ts";
import { checkProbes, type Probe } from "./engine/probe.ts";
import { execute, type RunOptions } from "./engine/run.ts";
import type { Run } from "./results/run.ts";

export * from "./kit.ts";
export type { Result, Run, Status } from "./results/run.ts";
export { UsageError } from "./usage-error.ts";
export { builtInProbes, type ProviderEntry };

export type RunProbesOptions = Partial<RunOptions> & {
  /** The probes to choose from. Default: the built-in ones. */
  probes?: Probe[];
} & (
    | { /** The entries of a providers.yaml. */ providers: Record<string, ProviderEntry> }
    | { /** The path of a providers.yaml. */ config: string }
  );

/** Probes and returns what `latest.json` would hold. Prints nothing and writes nothing. */
export async function runProbes(options: RunProbesOptions): Promise<Run> {
  return execute(await configFor(options), { ...options, env: options.env ?? process.env });
}

async function configFor({ probes = builtInProbes, ...source }: RunProbesOptions): Promise<Config> {
  if ("config" in source) return loadConfig(source.config, probes);
  checkProbes(probes);
  const locate = () => "runProbes";
  return resolveConfig(parseConfig({ providers: source.providers }, locate), probes, locate);
}
