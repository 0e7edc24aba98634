// A comparison for the terminal, a pull request, and programs.

import { groupsOf, type Some } from "../report/cases.ts";
import { titleOf } from "../report/findings.ts";
import { fitForTracker, list, paragraphs, prose, unlinked } from "../report/markdown-syntax.ts";
import { hanging } from "../report/terminal.ts";
import * as say from "../report/wording.ts";
import type { Result, Run } from "../schema/run.ts";
import { clip, plural } from "../text.ts";
import type { ComparedCase, DefectDifference, Kind, RunComparison } from "./compare.ts";

const labels: Record<Kind, string> = {
  new: "New",
  spread: "Spread",
  undecided: "No longer decided",
  fixed: "Fixed",
  improved: "Improved",
  decided: "Now passing",
  known: "Known",
};

/** One defect, with a line for each target. */
interface DefectEntry {
  label: string;
  regression: boolean;
  subject: string;
  lines: string[];
}

const mostTargets = 8;

function entriesOf({ differences, run }: RunComparison): DefectEntry[] {
  const changed = differences.filter(({ kind }) => kind !== "known");
  const key = ({ regression, kind, defect }: DefectDifference) => JSON.stringify([regression, kind, defect?.id]);
  return groupsOf(changed, key).map((alike) => {
    const lines = alike.slice(0, mostTargets).map(targetLine);
    if (alike.length > mostTargets) lines.push(`And ${plural(alike.length - mostTargets, "more target")}.`);
    const { kind, regression } = alike[0];
    return { label: labels[kind], regression, subject: subjectOf(alike, run), lines };
  });
}

function subjectOf(alike: Some<DefectDifference>, { probes }: Run): string {
  const { defect, kind, cases } = alike[0];
  const { before, now } = cases[0];
  const count = plural(alike.flatMap((each) => each.cases).length, "case");
  if (!defect) return count;
  if (kind === "undecided" && !before?.defect) return `${count} blocked by ${defect.id}`;
  const shown = now.defect ? now : (before ?? now);
  const probe = probes.find(({ id }) => id === shown.probe);
  return `${defect.id} (${shown.status === "fail" ? defect.severity : "warn"}): ${titleOf(shown, defect, probe)}`;
}

const reading = (result: Result | undefined) => (result ? `${result.status} (${result.outcome})` : "not run");

function targetLine({ target, cases }: DefectDifference): string {
  const { before, now } = cases[0];
  const names = cases.map((each) => say.caseName(each.now));
  return [
    `${say.targetName(target)}: ${say.caseName(now)} is ${reading(now)}, was ${reading(before)}.`,
    now.status !== "pass" && clip(now.summary, 300),
    now.unconfirmed && "Repeating the case did not show it again.",
    now.expected && "Expected by the config.",
    names.length > 1 && `Also: ${say.firstFew(names.slice(1), 5)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function verdictOf(entries: DefectEntry[], code: number): string {
  const regressions = entries.filter(({ regression }) => regression).length;
  if (regressions > 0) return `${plural(regressions, "regression")}.`;
  if (code === 1) return "No regression, but the run fails.";
  return code === 3 ? "No regression, but not everything was measured." : "No regression.";
}

function remarks({ differences, run, gaps, notes }: RunComparison): string[] {
  const known = new Set(differences.flatMap(({ kind, defect }) => (kind === "known" && defect ? defect.id : [])));
  const errors = run.results.filter(({ status, expected }) => status === "error" && !expected);
  const unmet = run.results.filter((result) => result.unmet);
  const targets = (results: Result[]) => say.firstFew([...new Set(results.map(say.targetName))]);
  return [
    unmet.length > 0 &&
      `The config requires a pass of ${plural(unmet.length, "case")} that had none, on ${targets(unmet)}.`,
    errors.length > 0 && `${plural(errors.length, "case")} ended in an error, on ${targets(errors)}.`,
    ...gaps,
    known.size > 0 && `Known, and still there: ${say.firstFew([...known], 40)}.`,
    ...notes,
  ].filter((remark) => typeof remark === "string");
}

function runName(run: Run): string {
  const when = `${say.day(run.startedAt)}${run.note ? `, ${clip(run.note, 200)}` : ""}`;
  return say.labelled(when, run);
}

const sides = ({ old, run }: RunComparison) => `Old: ${runName(old)}. New: ${runName(run)}.`;

/** `code` is the exit code that goes with it. */
export function comparisonText(comparison: RunComparison, code: number): string {
  const entries = entriesOf(comparison);
  return [
    hanging(sides(comparison)),
    ...entries.flatMap(({ label, regression, subject, lines }) => [
      hanging(`${regression ? "REGRESSION " : ""}${label}: ${subject}`),
      ...lines.map((line) => hanging(line, "  ")),
    ]),
    ...remarks(comparison).map((remark) => hanging(remark)),
    verdictOf(entries, code),
  ].join("\n");
}

export function comparisonMarkdown(comparison: RunComparison, code: number): string {
  const line = (value: string) => prose(unlinked(value));
  const entries = entriesOf(comparison);
  const notes = list(remarks(comparison).map(line));
  const parts = [
    `## canary: ${verdictOf(entries, code)}`,
    line(sides(comparison)),
    ...entries.map(({ label, regression, subject, lines }) =>
      paragraphs(`### ${regression ? "Regression. " : ""}${label}: ${line(subject)}`, list(lines.map(line))),
    ),
    notes && paragraphs("### Notes", notes),
  ];
  return `${paragraphs(fitForTracker(parts))}\n`;
}

export function comparisonJson({ old, run, differences, gaps, notes }: RunComparison, exitCode: number): object {
  const side = ({ startedAt, note, simulated, simulatedPeer, interrupted }: Run) => {
    return { startedAt, note, simulated, simulatedPeer, interrupted };
  };
  const verdict = ({ status, outcome, summary, expected, unconfirmed }: Result) => {
    return { status, outcome, summary, expected, unconfirmed };
  };
  const caseJson = ({ before, now }: ComparedCase) => {
    return { probe: now.probe, variant: now.variant, from: before && verdict(before), to: verdict(now) };
  };
  return {
    ...{ exitCode, old: side(old), new: side(run), gaps, notes },
    differences: differences.map(({ kind, regression, defect, target, cases }) => ({
      ...{ kind, regression, defect: defect?.id, title: defect?.title, severity: defect?.severity, ...target },
      cases: cases.map(caseJson),
    })),
  };
}
