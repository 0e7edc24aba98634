import { type Config, withUpstreamAt } from "../config/config.ts";
import { outdatedExpectations } from "../config/expect.ts";
import type { Selection } from "../engine/plan.ts";
import type { RunOptions } from "../engine/run.ts";
import { standingsOf } from "../gate/baseline.ts";
import { standingsIn } from "../results/standing.ts";
import type { Run } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { accessTo } from "../transport/access.ts";
import { executeWithUpstream } from "../upstream/index.ts";
import { UsageError } from "../usage-error.ts";
import { readBaseline } from "./baseline.ts";
import { type ConcludeOptions, conclude } from "./conclude.ts";
import { startProgress } from "./progress.ts";
import { prepareOutput } from "./publish.ts";
import { openSource, type SourceOptions } from "./source.ts";
import { confirmCost, findTargets, type Targets } from "./targets.ts";
import { thrownText, warn } from "./warn.ts";

export interface Options extends SourceOptions, Selection, ConcludeOptions {
  hosts?: string[];
  yes?: boolean;
  concurrency?: number;
  maxRequests?: number;
  simulateUpstream?: string;
  dryRun?: boolean;
  out?: string;
  baseline?: string;
  note?: string;
}

export async function run(url: string | undefined, flags: Options): Promise<number> {
  const options = url === undefined ? flags : withUrl(url, flags);
  // Before the targets are found, which may already ask an endpoint for its models.
  const baseline = options.dryRun ? undefined : await readBaseline(options.baseline, outOf(options));

  const { config, close, partial } = await openSource(options);
  try {
    const targets = await findTargets(withLimits(withUpstreamAt(config, options.simulateUpstream), options), options);
    return await probe(targets, options, !partial && !options.hosts, baseline);
  } finally {
    await close?.();
  }
}

const outOf = ({ out, demo }: Options): string => out ?? (demo ? "reports/demo" : "reports");

function withUrl(url: string, flags: Options): Options {
  if (flags.baseUrl !== undefined || flags.config !== undefined || flags.demo)
    throw new UsageError("A URL cannot go with --base-url, --config or --demo.");
  if (/^[^:]*\.ya?ml$/i.test(url) || !/[.:$]|^localhost/i.test(url))
    throw new UsageError("The argument must be a URL. A file goes after --config, and a preset after --provider.");
  return { ...flags, baseUrl: url };
}

export function withLimits(config: Config, { timeout, concurrency }: Pick<Options, "timeout" | "concurrency">): Config {
  const providers = config.providers.map((provider) => ({
    ...provider,
    timeoutMs: timeout ? timeout * 1000 : provider.timeoutMs,
    concurrency: concurrency ?? provider.concurrency,
  }));
  return { ...config, providers };
}

async function probe(
  targets: Targets,
  options: Options,
  fromConfig: boolean,
  baseline: Run | undefined,
): Promise<number> {
  if (options.dryRun) return (await import("./dry-run.ts")).dryRun(targets, options);
  // A shard may be dealt nothing, or only providers without a key. The merge still needs its file.
  if (!options.shard) requireSomething(targets);
  await confirmCost(targets, options);

  const simulated = options.demo ?? false;
  const out = outOf(options);
  const history = await prepareOutput(out, simulated);
  const peer = targets.config.simulateUpstream === undefined ? undefined : "upstream";
  const [inBaseline, inHistory] = [baseline && standingsOf(baseline), history && standingsIn(history, peer)];
  const standing: RunOptions["standing"] = (each) => inBaseline?.(each) ?? inHistory?.(each);
  const measured = await measure(targets, { ...options, standing });
  const result: Run = { ...measured, simulated, fromConfig };
  const warnings = outdatedExpectations(targets.config.providers, result);
  return conclude(result, { out, history, baseline, warnings }, options);
}

async function measure({ config, planned, env }: Targets, options: Partial<RunOptions>): Promise<Run> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  // A custom probe that throws from a timer may never end. The verdicts reached by then were paid for.
  const crashed = (thrown: unknown) => {
    warn(`the run was interrupted by an error that no probe caught: ${thrownText(thrown)}`);
    interrupt();
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt).on("uncaughtException", crashed);
  const { stop, ...progress } = startProgress(planned);
  try {
    return await executeWithUpstream(config, {
      ...options,
      ...progress,
      env,
      signal: interruption.signal,
    });
  } finally {
    stop();
    process.off("uncaughtException", crashed);
  }
}

function requireSomething({ planned, env }: Targets): void {
  const providers = [...new Set(planned.map(({ provider }) => provider))];
  const missing = providers.flatMap((provider) => {
    const access = accessTo(provider, env);
    return "missing" in access ? [oneLine(`${provider.name}: set ${access.missing}`)] : [];
  });
  if (missing.length < providers.length) return;
  const lines = missing.length > 0 ? [...new Set(missing)] : ["the config has no provider"];
  throw new UsageError(
    `There is nothing to probe.\n  ${lines.join("\n  ")}\nOr try it without a key: canary probe --demo`,
  );
}
