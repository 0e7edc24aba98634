import { matcher } from "../pattern.ts";
import type { Run, TargetId } from "../schema/run.ts";
import { caseKey, type History, targetKey } from "./history.ts";
import { uniqueBy } from "./order.ts";

/**
 * The run as history takes it. A pattern or sweep that was not listed gives way to the stored targets that it stands
 * for, so they stay on the site, and each shows why it was not measured.
 */
export function withStoredTargets(run: Run, history: History): Run {
  if (!run.unlisted) return run;
  const inRun = new Set(run.targets.map(targetKey));
  const absent = history.targets.filter((target) => !inRun.has(targetKey(target)));
  const standsFor = new Map(
    run.unlisted.map((standIn) => {
      const fits = matcher(standIn.model);
      return [targetKey(standIn), absent.filter(({ provider, model }) => provider === standIn.provider && fits(model))];
    }),
  );
  const replace = <Item extends TargetId>(item: Item): Item[] => {
    const stored = standsFor.get(targetKey(item)) ?? [];
    return stored.length > 0 ? stored.map((target) => ({ ...item, ...target })) : [item];
  };
  return {
    ...run,
    targets: uniqueBy(run.targets.flatMap(replace), targetKey),
    results: uniqueBy(run.results.flatMap(replace), caseKey),
  };
}
