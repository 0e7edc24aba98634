// The reports that are meant for programs.

import type { FileContent } from "../results/folder.ts";
import { jsonLines } from "../results/stored.ts";
import { isProblem, schemaVersion } from "../schema/run.ts";
import type { DatedCase } from "./cases.ts";
import { defectIn, defectText, type Ending } from "./findings.ts";
import type { Report, ReportedFinding } from "./model.ts";

function header({ simulated, simulatedPeer, interrupted, note, updatedAt }: Report) {
  return { schemaVersion, simulated, simulatedPeer, interrupted, note, updatedAt };
}

function datesOf({ verdicts, firstSeen, lastConfirmed, old, lapse }: DatedCase) {
  return verdicts.length > 0 && { firstSeen, lastConfirmed, old, lapse };
}

function caseId({ result: { provider, model, host, probe, variant, streamed } }: DatedCase) {
  return { provider, model, host, probe, variant, streamed };
}

function ended(endings: Ending[] = []) {
  return endings.map(({ cases: [{ result }], ...dates }) => {
    const { provider, model, host } = result;
    return { provider, model, host, ...dates };
  });
}

/** `results` has every target's verdict on the probes that show the defect, but for those that show another. */
export function findingJson(report: Report, finding: ReportedFinding): FileContent {
  const { defect, title, severity, firstSeen, lastConfirmed, old, cases, blocked } = finding;
  const { probe } = cases[0].result;
  const { requirement, method } = report.probes.get(probe) ?? {};
  const probes = new Set(cases.map(({ result }) => result.probe));
  const others = report.cases.filter(({ result }) => probes.has(result.probe) && !isProblem(result));
  return jsonLines({
    ...header(report),
    ...{ defect: defect.id, probe, title, severity, firstSeen, lastConfirmed, old, requirement, method },
    ...{ impact: defect.impact, remedy: defect.remedy, references: defect.references ?? [] },
    blocked: blocked.map(caseId),
    ended: ended(report.endings.get(defect.id)),
    results: [...cases, ...others].map((known) => ({ ...known.result, ...datesOf(known) })),
  });
}

export function closedFindingJson(report: Report, defect: string): FileContent {
  const { title } = defectText(defect, report);
  return jsonLines({ ...header(report), defect, title, ended: ended(report.endings.get(defect)), results: [] });
}

/** The ranking and the standing verdicts with their dates. Evidence is in each finding's own JSON. */
export function resultsJson(report: Report): FileContent {
  const ranking = report.rankings.flatMap(({ model: name, hosts }) =>
    hosts.map(({ row: { provider, model, host, findings, coverage }, place = null }) => {
      return { name, place, provider, model, host, defects: findings.map(({ defect }) => defect.id), coverage };
    }),
  );
  return jsonLines({ ...header(report), ranking, results: standingVerdicts(report) });
}

function* standingVerdicts({ cases }: Report) {
  for (const known of cases) {
    const { status, outcome, intermittent, summary, remedies } = known.result;
    const defect = isProblem(known.result) ? defectIn(known.result) : undefined;
    yield Object.assign(caseId(known), { status, outcome, defect, intermittent, summary, remedies }, datesOf(known));
  }
}
