// What is news. One defect on one target is one change, however many probes and variants show it.

import { groupBy } from "../group.ts";
import { gravityOf } from "../schema/run.ts";
import { type CaseId, type Reading, type StoredCase, type StoredVerdict, targetKey } from "./history.ts";

/** Its probe, variant and readings are those of the first of its `cases`. */
export interface Change extends CaseId {
  at: string;
  kind: "new" | "regressed" | "fixed" | "changed";
  /** Absent for a change between two verdicts that are no fault. */
  defect?: string;
  /** Absent when a fault is seen on the first check. */
  from?: Reading;
  to: Reading;
  /** The config's `expect:` names the new outcome of every case. */
  expected?: boolean;
  cases: CaseId[];
}

/** A case's standing verdict before and after a run. They are the same object if the run left it so. */
export interface VerdictStep {
  id: CaseId;
  from?: StoredVerdict;
  to?: StoredVerdict;
}

type Move = VerdictStep & { to: StoredVerdict };

/** `--stream` runs have a history of their own. */
const timelineKey = (id: CaseId) => `${targetKey(id)} ${id.streamed ?? false}`;

/** The changes that one run made. `steps` has every case of each target, those that did not move included. */
export function changesBetween(steps: VerdictStep[]): Change[] {
  return [...groupBy(steps, ({ id }) => timelineKey(id)).values()].flatMap((target) => {
    const moves = target.filter((step): step is Move => !!step.to && step.to !== step.from && !step.to.revised);
    const byDefect = groupBy(moves, ({ from, to }) => to.defect ?? from?.defect);
    return [...byDefect].flatMap(([defect, some]) =>
      defect ? defectChange(defect, some, target) : plainChanges(some),
    );
  });
}

/** A defect changes when it appears, goes, or moves between `warn` and `fail`, and not when one more case shows it. */
function defectChange(defect: string, moves: Move[], target: VerdictStep[]): Change[] {
  const gravest = (verdicts: (StoredVerdict | undefined)[]) =>
    Math.max(0, ...verdicts.filter((verdict) => verdict?.defect === defect).map(gravityOf));
  const before = gravest(target.map(({ from, to }) => (to?.revised ? to : from)));
  const after = gravest(target.map(({ to }) => to));
  if (after === 0) {
    const passing = moves.filter(({ to }) => to.status === "pass");
    return passing.length > 0 ? changeOf("fixed", passing, defect) : changeOf("changed", moves, defect);
  }
  const showing = moves.filter(({ to }) => to.defect === defect).sort((a, b) => gravityOf(b.to) - gravityOf(a.to));
  if (after === before) return [];
  if (before > 0) return changeOf("changed", showing.length > 0 ? showing : moves, defect);
  const checkedBefore = showing.filter(({ from }) => from);
  // A first verdict is news only if nobody expected it.
  if (checkedBefore.length === 0) return showing.every(({ to }) => to.expected) ? [] : changeOf("new", showing, defect);
  const kind = checkedBefore[0]?.from?.status === "pass" ? "regressed" : "changed";
  return changeOf(kind, [...new Set([...checkedBefore, ...showing])], defect);
}

/** Such as a feature that is now refused. Cases that gained or lost the same refusal are one change. */
function plainChanges(moves: Move[]): Change[] {
  const alike = groupBy(
    moves.filter(({ from }) => from),
    ({ id, from, to }) => (from?.status === to.status ? id.probe : `to ${to.status}`),
  );
  return [...alike.values()].flatMap((some) => changeOf("changed", some));
}

function changeOf(kind: Change["kind"], moves: Move[], defect?: string): Change[] {
  const [first] = moves;
  if (!first) return [];
  const reading = ({ status, outcome }: Reading) => ({ status, outcome });
  const idOf = ({ id: { provider, model, host, probe, variant, streamed } }: VerdictStep): CaseId => {
    return { provider, model, host, probe, variant, streamed };
  };
  const { from, to } = first;
  const expected = moves.every((move) => move.to.expected) || undefined;
  const readings = { from: from && reading(from), to: reading(to) };
  return [{ ...idOf(first), at: to.firstSeen, kind, defect, ...readings, expected, cases: moves.map(idOf) }];
}

/** Every change that these cases went through, newest first. Give it all the cases of a target. */
export function changesIn(cases: StoredCase[]): Change[] {
  const byTarget = [...groupBy(cases, ({ result }) => timelineKey(result)).values()];
  const dated = byTarget.flatMap(replay).map((change) => ({ change, time: Date.parse(change.at) }));
  return dated.sort((a, b) => b.time - a.time).map(({ change }) => change);
}

/** Goes through one target's verdicts again, run by run. */
function replay(cases: StoredCase[]): Change[] {
  const timelines = cases.flatMap(({ result, former = [], verdicts }) =>
    [...former, verdicts].map((each) => ({
      id: result,
      verdicts: each,
      isFormer: each !== verdicts,
      reached: 0,
      nextAt: startOf(each[0]),
    })),
  );
  const runs: Change[][] = [];
  for (;;) {
    const now = Math.min(...timelines.map(({ nextAt }) => nextAt));
    if (!Number.isFinite(now)) return runs.reverse().flat();
    const steps: VerdictStep[] = [];
    for (const timeline of timelines) {
      const { id, verdicts, isFormer, reached, nextAt } = timeline;
      const [from, next] = [verdicts[reached - 1], verdicts[reached]];
      if (nextAt === now) {
        steps.push({ id, from, to: next });
        timeline.nextAt = startOf(verdicts[++timeline.reached]);
      }
      // A case that stays as it was bears on the news only if it shows a defect.
      else if (from?.defect && (next || !isFormer)) steps.push({ id, from, to: from });
    }
    runs.push(changesBetween(steps));
  }
}

const startOf = (verdict: StoredVerdict | undefined): number => (verdict ? Date.parse(verdict.firstSeen) : Infinity);
