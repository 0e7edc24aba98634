import { once } from "node:events";
import { startSimulator } from "../simulator/index.ts";
import { logTo } from "../simulator/log.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";

interface Options {
  host: string;
  port: string;
  seed: string;
  latency: string;
  fault?: string[];
  allowTool?: string[];
  profile?: string;
  log?: string;
}

function wholeNumber(flag: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new UsageError(`${flag} takes a whole number from 0 to ${most}, not "${oneLine(text)}".`);
}

const names = (lists: string[] = []) => lists.flatMap((list) => list.split(",").map(oneLine)).filter(Boolean);

export async function run(options: Options): Promise<number> {
  const faults = names(options.fault);
  const simulator = await startSimulator({
    host: options.host,
    port: wholeNumber("--port", options.port, 65_535),
    seed: wholeNumber("--seed", options.seed, Number.MAX_SAFE_INTEGER),
    latencyMs: wholeNumber("--latency", options.latency, 3_600_000),
    faults,
    profile: options.profile,
    observe: options.log === undefined ? undefined : logTo(options.log),
    allowedTools: names(options.allowTool),
  });
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  console.log(`Simulated provider listening on ${simulator.url}`);
  console.log(`Faults: ${faults.join(", ") || "none"}. Press Ctrl-C to stop.`);
  await stopped;
  await simulator.close();
  return 0;
}
