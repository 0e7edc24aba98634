// How much of a target has been measured, and how long ago.

import { applies, type DatedCase, earliest, groupsOf, isDecided, latest } from "./cases.ts";

export interface Coverage {
  /** Counts of cases: those that bear on the target, those with a verdict, and those whose verdict is old. */
  applicable: number;
  decided: number;
  old: number;
  /** The dates of the newest and the oldest verdict. */
  newest?: string;
  oldest?: string;
  /** `lapsed`: enough was measured once, but later checks failed or none was made for a week. */
  state: "measured" | "lapsed" | "partial" | "unmeasured";
}

const week = 7 * 24 * 3600 * 1000;

export function coverageOf(cases: DatedCase[], updatedAt: string): Coverage {
  // A case that was also run under --stream counts once, by its latest check.
  const applicable = groupsOf(cases.filter(applies), ({ result }) => `${result.probe}:${result.variant}`).map((modes) =>
    modes.reduce((a, b) => (Date.parse(b.checkedAt) > Date.parse(a.checkedAt) ? b : a)),
  );
  const decided = applicable.filter(({ result }) => isDecided(result));
  const counts = {
    applicable: applicable.length,
    decided: decided.length,
    old: decided.filter(({ old }) => old).length,
  };
  if (decided.length === 0) return { ...counts, state: "unmeasured" };

  const recent = decided.filter(
    ({ lapse, lastConfirmed }) => !lapse && Date.parse(updatedAt) - Date.parse(lastConfirmed) < week,
  );
  const isEnough = (some: DatedCase[]) => some.length * 2 >= applicable.length;
  const dates = decided.map(({ lastConfirmed }) => lastConfirmed);
  const state = isEnough(recent) ? "measured" : isEnough(decided) || recent.length === 0 ? "lapsed" : "partial";
  return { ...counts, newest: latest(dates), oldest: earliest(dates), state };
}
