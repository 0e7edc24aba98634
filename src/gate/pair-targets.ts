// Which target of the old run each target of the new one is compared with.

import { groupBy } from "../group.ts";
import { modelNamer } from "../report/same-model.ts";
import { targetKey } from "../results/history.ts";
import type { Result, Run, TargetId } from "../schema/run.ts";

/** A target of one run, with the results that it has there. A narrowed run has none for some. */
export interface TargetResults {
  id: TargetId;
  results: Result[];
}

export interface TargetPairs {
  pairs: { before: TargetResults; now: TargetResults }[];
  /** Targets that only the old run has, and only the new. */
  removed: TargetResults[];
  added: TargetResults[];
}

export function targetsOf({ targets, results }: Run): TargetResults[] {
  const byTarget = groupBy(results, targetKey);
  const ids = [...targets, ...results].map(({ provider, model, host }) => ({ provider, model, host }));
  const distinct = new Map(ids.map((id) => [targetKey(id), id]));
  return [...distinct].map(([key, id]) => ({ id, results: byTarget.get(key) ?? [] }));
}

/**
 * By name first. A gateway that is named after its address has another name on another port, so the rest are paired
 * by model, wherever that leaves no doubt.
 */
export function pairTargets(old: Run, run: Run): TargetPairs {
  const pairing: TargetPairs = { pairs: [], removed: targetsOf(old), added: targetsOf(run) };
  const nameModel = modelNamer({ ...old.sameModel, ...run.sameModel });
  const providers = new Set(pairing.removed.map(({ id }) => id.provider));
  // In a config that is otherwise the same, a provider at another host is a newcomer, and inherits no known fault.
  const isSameConfig = pairing.added.some(({ id }) => providers.has(id.provider));
  const place = ({ id, results }: TargetResults) => [id.host, isSameConfig && results[0]?.endpoint];
  const sameModel = (target: TargetResults) => [nameModel(target.id.model).key, place(target)];

  pairBy(pairing, ({ id }) => targetKey(id));
  pairBy(pairing, (target) => [target.id.model, place(target), target.results[0]?.dialect]);
  pairBy(pairing, sameModel);
  return pairing;
}

/** Pairs the targets that are alone with their key on both sides. */
function pairBy(pairing: TargetPairs, key: (target: TargetResults) => unknown): void {
  const grouped = (targets: TargetResults[]) => groupBy(targets, (target) => JSON.stringify(key(target)));
  const removed = grouped(pairing.removed);
  const paired = new Set<TargetResults>();
  for (const [name, [now, ...rivals]] of grouped(pairing.added)) {
    const [before, ...others] = removed.get(name) ?? [];
    if (!now || !before || rivals.length + others.length > 0) continue;
    pairing.pairs.push({ before, now });
    paired.add(before).add(now);
  }
  pairing.removed = pairing.removed.filter((target) => !paired.has(target));
  pairing.added = pairing.added.filter((target) => !paired.has(target));
}

/** Tells a case from the others of its target. */
export const caseIn = ({ probe, variant }: Pick<Result, "probe" | "variant">): string =>
  JSON.stringify([probe, variant]);
