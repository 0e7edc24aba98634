// How a run enters history.

import { groupBy } from "../group.ts";
import { type Result, type Run, schemaVersion } from "../schema/run.ts";
import { type Change, changesBetween } from "./changes.ts";
import { caseKey, type History, isBefore, type StoredCase, targetKey } from "./history.ts";
import { inOrder, mergeProbes, uniqueBy } from "./order.ts";
import { isSameEndpoint } from "./standing.ts";
import { withStoredTargets } from "./unlisted.ts";
import { updateCase } from "./update-case.ts";

export function emptyHistory({ simulated, startedAt }: Run): History {
  const lists = { targets: [], probes: [], defects: [], cases: [] };
  return { schemaVersion, simulated, createdAt: startedAt, updatedAt: startedAt, ...lists };
}

/** Folds a run into `history`, in place. Folding it again, or after a newer run, changes no verdict. */
export function fold(history: History, given: Run): Change[] {
  const run = withStoredTargets(given, history);
  foldHeader(history, run);
  const at = run.startedAt;
  const cases = new Map(history.cases.map((known) => [caseKey(known.result), known]));
  const stored = groupBy(history.cases, ({ result }) => targetKey(result));

  const steps = [...groupBy(run.results, targetKey)].flatMap(([target, results]) => {
    const earlier = stored.get(target) ?? [];
    // Format 1 knew fewer cases, and what the new ones find was there before.
    const migrated = (earlier.length > 0 && earlier.every((known) => known.migrated)) || undefined;
    const unchecked = new Set(earlier);
    const checked = results.flatMap((result) => {
      const known = cases.get(caseKey(result));
      if (known && isBefore(at, known.checkedAt)) return [];
      if (known) unchecked.delete(known);
      const start = known ? caseFor(result, known, run) : { checkedAt: at, verdicts: [], result, migrated };
      const from = start.verdicts.at(-1);
      const next = updateCase(start, result, run);
      cases.set(caseKey(result), next);
      return [{ id: result, from, to: next.verdicts.at(-1) }];
    });
    for (const known of unchecked) if (isBefore(known.checkedAt, at)) known.leftOut = true;
    const unmoved = [...unchecked].map(({ result, verdicts }) => ({
      id: result,
      from: verdicts.at(-1),
      to: verdicts.at(-1),
    }));
    return [...checked, ...unmoved];
  });

  history.cases = inOrder([...cases.values()], history, (known) => known.result);
  history.simulatedPeer = history.cases.find((known) => known.simulatedPeer)?.simulatedPeer;
  return changesBetween(steps);
}

function foldHeader(history: History, run: Run): void {
  const newest = !isBefore(run.startedAt, history.updatedAt);
  const [older, newer] = newest ? [history, run] : [run, history];
  const isWholeConfig = newest && run.fromConfig;
  history.targets = uniqueBy([...(isWholeConfig ? [] : history.targets), ...run.targets], targetKey);
  history.probes = mergeProbes(older.probes, newer.probes);
  history.defects = uniqueBy([...older.defects, ...newer.defects], ({ id }) => id);
  if (newest) Object.assign(history, { updatedAt: run.startedAt, note: run.note, interrupted: run.interrupted });
  if (!isWholeConfig) return;
  history.probes = history.probes.filter(({ id }) => run.catalogue?.includes(id) ?? true);
  Object.assign(history, { siteUrl: run.siteUrl, sameModel: run.sameModel });
}

/** A preview deployment has a new host name on every run, and must not make history grow with each. */
const formerKept = 5;

/** The stored case, or a fresh start for it where its verdicts were about something else. */
function caseFor(result: Result, known: StoredCase, run: Run): StoredCase {
  // A mistyped address measures nothing, so it sets nothing aside.
  if (result.status === "error" || result.status === "skipped") return known;
  const isOtherThing = !isSameEndpoint(known.result, result) || known.simulatedPeer !== run.simulatedPeer;
  const isWithdrawn = known.migrated && known.result.defect && ["blocked", "not-applicable"].includes(result.outcome);
  if (!isOtherThing && !isWithdrawn) return known;
  const former = [...(known.former ?? []), known.verdicts].filter(({ length }) => length > 0).slice(-formerKept);
  return { checkedAt: known.checkedAt, verdicts: [], former, result, migrated: isOtherThing ? undefined : true };
}
