import type { Config } from "../config/config.ts";
import { execute, type RunOptions } from "../engine/run.ts";
import type { Run } from "../schema/run.ts";

/** Runs the probes, and serves the gateways' upstream meanwhile if the config asks for that. */
export async function executeWithUpstream(config: Config, options: RunOptions): Promise<Run> {
  if (config.simulateUpstream === undefined) return execute(config, options);
  // Only such a run loads the simulator.
  const { startUpstream } = await import("./start.ts");
  const upstream = await startUpstream(config.simulateUpstream);
  return execute(config, options, upstream).finally(upstream.close);
}
