import type { ProbeText, Result, Run } from "../schema/run.ts";
import { targetKey } from "./history.ts";

/** Texts come from the newer list and order from the longer one, which is nearer to the whole catalogue. */
export function mergeProbes(older: ProbeText[], newer: ProbeText[]): ProbeText[] {
  const order = newer.length >= older.length ? newer : older;
  return uniqueBy([...order, ...older, ...newer], (probe) => probe.id);
}

/** Each key keeps its first place and its last value. */
export function uniqueBy<Item>(items: Item[], key: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [key(item), item])).values()];
}

/** By target, then probe, so that the order in which runs or shards arrived leaves no trace. */
export function inOrder<Item>(
  items: Item[],
  { targets, probes }: Pick<Run, "targets" | "probes">,
  resultOf: (item: Item) => Result,
): Item[] {
  const targetRank = new Map(targets.map((target, index) => [targetKey(target), index]));
  const probeRank = new Map(probes.map((probe, index) => [probe.id, index]));
  const rank = (result: Result) =>
    (targetRank.get(targetKey(result)) ?? targets.length) * (probes.length + 1) +
    (probeRank.get(result.probe) ?? probes.length);
  return items
    .map((item) => ({ item, rank: rank(resultOf(item)) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
