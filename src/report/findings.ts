// One defect is one finding, however many probes, variants and targets show it.

import { groupBy } from "../group.ts";
import { type CaseId, type Reading, targetKey } from "../results/history.ts";
import { type DefectText, isProblem, type ProbeText, type Result, type Severity, severities } from "../schema/run.ts";
import { byTarget, type DatedCase, earliest, lastAttempt, latest, type Some, worstFirst } from "./cases.ts";

export interface Texts {
  probes: Map<string, ProbeText>;
  defects: Map<string, DefectText>;
}

export interface Finding {
  defect: DefectText;
  title: string;
  status: "fail" | "warn";
  severity: Severity;
  firstSeen: string;
  lastConfirmed: string;
  /** No case that shows it was confirmed by the latest run. */
  old: boolean;
  /** The cases that show it, worst first. */
  cases: Some<DatedCase>;
  /** The cases that it kept from a verdict. */
  blocked: DatedCase[];
}

/** The gravest first. It serves a whole report, one provider or one target alike. */
export function findingsOf(cases: DatedCase[], texts: Texts): Finding[] {
  const problems = worstFirst(cases.filter(({ result }) => isProblem(result)));
  const blocked = groupBy(cases, (known) => lastAttempt(known).blockedByDefect);
  return [...groupBy(problems, ({ result }) => defectIn(result))]
    .map(([id, shown]) => finding(defectText(id, texts), shown as Some<DatedCase>, blocked.get(id) ?? [], texts))
    .sort((a, b) => severityRank(b) - severityRank(a));
}

export const defectIn = ({ defect, probe }: Pick<Result, "defect" | "probe">): string => defect ?? probe;

export const defectText = (id: string, { defects }: Pick<Texts, "defects">): DefectText =>
  defects.get(id) ?? { id, title: id, severity: "low", impact: "" };

/** The defect's title may accuse, which a `warn` must not, so that goes by its outcome's. */
export function titleOf({ status, outcome }: Reading, defect: DefectText, probe: ProbeText | undefined): string {
  return status === "warn" ? (probe?.outcomes[outcome]?.title ?? defect.title) : defect.title;
}

/** Higher is worse. A `warn` is below every `fail`, and no finding is below that. */
export function severityRank(finding: Finding | undefined): number {
  if (!finding) return 0;
  return finding.status === "warn" ? 1 : 1 + severities.length - severities.indexOf(finding.severity);
}

function finding(defect: DefectText, cases: Some<DatedCase>, blocked: DatedCase[], { probes }: Texts): Finding {
  const { result } = cases[0];
  const fails = result.status === "fail";
  return {
    defect,
    title: titleOf(result, defect, probes.get(result.probe)),
    status: fails ? "fail" : "warn",
    severity: fails ? defect.severity : "low",
    firstSeen: earliest(cases.map((known) => known.firstSeen)),
    lastConfirmed: latest(cases.map((known) => known.lastConfirmed)),
    old: cases.every((known) => known.old),
    cases,
    blocked,
  };
}

/** The targets of a report, as far as one finding concerns them. Each is given by its cases, worst first. */
export interface Reach {
  affected: Some<DatedCase>[];
  /** They pass a case that shows the defect elsewhere. */
  clean: Some<DatedCase>[];
  /** They have such a case, but it did not come to a verdict on this defect. */
  untested: Some<DatedCase>[];
}

export function reachOf({ cases }: Finding, all: DatedCase[]): Reach {
  const name = ({ probe, variant, streamed }: CaseId) => `${probe}:${variant}:${streamed}`;
  const probes = new Set(cases.map(({ result }) => result.probe));
  const telling = new Set(cases.map(({ result }) => name(result)));
  const affected = new Set(cases.map(({ result }) => targetKey(result)));
  const others = byTarget(
    all.filter(
      ({ result }) => probes.has(result.probe) && telling.has(name(result)) && !affected.has(targetKey(result)),
    ),
  );
  const passes = ({ result }: DatedCase) => result.status === "pass";
  return {
    affected: byTarget(cases),
    clean: byTarget(worstFirst(others.flat().filter(passes))),
    untested: others.filter((some) => !some.some(passes)),
  };
}

/** A target that once showed a defect, and shows it no more or has left the reports. */
export interface Ending {
  cases: Some<DatedCase>;
  firstSeen: string;
  lastSeen: string;
  /** Absent unless each of its cases has passed since. */
  fixedAt?: string;
}

/** By defect, newest first. `cases` includes those of removed targets and probes, and `findings` does not. */
export function endingsOf(cases: DatedCase[], findings: Finding[]): Map<string, Ending[]> {
  const key = (defect: string, { result }: DatedCase) => defect + targetKey(result);
  const standing = new Set(findings.flatMap(({ defect, cases }) => cases.map((known) => key(defect.id, known))));
  const sightings = cases.flatMap((known) =>
    [...(known.former ?? []).flat(), ...known.verdicts]
      .filter(isProblem)
      .map((verdict) => ({ known, verdict, defect: verdict.defect ?? known.result.probe }))
      .filter(({ defect }) => !standing.has(key(defect, known))),
  );
  const endings = new Map<string, Ending[]>();
  for (const [defect, ofDefect] of groupBy(sightings, (each) => each.defect)) {
    const ofTargets = [...groupBy(ofDefect, ({ known }) => targetKey(known.result)).values()].map((some): Ending => {
      const fixes = some.flatMap(({ verdict }) => verdict.fixedAt ?? []);
      return {
        cases: [...new Set(some.map(({ known }) => known))] as Some<DatedCase>,
        firstSeen: earliest(some.map(({ verdict }) => verdict.firstSeen)),
        lastSeen: latest(some.map(({ verdict }) => verdict.lastConfirmed)),
        fixedAt: fixes.length === some.length ? latest(fixes) : undefined,
      };
    });
    endings.set(
      defect,
      ofTargets.sort((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen)),
    );
  }
  return endings;
}
