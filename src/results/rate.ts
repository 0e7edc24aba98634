// A fix needs as much evidence as a fault: a stored fault ends only when enough trials exclude its rate.

import { fisherP } from "../experiment/fisher.ts";
import { isProblem, type Result, type Tally } from "../schema/run.ts";

/** What the trials have shown of a stored fault. */
export interface FaultTrials {
  /** From its first sighting to its latest. */
  seen: Tally;
  /** After its latest sighting. */
  since?: Tally;
}

/** A fault that comes and goes is tested on every run, so a year must not add up to one false fix. */
const significance = 0.0002;
/** Older trials fade, so that a rate follows the endpoint. */
const missesKept = 30;

/** All that is known of a fault whose probe counts no trials. */
export const oneSighting: FaultTrials = { seen: { total: 1, wrong: 1 } };

/** A result's trials, and those that showed a fault. */
export function trialsOf(result: Pick<Result, "status" | "counts" | "allTrials">): Tally {
  if (result.allTrials) return result.allTrials;
  const { total, wrong } = result.counts?.trials ?? pool();
  // Where a probe counts nothing, or counts a refusal that it wants as a miss, its verdict is the one trial.
  if (isProblem(result) && wrong === 0) return oneSighting.seen;
  if (result.status === "pass" && wrong * 2 >= total) return { total: 1, wrong: 0 };
  return { total, wrong };
}

export function pool(...tallies: (Tally | undefined)[]): Tally {
  const sum = (field: keyof Tally) => tallies.reduce((total, tally) => total + (tally?.[field] ?? 0), 0);
  return { total: sum("total"), wrong: sum("wrong") };
}

export function recent({ total, wrong }: Tally): Tally {
  return wrong > missesKept ? { total: Math.round((total * missesKept) / wrong), wrong: missesKept } : { total, wrong };
}

/** Whether the misses among `trials` are few enough to be the model's own slips, beside this fault's rate. */
export const looksMended = (seen: Tally, trials: Tally): boolean =>
  trials.wrong * seen.total * 4 <= seen.wrong * trials.total;

/**
 * Whether `trials`, with the earlier ones since the last sighting, are too clean for the fault to be still there.
 * The test weighs how little a few sightings say: 2 of 2 may be a rare fault's luck, and take 30 clean trials to exclude,
 * where 7 of 7 take 7.
 */
export function excludesFault({ seen, since }: FaultTrials, trials: Tally): boolean {
  const after = pool(since, trials);
  // With one more miss, Fisher's test gives the chance of so clean a run under any rate that fits `seen`.
  // A single sighting counts as two, or it would take a hundred trials to exclude.
  const extra = seen.total < 2 ? 2 : 1;
  return looksMended(seen, after) && fisherP(pool(seen, { total: extra, wrong: extra }), after) <= significance;
}

export function notYetFixed({ seen, since }: FaultTrials, trials: Tally): string {
  const { total, wrong } = pool(since, trials);
  return `The stored fault showed in ${seen.wrong} of ${seen.total} trials. Since then ${wrong} of ${total} went wrong, which does not yet show that it is gone.`;
}
