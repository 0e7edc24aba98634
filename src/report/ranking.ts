// "Which host should I use?" For each model, its hosts by their worst defect. There is no score to hide one in.

import { targetKey } from "../results/history.ts";
import type { Run } from "../schema/run.ts";
import { plural } from "../text.ts";
import { applies, gapsIn, groupsOf } from "./cases.ts";
import type { Coverage } from "./coverage.ts";
import { type Finding, findingsOf, reachOf, severityRank, type Texts } from "./findings.ts";
import type { Row } from "./model.ts";
import { modelNamer } from "./same-model.ts";
import { day, gapReason } from "./wording.ts";
import { bestWorkaround } from "./workarounds.ts";

export interface Ranking {
  model: string;
  /** The best first, and those without a place last. */
  hosts: RankedHost[];
}

export interface RankedHost {
  row: Row;
  /** From 1, and shared by equals. A host with no `fail` has none unless enough of it was measured. */
  place?: number;
  /** What is wrong with it, or that nothing was found, or that this is not known. */
  headline: string;
  /** The workaround, and why it has no place. */
  advice: string[];
}

/** The models with the most hosts first. */
export function rankHosts(rows: Row[], texts: Texts, sameModel: Run["sameModel"]): Ranking[] {
  const namer = modelNamer(sameModel);
  return groupsOf(rows, ({ model }) => namer(model).key)
    .map((hosts) => ({
      model: hosts.map(({ model }) => namer(model).name).reduce((a, b) => (b.length < a.length ? b : a)),
      hosts: rank(hosts, texts),
    }))
    .sort((a, b) => b.hosts.length - a.hosts.length);
}

function rank(rows: Row[], texts: Texts): RankedHost[] {
  const doubtAbout = doubts(rows, texts);
  const hosts = rows.map((row) => describe(row, doubtAbout(row)));
  const placed = hosts.filter(({ place }) => place).sort((a, b) => compare(a.row, b.row));
  for (const [at, host] of placed.entries()) {
    const before = placed[at - 1];
    host.place = before && compare(before.row, host.row) === 0 ? before.place : at + 1;
  }
  return [...placed, ...hosts.filter(({ place }) => !place)];
}

/** By the worst defect, then by the next. */
function compare(a: Row, b: Row): number {
  const longer = a.findings.length > b.findings.length ? a : b;
  const differences = longer.findings.map((_, at) => severityRank(a.findings[at]) - severityRank(b.findings[at]));
  return differences.find(Boolean) ?? 0;
}

/** Why the lack of a defect would prove little about a host, beside these others. */
function doubts(rows: Row[], texts: Texts): (row: Row) => string | undefined {
  const cases = rows.flatMap((row) => row.cases);
  const mostDecided = rows.reduce((most, { coverage }) => Math.max(most, coverage.decided), 0);
  const untestedFor = new Map<string, Finding>();
  for (const finding of findingsOf(cases, texts).filter(({ severity }) => severity === "critical")) {
    for (const untested of reachOf(finding, cases).untested.filter((some) => some.some(applies)))
      untestedFor.set(targetKey(untested[0].result), finding);
  }
  return (row) => {
    const { state, decided } = row.coverage;
    if (state !== "measured") return coverageDoubt(row.coverage);
    if (row.findings[0]?.status === "fail") return undefined;
    if (decided * 4 < mostDecided) return "Too little measured";
    const missed = untestedFor.get(targetKey(row));
    return missed && `Not tested for ${missed.defect.id}, a critical defect of other hosts`;
  };
}

export function coverageDoubt({ state, oldest = "" }: Coverage): string {
  if (state === "lapsed") return `Not measured since ${day(oldest)}`;
  return state === "partial" ? "Too little measured" : "Not measured";
}

function describe(row: Row, doubt: string | undefined): RankedHost {
  const [finding] = row.findings;
  const reason = doubt && row.coverage.state !== "measured" ? whyUnmeasured(row) : [];
  if (!finding) return { row, place: doubt ? undefined : 1, headline: doubt ?? "No defect found", advice: reason };
  const advice = [
    finding.old && `Last seen ${day(finding.lastConfirmed)}, and not confirmed since.`,
    bestWorkaround(finding),
    doubt && `${doubt}.`,
    ...reason,
  ];
  const place = finding.status === "fail" || !doubt ? 1 : undefined;
  return { row, place, headline: finding.title, advice: advice.filter((part) => typeof part === "string") };
}

function whyUnmeasured({ cases }: Row): string[] {
  const relevant = cases.filter(applies);
  const [gap] = gapsIn(relevant.length > 0 ? relevant : cases).sort((a, b) => b.cases.length - a.cases.length);
  return gap ? [gapReason(gap)] : [];
}

/** All that follows a host's headline, but for the coverage. */
export function notesOn({ row, advice }: RankedHost): string {
  const more = row.findings.length - 1;
  return [...advice, ...(more > 0 ? [`${plural(more, "more defect")}.`] : [])].join(" ");
}

/** How much was measured, and when. */
export function coverageText({ applicable, decided, old, newest, oldest }: Coverage): string {
  if (!newest || !oldest) return "";
  const measured = `${decided} of ${plural(applicable, "case")} measured`;
  if (old === 0) return `${measured} on ${day(newest)}.`;
  if (old === decided && day(oldest) === day(newest))
    return `${plural(decided, "case")} measured on ${day(newest)}, and not confirmed since.`;
  return `${measured} by ${day(newest)}; ${old} of them are old, the oldest from ${day(oldest)}.`;
}
