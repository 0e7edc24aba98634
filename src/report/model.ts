// The current state of every target, arranged for reading. Markdown, HTML, feed and badges all start here.

import { groupBy } from "../group.ts";
import { type Case, type History, isBefore, isProblem, targetKey } from "../results/history.ts";
import type { ProbeText, Result, Severity, Status, TargetId } from "../results/run.ts";

export interface Report extends Pick<History, "simulated" | "createdAt" | "updatedAt" | "note"> {
  /** The output folder, as commands in the reports spell it. */
  folder: string;
  probes: Map<string, ProbeText>;
  groups: Map<string, ProbeText[]>;
  providers: Map<string, Row[]>;
  /** The targets that something was sent to, and the rest. */
  rows: Row[];
  unprobed: Row[];
  cases: Case[];
  /** The most severe first. */
  findings: Finding[];
}

export interface Row extends TargetId {
  cases: Case[];
  byProbe: Map<string, Case[]>;
}

export interface Finding {
  probe: ProbeText;
  title: string;
  severity: Severity;
  firstSeen: string;
  lastConfirmed: string;
  /** Every target's result for this probe, worst first. */
  cases: Case[];
  affected: Case[];
  /** The affected case that the title speaks of and whose request is shown. */
  example: Result;
  /** Counts of targets: those affected, and those with any verdict. */
  reach: { affected: number; measured: number };
  causes: { cause: string; results: Result[] }[];
  remedies: { id: string; advice: string; worked: Result[]; failed: Result[] }[];
}

const severities: Severity[] = ["critical", "high", "medium", "low"];
export const gravity: Status[] = ["fail", "warn", "error", "inconclusive", "pass", "untestable", "skipped"];
const rank = ({ result }: Case) => gravity.indexOf(result.status);

export const worstFirst = (cases: Case[]): Case[] => cases.toSorted((a, b) => rank(a) - rank(b));

export { changesIn } from "../results/changes.ts";

/** The case that speaks for several, such as a probe's variants. */
export const worst = (cases: Case[]): Case => cases.reduce((a, b) => (rank(b) < rank(a) ? b : a));

export function buildReport(history: History, folder: string): Report {
  const current = new Set(history.probes.map(({ id }) => id));
  const byTarget = groupBy(
    history.cases.filter(({ result }) => current.has(result.probe)),
    ({ result }) => targetKey(result),
  );
  const rows = history.targets.map(({ provider, model }): Row => {
    const cases = byTarget.get(targetKey({ provider, model })) ?? [];
    return { provider, model, cases, byProbe: groupBy(cases, ({ result }) => result.probe) };
  });
  const cases = rows.flatMap((row) => row.cases);
  const byProbe = groupBy(cases, ({ result }) => result.probe);
  const probes = history.probes.filter((probe) => byProbe.has(probe.id));
  const isProbed = (row: Row) => row.cases.some(({ result }) => result.status !== "skipped");
  const { simulated, createdAt, updatedAt, note } = history;
  return {
    simulated,
    createdAt,
    updatedAt,
    note,
    folder,
    probes: new Map(probes.map((probe) => [probe.id, probe])),
    groups: groupBy(probes, (probe) => probe.group),
    providers: groupBy(rows, (row) => row.provider),
    rows: rows.filter(isProbed),
    unprobed: rows.filter((row) => !isProbed(row)),
    cases,
    findings: probes
      .flatMap((probe) => findingOf(probe, byProbe.get(probe.id) ?? []) ?? [])
      .sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity)),
  };
}

function findingOf(probe: ProbeText, all: Case[]): Finding | undefined {
  const cases = worstFirst(all);
  const affected = cases.filter(({ result }) => isProblem(result));
  const results = affected.map(({ result }) => result);
  const gravest = results.filter(({ status }) => status === results[0]?.status);
  const [commonest] = [...groupBy(gravest, ({ outcome }) => outcome).values()].sort((a, b) => b.length - a.length);
  const example = commonest?.find((result) => result.evidence) ?? commonest?.[0];
  if (!example) return undefined;

  const verdicts = affected.flatMap((known) => known.verdicts.slice(-1));
  const countTargets = (some: Case[]) => new Set(some.map(({ result }) => targetKey(result))).size;
  const explained = results.filter((result) => result.cause);
  const tried = results.flatMap((result) => result.remedies.map((remedy) => ({ ...remedy, result })));
  return {
    probe,
    title: titleOf(probe, example.outcome),
    severity: example.status === "fail" ? probe.severity : "low",
    firstSeen: verdicts.map((verdict) => verdict.firstSeen).reduce((a, b) => (isBefore(b, a) ? b : a)),
    lastConfirmed: verdicts.map((verdict) => verdict.lastConfirmed).reduce((a, b) => (isBefore(a, b) ? b : a)),
    cases,
    affected,
    example,
    reach: {
      affected: countTargets(affected),
      measured: countTargets(cases.filter((known) => known.verdicts.length > 0)),
    },
    causes: [...groupBy(explained, (result) => result.cause ?? "")].map(([cause, results]) => ({ cause, results })),
    remedies: [...groupBy(tried, (remedy) => remedy.id)]
      .map(([id, tries]) => ({
        id,
        advice: tries[0]?.advice ?? id,
        worked: tries.filter(({ worked }) => worked).map(({ result }) => result),
        failed: tries.filter(({ worked }) => !worked).map(({ result }) => result),
      }))
      .sort((a, b) => b.worked.length - a.worked.length),
  };
}

export function titleOf(probe: ProbeText, outcome: string): string {
  return probe.outcomes[outcome]?.title ?? `${probe.id}: ${outcome}`;
}
