// What one result does to its case in history.

import type { Case, Reading, Verdict } from "./history.ts";
import { excludesFault, type FaultTrials, pool, recent } from "./rate.ts";
import { isProblem, type Result, type Run, type Tally } from "./run.ts";
import { isSameReading, isVerdict } from "./standing.ts";

export function updateCase(known: Case, result: Result, { startedAt: at, simulatedPeer }: Run): Case {
  const last = known.verdicts.at(-1);
  // A run that is merged a second time must not have its trials counted twice.
  const counted = last && known.checkedAt === at ? undefined : result.counts?.trials;
  const checked = { ...known, checkedAt: at, leftOut: undefined };
  const lapse = isSameReading(result, last) ? undefined : lapseOf(known, result, at);
  if (lapse && last) {
    const trials = known.trials && { ...known.trials, since: recent(pool(known.trials.since, counted)) };
    return { ...checked, lapse, trials };
  }
  const taken = { ...checked, simulatedPeer, lapse: undefined, result: lasting(result) };
  if (lapse) return taken;

  const revised = known.migrated && !(last && [last, result].every(isJudgedAsInFormat1));
  const isSameFault = last?.defect === result.defect || isSameReading(result, last);
  const earlier = isSameFault ? known.trials : undefined;
  return {
    ...taken,
    verdicts: withVerdict(known.verdicts, result, at, revised || undefined),
    trials: isProblem(result)
      ? withSighting(earlier, counted ?? (earlier ? undefined : result.counts?.trials))
      : undefined,
    migrated: isVerdict(result) ? undefined : known.migrated,
  };
}

/** Why a result that differs from the standing verdict does not replace it. */
function lapseOf(known: Case, result: Result, at: string): Case["lapse"] {
  const { status, outcome, summary, blockedByDefect } = result;
  // What its own run could not confirm is confirmed when the next one finds it too.
  const isConfirmed = !result.unconfirmed || (isSameReading(result, known.lapse) && known.checkedAt !== at);
  if (!isVerdict(result) || !isConfirmed) return { status, outcome, summary, blockedByDefect };
  if (status !== "pass" || !known.trials) return undefined;
  const stored = known.checkedAt === at ? { seen: known.trials.seen } : known.trials;
  if (excludesFault(stored, trialsOf(result))) return undefined;
  return { status: "inconclusive", outcome: "thin-evidence", summary: notYetFixed(stored, trialsOf(result)) };
}

/** A probe that counts no trials has made one. */
export function trialsOf(result: Result): Tally {
  return result.counts?.trials ?? { total: Number(isVerdict(result)), wrong: Number(isProblem(result)) };
}

export function notYetFixed({ seen, since }: FaultTrials, trials: Tally): string {
  const { total, wrong } = pool(since, trials);
  return `The stored fault showed in ${seen.wrong} of ${seen.total} trials. Since then ${wrong} of ${total} went wrong, which is too little to call it fixed.`;
}

/** The trials between two sightings count too, or the rate would come out too high. */
function withSighting(earlier: FaultTrials | undefined, trials: Tally | undefined): FaultTrials | undefined {
  const seen = recent(pool(earlier?.seen, earlier?.since, trials));
  return seen.wrong > 0 ? { seen } : undefined;
}

/** Any other difference from a verdict of format 1 may come from how canary now judges. */
const isJudgedAsInFormat1 = ({ outcome }: Reading): boolean => outcome === "pairs-by-id" || outcome === "swapped";

function withVerdict(verdicts: Verdict[], result: Result, at: string, revised: true | undefined): Verdict[] {
  const { status, outcome, defect, expected } = result;
  const last = verdicts.at(-1);
  if (last && isSameReading(result, last)) {
    Object.assign(last, { lastConfirmed: at, defect });
    return verdicts;
  }
  if (status === "pass" && !revised) {
    const sincePass = verdicts.slice(verdicts.findLastIndex((verdict) => verdict.status === "pass") + 1);
    for (const fault of sincePass.filter(isProblem)) fault.fixedAt = at;
  }
  return [...verdicts, { status, outcome, defect, firstSeen: at, lastConfirmed: at, expected, revised }];
}

/** Request ids differ on every run, and only a finding needs them. */
function lasting(result: Result): Result {
  return { ...result, turns: isProblem(result) ? result.turns : undefined, unconfirmed: undefined };
}
