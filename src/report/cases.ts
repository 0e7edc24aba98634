// Stored cases as reports read them: with their dates, in order of gravity, and grouped by why they have no verdict.

import { groupBy } from "../group.ts";
import { type History, isBefore, type StoredCase, targetKey } from "../results/history.ts";
import { datesOf, isOld } from "../results/standing.ts";
import { isProblem, type Status } from "../schema/run.ts";

export interface DatedCase extends StoredCase {
  /** For a case that never had a verdict, both are when it was last tried. */
  firstSeen: string;
  lastConfirmed: string;
  /** Later runs did not confirm the verdict. */
  old: boolean;
}

export function dated(known: StoredCase, history: History): DatedCase {
  const { firstSeen = known.checkedAt, lastConfirmed = known.checkedAt } = datesOf(known) ?? {};
  return { firstSeen, lastConfirmed, old: isOld(known, history), ...known };
}

export type Some<Item> = [Item, ...Item[]];

export function groupsOf<Item>(items: Iterable<Item>, key: (item: Item) => unknown): Some<Item>[] {
  return [...groupBy(items, key).values()] as Some<Item>[];
}

export const byTarget = (cases: DatedCase[]): Some<DatedCase>[] => groupsOf(cases, ({ result }) => targetKey(result));

export const earliest = (times: string[]): string => times.reduce((a, b) => (isBefore(b, a) ? b : a));
export const latest = (times: string[]): string => times.reduce((a, b) => (isBefore(a, b) ? b : a));

export const statusesWorstFirst: Status[] = ["fail", "warn", "error", "inconclusive", "pass", "untestable", "skipped"];

/** Among equals, a current verdict comes before an old one. */
const rank = ({ result, old }: DatedCase) => statusesWorstFirst.indexOf(result.status) * 2 + Number(old);

export const worstFirst = (cases: DatedCase[]): DatedCase[] => cases.toSorted((a, b) => rank(a) - rank(b));

/** The case that speaks for several, such as a probe's variants. */
export const worst = (cases: DatedCase[]): DatedCase => cases.reduce((a, b) => (rank(b) < rank(a) ? b : a));

export const isDecided = (reading: { status: Status }): boolean => reading.status === "pass" || isProblem(reading);

/** How the latest check ended, which need not be the standing verdict. */
export const lastAttempt = ({ lapse, result }: StoredCase): NonNullable<StoredCase["lapse"]> => lapse ?? result;

/** Outcomes which say that a case has no bearing on a target, so that nothing is missing without it. */
const beside = new Set(["not-applicable", "not-configured", "unsigned", "unsupported"]);

export const applies = ({ result }: StoredCase): boolean => isDecided(result) || !beside.has(result.outcome);

/** Cases whose latest check ended without a verdict, all for one reason. */
export interface Gap extends ReturnType<typeof lastAttempt> {
  cases: Some<DatedCase>;
}

/** The gravest first, then the largest. */
export function gapsIn(cases: DatedCase[]): Gap[] {
  const undecided = cases.filter((known) => !isDecided(lastAttempt(known)));
  return groupsOf(undecided, (known) => lastAttempt(known).outcome)
    .map((alike) => {
      const { status, outcome, summary } = lastAttempt(alike[0]);
      return { status, outcome, summary, cases: alike };
    })
    .sort(
      (a, b) =>
        statusesWorstFirst.indexOf(a.status) - statusesWorstFirst.indexOf(b.status) || b.cases.length - a.cases.length,
    );
}
