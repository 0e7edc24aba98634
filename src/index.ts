import { builtInProbes } from "../probes/index.ts";
import { configOf, withUpstreamAt } from "./config/config.ts";
import { withDotEnv } from "./config/dot-env.ts";
import type { ProviderEntry } from "./config/entry.ts";
import { loadConfig } from "./config/file.ts";
import { discover } from "./discovery/index.ts";
import type { RunOptions } from "./engine/run.ts";
import type { Probe } from "./experiment/probe.ts";
import type { Run } from "./schema/run.ts";
import { executeWithUpstream } from "./upstream/index.ts";

export { defects } from "./defects/index.ts";
export { commonOutcomes } from "./experiment/outcomes.ts";
export * from "./kit.ts";
export type { Result, Run, Status } from "./schema/run.ts";
export { UsageError } from "./usage-error.ts";
export { builtInProbes, type ProviderEntry };

interface Entries {
  /** What a providers.yaml has under `providers`. */
  providers: Record<string, ProviderEntry>;
}

interface File {
  /** The path of a providers.yaml. */
  config: string;
}

export type RunProbesOptions = (Entries | File) &
  Partial<RunOptions> & {
    /** The probes to choose from. Default: the built-in ones. */
    probes?: Probe[];
    /** `[HOST:]PORT`, where to serve the gateways' upstream during the run. */
    simulateUpstream?: string | number;
    /** Called with a sentence for each host or model that is left out of a sweep. */
    onSkip?(sentence: string): void;
  };

/** Probes, and returns what `latest.json` would hold. Prints nothing and writes nothing. */
export async function runProbes({ probes = builtInProbes, ...options }: RunProbesOptions): Promise<Run> {
  const config =
    "config" in options ? await loadConfig(options.config, probes) : configOf(options.providers, probes, "runProbes");
  const settings = { ...options, env: withDotEnv(config, options.env ?? process.env) };
  return executeWithUpstream(await discover(withUpstreamAt(config, options.simulateUpstream), settings), settings);
}
