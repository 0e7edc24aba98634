import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Config, withUpstreamAt } from "../config/config.ts";
import { outdatedExpectations } from "../config/expect.ts";
import { type PlannedTarget, plan, type Selection } from "../engine/plan.ts";
import type { RunOptions } from "../engine/run.ts";
import { standingsOf } from "../gate/baseline.ts";
import { terminalReport } from "../report/terminal.ts";
import { changeText } from "../report/wording.ts";
import { exitCode, type FailOn } from "../results/exit-code.ts";
import type { Run } from "../results/run.ts";
import { standingsIn } from "../results/standing.ts";
import { jsonLines } from "../results/stored.ts";
import { oneLine } from "../text.ts";
import { accessTo } from "../transport/access.ts";
import { executeWithUpstream } from "../upstream/index.ts";
import { UsageError } from "../usage-error.ts";
import { holdToBaseline, readBaseline } from "./baseline.ts";
import { startProgress } from "./progress.ts";
import { prepareOutput, publish, warn } from "./publish.ts";
import { openSource, type SourceOptions } from "./source.ts";
import { tuneForProbing } from "./tuning.ts";

export interface Options extends SourceOptions, Selection {
  timeout?: number;
  concurrency?: number;
  maxRequests?: number;
  simulateUpstream?: string;
  dryRun?: boolean;
  out?: string;
  baseline?: string;
  note?: string;
  json?: boolean;
  verbose?: boolean;
  failOn: FailOn;
}

const interruptedCode = 130;

export async function run(options: Options): Promise<number> {
  tuneForProbing();
  const { config, close, partial } = await openSource(options);
  try {
    return await probe(withLimits(withUpstreamAt(config, options.simulateUpstream), options), options, !partial);
  } finally {
    await close?.();
  }
}

export function withLimits(config: Config, { timeout, concurrency }: Pick<Options, "timeout" | "concurrency">): Config {
  const providers = config.providers.map((provider) => ({
    ...provider,
    timeoutMs: timeout ? timeout * 1000 : provider.timeoutMs,
    concurrency: concurrency ?? provider.concurrency,
  }));
  return { ...config, providers };
}

async function probe(config: Config, options: Options, fromConfig: boolean): Promise<number> {
  const planned = plan(config, options);
  if (options.dryRun) return (await import("./dry-run.ts")).dryRun(config, planned, options);
  // A shard may be dealt nothing, or only providers without a key. The merge still needs its file.
  if (!options.shard) requireSomething(planned);

  const simulated = options.demo ?? false;
  const out = options.out ?? (simulated ? "reports/demo" : "reports");
  const baseline = await readBaseline(options.baseline, out);
  const history = await prepareOutput(out, simulated);
  const [inBaseline, inHistory] = [baseline && standingsOf(baseline), history && standingsIn(history)];
  const standing: RunOptions["standing"] = (each) => inBaseline?.(each) ?? inHistory?.(each);
  const measured = await measure(config, planned, { ...options, standing });
  const result: Run = { ...measured, simulated, fromConfig };

  // The verdicts were paid for, so they are shown before anything that could fail.
  process.stdout.write(options.json ? [...jsonLines(result)].join("") : `${terminalReport(result, options.verbose)}\n`);
  const { changes, gaps, site } = await publish(result, out, process.env);
  const say = options.json ? console.error : console.log;
  // On a first run, the findings above are all the news.
  const news = history && !baseline ? changes : [];
  if (news.length > 0)
    say(`\nChanged since the last run:\n${news.map((change) => `  ${oneLine(changeText(change))}`).join("\n")}`);
  const code = baseline
    ? holdToBaseline(baseline, result, { changes, gaps }, options)
    : exitCode(result.results, { changes, gaps }, options.failOn);
  for (const sentence of [...gaps, ...outdatedExpectations(config.providers, result)]) warn(sentence);
  say(`\nReports: ${resolve(out, "index.md")}\nOpen the site: ${pathToFileURL(resolve(site))}`);
  if (result.interrupted) return interruptedCode;
  return simulated ? 0 : code;
}

async function measure(config: Config, planned: PlannedTarget[], options: Partial<RunOptions>): Promise<Run> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  const { stop, ...progress } = startProgress(planned);
  try {
    return await executeWithUpstream(config, {
      ...options,
      ...progress,
      env: process.env,
      signal: interruption.signal,
    });
  } finally {
    stop();
  }
}

function requireSomething(planned: PlannedTarget[]): void {
  const providers = [...new Set(planned.map(({ provider }) => provider))];
  const missing = providers.flatMap((provider) => {
    const access = accessTo(provider, process.env);
    return "missing" in access ? [oneLine(`${provider.name}: set ${access.missing}`)] : [];
  });
  if (missing.length < providers.length) return;
  const lines = missing.length > 0 ? missing : ["the config has no provider"];
  throw new UsageError(
    `There is nothing to probe.\n  ${lines.join("\n  ")}\nOr try it without a key: canary probe --demo`,
  );
}
