// The order of a target's cases. It matters where a quota or a cap ends the run early.

import type { Case } from "../experiment/probe.ts";
import { groupBy } from "../group.ts";
import { severities } from "../schema/run.ts";

export interface Priorities {
  /** For a case that the last run did not reach: when it last had a verdict, or 0 if it never had one. */
  waitingSince(each: Case): number | undefined;
  /** The run may send only so many requests. */
  capped: boolean;
}

/** Batches of cases, each of which is finished before the next begins. */
export function inBatches(cases: Case[], { waitingSince, capped }: Priorities): Case[][] {
  const isEssential = ({ probe, variant }: Case) => capped && probe.essential && !variant;
  const bySeverity = cases.toSorted((one, other) => severityOf(one) - severityOf(other));
  return sortedGroups(bySeverity, (each) => waitingSince(each) ?? Number.MAX_SAFE_INTEGER)
    .flatMap((group) => sortedGroups(group, (each) => (isEssential(each) ? 0 : 1)))
    .flatMap((group) => sortedGroups(group, phaseOf));
}

const severityOf = ({ probe }: Case): number => severities.indexOf(probe.severity);

/** Passive probes judge what the others received, and a refusal that is drawn on purpose may shut a router for a while. */
const phaseOf = ({ probe }: Case): number => (probe.readsRelays ? 3 : probe.provokes ? 2 : probe.passive ? 1 : 0);

function sortedGroups(cases: Case[], rank: (each: Case) => number): Case[][] {
  return [...groupBy(cases, rank)].sort(([one], [other]) => one - other).map(([, group]) => group);
}
