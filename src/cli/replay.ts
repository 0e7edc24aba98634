import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { builtInProbes } from "../../probes/index.ts";
import { type Config, configOf } from "../config/config.ts";
import { splitList } from "../engine/plan.ts";
import { execute } from "../engine/run.ts";
import { parseJson } from "../json.ts";
import { wrap } from "../report/terminal.ts";
import type { Result } from "../results/run.ts";
import { oneLine } from "../text.ts";
import { isLoopback } from "../transport/proxy.ts";
import { publicModel, redacted } from "../transport/scrub.ts";
import { UsageError } from "../usage-error.ts";
import { withLimits } from "./probe.ts";
import { localConfig, openSource, readConfig } from "./source.ts";

interface Options {
  config?: string;
  baseUrl?: string;
  apiKeyEnv?: string[];
  timeout?: number;
  json?: boolean;
}

const stored = z.object({
  provider: z.string(),
  model: z.string(),
  probe: z.string(),
  variant: z.string().optional(),
  streamed: z.boolean().optional(),
  status: z.string(),
  outcome: z.string(),
  evidence: z.object({ setup: z.record(z.string(), z.record(z.string(), z.unknown())) }).optional(),
});
const reproFile = z.object({ simulated: z.boolean(), result: stored.optional(), results: z.array(stored).optional() });
type Finding = z.output<typeof stored> & { simulated: boolean };

/** Exits with 1 if a finding still holds, 3 if one could not be decided, and 0 if all are gone. */
export async function run(path: string, options: Options): Promise<number> {
  const findings = (await Promise.all(filesAt(path).map(readFindings))).flat();
  if (findings.length === 0) throw new UsageError(oneLine(`${path} holds no finding to replay.`));

  const replays = [];
  for (const finding of findings) {
    const result = await replay(finding, options);
    const holds = stillHolds(finding, result);
    replays.push({ ...result, was: { status: finding.status, outcome: finding.outcome }, holds });
    if (options.json) continue;
    const answer = holds === null ? "Could not be decided" : holds ? "Still holds" : "No longer holds";
    const what = `${result.provider} ${result.model}, ${result.probe}${result.variant ? `:${result.variant}` : ""}`;
    const now = `was ${finding.status} ${finding.outcome}, now ${result.status} ${result.outcome}`;
    console.log(wrap(`${answer}${finding.simulated ? " (simulated)" : ""}: ${what} ${now}.`, ""));
    console.log(wrap(result.summary, "  "));
  }
  if (options.json)
    console.log(JSON.stringify({ simulated: findings.some((each) => each.simulated), results: replays }, null, 2));
  if (replays.some(({ holds, status }) => holds || status === "fail")) return 1;
  return replays.some(({ holds }) => holds === null) ? 3 : 0;
}

function stillHolds(finding: Finding, { status, outcome }: Result): boolean | null {
  return ["pass", "fail", "warn"].includes(status) ? outcome === finding.outcome : null;
}

/** People name a reproduction's folder, any file in it, a folder of them, or a finding in either format. */
function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new UsageError(oneLine(`${path} does not exist.`));
  if (found.isDirectory()) {
    const names = readdirSync(path, { recursive: true, encoding: "utf8" });
    return names.filter((name) => basename(name) === "repro.json").map((name) => join(path, name));
  }
  const beside = join(dirname(path), "repro.json");
  return [existsSync(beside) ? beside : path.replace(/\.md$/, ".json")];
}

async function readFindings(file: string): Promise<Finding[]> {
  const text = new TextDecoder().decode(await readFile(file).catch(() => undefined));
  const { data } = reproFile.safeParse(parseJson(text));
  if (!data) throw new UsageError(oneLine(`${file} is not a reproduction or a finding that canary wrote.`));
  const results = data.results ?? (data.result ? [data.result] : []);
  return results.filter(({ evidence }) => evidence).map((result) => ({ ...result, simulated: data.simulated }));
}

async function replay(finding: Finding, options: Options): Promise<Result> {
  const { provider, model, probe, variant, streamed } = finding;
  const demo =
    finding.simulated && !options.baseUrl && provider.startsWith("sim-") ? await openSource({ demo: true }) : undefined;
  try {
    const config = withLimits(demo?.config ?? (await configFor(finding, options)), options);
    const selection = {
      provider: [provider],
      model: [model],
      probe: [`${probe}:${variant ?? "basic"}`],
      stream: streamed,
    };
    const [result] = (await execute(config, { ...selection, env: process.env })).results;
    if (!result) throw new UsageError(oneLine(`${probe} does not apply to ${provider} as it is configured now.`));
    if (result.outcome === "no-key") throw new UsageError(result.summary);
    return result;
  } finally {
    await demo?.close?.();
  }
}

async function configFor({ provider: name, model, evidence }: Finding, options: Options): Promise<Config> {
  const { baseUrl, apiKeyEnv } = options;
  const file = options.config ?? localConfig();
  const local = file === undefined ? undefined : await readConfig(file);
  const isListed = local?.providers.some((each) => each.name === name && each.models.map(publicModel).includes(model));
  if (local && isListed && !baseUrl && !apiKeyEnv) return local;

  const { [name]: own = {}, ...partners } = evidence?.setup ?? {};
  // The stored key belongs to the stored address.
  const moved = baseUrl ? { baseUrl, apiKeyEnv: undefined } : {};
  const entry = { ...own, ...moved, ...(apiKeyEnv && { apiKeyEnv: apiKeyEnv.flatMap(splitList) }) };
  if (JSON.stringify(entry).includes(redacted)) {
    throw new UsageError(oneLine(`The stored setup of ${name} had a secret in it. Give --config with that provider.`));
  }
  const config = configOf({ [name]: entry, ...partners }, local?.probes ?? builtInProbes, "the stored setup");

  // A finding may come from anyone, so it cannot choose both a variable to read and a host to send it to.
  for (const { name: other, entry, baseUrl: address } of config.providers) {
    const namesKey = (entry.apiKeyEnv || entry.auth === "sigv4") && !(other === name && apiKeyEnv);
    const readsVariable = namesKey || JSON.stringify([entry.baseUrl, entry.headers]).includes("${");
    if (!readsVariable || (!address.includes("${") && isLoopback(address))) continue;
    throw new UsageError(
      oneLine(
        `This finding would send a variable's value to ${address}. To allow that, give --api-key-env, or --config with ${other}.`,
      ),
    );
  }
  return config;
}
