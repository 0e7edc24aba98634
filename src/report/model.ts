// The current state of every target, arranged for reading. Terminal, Markdown, HTML, feed and badges all start here.

import { groupBy } from "../group.ts";
import { emptyHistory, fold } from "../results/fold.ts";
import { type History, targetKey } from "../results/history.ts";
import type { ProbeText, Run, TargetId } from "../schema/run.ts";
import { type DatedCase, dated } from "./cases.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { type Ending, endingsOf, type Finding, findingsOf, type Reach, reachOf, type Texts } from "./findings.ts";
import { type Ranking, rankHosts } from "./ranking.ts";

/** What every report must say about where its results come from. */
export type Provenance = Pick<Run, "simulated" | "simulatedPeer" | "interrupted" | "note">;

export interface Report extends Texts, Provenance, Pick<History, "createdAt" | "updatedAt" | "siteUrl"> {
  /** The output folder, as commands in the reports spell it. */
  folder: string;
  groups: Map<string, ProbeText[]>;
  providers: Map<string, Row[]>;
  /** The targets that something was sent to, and the rest. */
  rows: Row[];
  unprobed: Row[];
  cases: DatedCase[];
  rankings: Ranking[];
  /** The gravest first. */
  findings: ReportedFinding[];
  /** By defect. */
  endings: Map<string, Ending[]>;
  /** The defects that were findings once, and are none now. */
  closed: string[];
}

export type ReportedFinding = Finding & Reach;

export interface Row extends TargetId {
  cases: DatedCase[];
  findings: Finding[];
  coverage: Coverage;
}

export function buildReport(history: History, folder: string): Report {
  const { simulated, simulatedPeer, interrupted, note, createdAt, updatedAt, siteUrl } = history;
  const texts: Texts = { probes: byId(history.probes), defects: byId(history.defects) };
  const everyCase = history.cases.map((known) => dated(known, history));
  const byTarget = groupBy(
    everyCase.filter(({ result }) => texts.probes.has(result.probe)),
    ({ result }) => targetKey(result),
  );
  const targets = history.targets.map((target): Row => {
    const cases = byTarget.get(targetKey(target)) ?? [];
    return { ...target, cases, findings: findingsOf(cases, texts), coverage: coverageOf(cases, updatedAt) };
  });
  const isProbed = (row: Row) => row.cases.some(({ result }) => result.status !== "skipped");
  const rows = targets.filter(isProbed);
  const cases = targets.flatMap((row) => row.cases);
  const ran = new Set(cases.map(({ result }) => result.probe));
  const probes = history.probes.filter(({ id }) => ran.has(id));
  const findings = findingsOf(cases, texts).map((finding) => ({ ...finding, ...reachOf(finding, cases) }));
  const endings = endingsOf(everyCase, findings);
  return {
    ...{ simulated, simulatedPeer, interrupted, note, createdAt, updatedAt, siteUrl, folder },
    probes: byId(probes),
    defects: texts.defects,
    groups: groupBy(probes, (probe) => probe.group),
    providers: groupBy(targets, (row) => row.provider),
    rows,
    unprobed: targets.filter((row) => !isProbed(row)),
    cases,
    rankings: rankHosts(rows, texts, history.sameModel),
    findings,
    endings,
    closed: [...endings.keys()].filter((id) => !findings.some(({ defect }) => defect.id === id)),
  };
}

/** A report of one run alone. */
export function reportOfRun(run: Run): Report {
  const history = emptyHistory(run);
  fold(history, run);
  return buildReport(history, "");
}

const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));
