import type { Run, Usage } from "../schema/run.ts";
import { UsageError } from "../usage-error.ts";
import { caseKey, targetKey } from "./history.ts";
import { inOrder, mergeProbes, uniqueBy } from "./order.ts";
import { sameSittingMs } from "./standing.ts";

export interface Merged {
  /** What one unsharded run would have produced. */
  run: Run;
  /** Oldest first, each once. History dates every result by its own shard, so a stale shard overrides nothing. */
  parts: Run[];
  /** One sentence for each shard that is missing, stale or interrupted. */
  gaps: string[];
}

export function mergeShards(shards: Run[]): Merged {
  const byAge = shards.toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  const parts = uniqueBy(byAge, (run) => JSON.stringify(run.shard ? [run.shard, run.startedAt] : run));
  const [first] = parts;
  if (!first) throw new UsageError("There are no shards to merge.");
  if (parts.some((run) => run.simulated !== first.simulated))
    throw new UsageError("Some of these shards are simulated and some are real; they cannot be merged.");
  const counts = new Set(parts.flatMap((run) => run.shard?.count ?? []));
  if (counts.size > 1)
    throw new UsageError(`These shards come from different runs, split ${[...counts].join(" and ")} ways.`);

  const [count = 0] = counts;
  const present = new Set(parts.map((run) => run.shard?.index));
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !present.has(index));
  const total = (field: keyof Usage) => parts.reduce((sum, run) => sum + run.usage[field], 0);
  // Each shard lists its own providers alone.
  const standIns = parts.map((run) => new Set(run.unlisted?.map(targetKey)));
  const unlisted = first.unlisted?.filter((target) => standIns.every((keys) => keys.has(targetKey(target))));
  const listed = parts.flatMap((run, at) => run.targets.filter((target) => !standIns[at]?.has(targetKey(target))));
  const targets = uniqueBy([...listed, ...(unlisted ?? [])], targetKey);
  const probes = parts.map((run) => run.probes).reduce(mergeProbes);
  const results = uniqueBy(
    parts.flatMap((run) => run.results),
    caseKey,
  );
  const run: Run = {
    ...first,
    shard: undefined,
    interrupted: parts.some((run) => run.interrupted) || undefined,
    usage: { requests: total("requests"), inputTokens: total("inputTokens"), outputTokens: total("outputTokens") },
    targets,
    unlisted,
    probes,
    defects: uniqueBy(
      parts.flatMap((run) => run.defects),
      ({ id }) => id,
    ),
    results: inOrder(results, { targets, probes }, (result) => result),
  };
  const absent = missing.map((index) => `shard ${index}/${count} is missing; its providers keep their last verdicts.`);
  return { run, parts, gaps: [...absent, ...shortcomings(parts)] };
}

/** A merge job may be run again on the next day. */
const oldestMergeMs = 48 * 3_600_000;

function shortcomings(parts: Run[]): string[] {
  const newest = Math.max(...parts.map(({ startedAt }) => Date.parse(startedAt)));
  const staleBefore = Math.max(newest - sameSittingMs, Date.now() - oldestMergeMs);
  // A shard that was run again stands in for its earlier attempt.
  return uniqueBy(parts, (run) => JSON.stringify(run.shard ?? run.targets)).flatMap(
    ({ shard, startedAt, interrupted }) => {
      const name = shard ? `shard ${shard.index}/${shard.count}` : "a run";
      if (Date.parse(startedAt) < staleBefore)
        return [`${name} is stale: it dates from ${startedAt}, so its providers were not measured now.`];
      return interrupted ? [`${name} was interrupted; the cases that it did not reach keep their last verdicts.`] : [];
    },
  );
}
