import { execute } from "../engine/run.ts";
import { wrap } from "../report/terminal.ts";
import { type Finding, findingsAt } from "../results/reproduction.ts";
import type { Result } from "../results/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { withLimits } from "./probe.ts";
import { configFor } from "./replay-setup.ts";
import { openSource } from "./source.ts";

interface Options {
  config?: string;
  baseUrl?: string;
  apiKeyEnv?: string[];
  timeout?: number;
  json?: boolean;
}

/** Exits with 1 if a finding still holds, 3 if one could not be decided, and 0 if all are gone. */
export async function run(path: string, options: Options): Promise<number> {
  const findings = await findingsAt(path);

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
