// What one result does to its case in history.

import { isProblem, type Result, type Run, type Tally } from "../schema/run.ts";
import type { StoredCase, StoredVerdict } from "./history.ts";
import { excludesFault, type FaultTrials, notYetFixed, oneSighting, pool, recent, trialsOf } from "./rate.ts";
import { isSameReading, isVerdict } from "./standing.ts";

export function updateCase(
  known: StoredCase,
  result: Result,
  { startedAt: at, simulatedPeer, migrated }: Run,
): StoredCase {
  const last = known.verdicts.at(-1);
  const checked = { ...known, checkedAt: at, leftOut: undefined };
  // A run that is merged a second time must not have its trials counted twice.
  const isMergedAgain = last && known.checkedAt === at;
  const counted = isMergedAgain ? undefined : trialsOf(result);
  const hasCounts = result.counts ?? result.allTrials;

  const lapse = isSameReading(result, last) ? undefined : lapseOf(known, result, at);
  if (lapse && (last || isVerdict(result))) {
    const fault = known.trials ?? (last?.defect && hasCounts ? oneSighting : undefined);
    return { ...checked, lapse, trials: fault && { ...fault, since: recent(pool(fault.since, counted)) } };
  }
  const taken = {
    ...checked,
    simulatedPeer,
    lapse: undefined,
    migrated: known.migrated ?? migrated,
    result: lasting(result),
  };
  if (lapse) return taken;

  const revised = known.migrated && !migrated && !(last && [last, result].every(isJudgedAsInFormat1));
  const earlier = last?.defect === result.defect || isSameReading(result, last) ? known.trials : undefined;
  const trials = earlier ? withSighting(earlier, counted) : hasCounts && { seen: recent(trialsOf(result)) };
  return {
    ...taken,
    verdicts: withVerdict(known.verdicts, result, at, revised || undefined),
    trials: isProblem(result) ? trials : undefined,
    migrated: isVerdict(result) ? migrated : known.migrated,
  };
}

/** Why a result that differs from the standing verdict does not replace it. */
function lapseOf(known: StoredCase, result: Result, at: string): StoredCase["lapse"] {
  const { status, outcome, summary, blockedByDefect } = result;
  // What its own run could not confirm is confirmed when the next one finds it too.
  const cameAgain = isSameReading(result, known.lapse) && known.checkedAt !== at;
  const isConfirmed = !result.unconfirmed || cameAgain || known.result === result;
  if (!isVerdict(result) || !isConfirmed) return { status, outcome, summary, blockedByDefect };
  if (status !== "pass" || !known.trials) return undefined;
  const stored = known.checkedAt === at ? { seen: known.trials.seen } : known.trials;
  if (excludesFault(stored, trialsOf(result))) return undefined;
  return { status: "inconclusive", outcome: "thin-evidence", summary: notYetFixed(stored, trialsOf(result)) };
}

/** The trials between two sightings count too, or the rate would come out too high. */
function withSighting({ seen, since }: FaultTrials, trials: Tally | undefined): FaultTrials {
  return { seen: recent(pool(seen, since, trials)) };
}

/** Any other difference from a verdict of format 1 may come from how canary now judges. */
const isJudgedAsInFormat1 = ({ outcome }: StoredVerdict | Result): boolean =>
  outcome === "pairs-by-id" || outcome === "swapped";

function withVerdict(
  verdicts: StoredVerdict[],
  result: Result,
  at: string,
  revised: true | undefined,
): StoredVerdict[] {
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
