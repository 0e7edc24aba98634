// What `canary probe` prints: the answer first, then the findings, then what has no verdict and why.

import chalk from "chalk";
import { barelyDecided } from "../results/gaps.ts";
import type { Result, Run } from "../schema/run.ts";
import { clip, oneLine, plural } from "../text.ts";
import { type DatedCase, type Gap, gapsIn, groupsOf, statusesWorstFirst } from "./cases.ts";
import { type Report, type ReportedFinding, reportOfRun } from "./model.ts";
import type { RankedHost, Ranking } from "./ranking.ts";
import { matrix, painted, width } from "./terminal-matrix.ts";
import * as say from "./wording.ts";
import { bestWorkaround, noWorkaround } from "./workarounds.ts";

/** With more findings than this on several targets, each gets a line or two, so that the answer stays on the screen. */
const mostInDetail = 4;

export function terminalReport(run: Run, verbose = false): string {
  const report = reportOfRun(run);
  const { findings, rankings, rows } = report;
  const detailed = verbose || rows.length === 1 || findings.length <= mostInDetail;
  const notices = say.notices(report).map(({ label, text }) => wrap(`${label.toUpperCase()} ${text}`, ""));
  const undecided = barelyDecided(run).map((sentence) => wrap(`UNDECIDED. ${sentence}`, ""));
  const headlines = new Set(rows.map((row) => row.findings[0]?.title));
  return [
    [...notices, ...undecided].map((notice) => chalk.inverse(notice)).join("\n"),
    verbose && matrix(run),
    rankings.map((ranking) => rankingLines(ranking, report)).join("\n"),
    detailed
      ? findings.map(findingInDetail).join("\n\n")
      : findings.map((finding) => findingInBrief(finding, headlines)).join("\n"),
    [
      ...gapsIn(report.cases).flatMap((gap) => gapLines(gap, verbose || rows.length === 1)),
      totals(run, report, verbose),
    ].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function rankingLines({ model, hosts }: Ranking, { updatedAt }: Report): string {
  const heading = chalk.bold(wrap(`${model}, measured on ${say.day(updatedAt)}`, ""));
  const hasSameName = new Set(hosts.map(({ row }) => say.hostName(row))).size < hosts.length;
  return [heading, ...hosts.map((host) => hostLine(host, hasSameName ? say.targetName : say.hostName))].join("\n");
}

function hostLine({ row, place, headline, advice }: RankedHost, name: typeof say.hostName): string {
  const { decided, applicable } = row.coverage;
  const [worst, ...more] = row.findings;
  const severity = worst ? `[${worst.status === "fail" ? worst.severity : "warn"}]` : "";
  const words = [
    `${place ? `${place}.` : "-"} ${name(row)}:`,
    severity,
    `${headline}${more.length > 0 ? ` (+${more.length} more)` : ""}.`,
    ...advice,
    decided > 0 && `${decided}/${applicable} cases measured.`,
  ];
  const line = hanging(words.filter(Boolean).join(" "));
  return worst ? line.replace(severity, painted(worst.status, severity)) : line;
}

function headed({ status, severity, defect }: ReportedFinding, rest: string): string {
  const id = status === "fail" ? `${defect.id} (${severity})` : defect.id;
  return hanging(`${status.toUpperCase()} ${id}${rest}`).replace(/^\w+/, (word) => painted(status, word));
}

/** A title that the ranking has just given is not repeated. */
function findingInBrief(finding: ReportedFinding, headlines: Set<string | undefined>): string {
  const title = headlines.has(finding.title) ? "" : `: ${finding.title}`;
  return headed(finding, ` on ${say.affectedHosts(finding, 4)}${title}`);
}

function findingInDetail(finding: ReportedFinding): string {
  const { affected, cases, blocked, defect } = finding;
  const shown = affected.slice(0, 8);
  const workaround = bestWorkaround(finding);
  const lines = [
    ...shown.map(([{ result }]) => `${say.targetName(result)}, ${flags(result)}: ${clip(result.summary, 300)}`),
    affected.length > shown.length && `And ${plural(affected.length - shown.length, "more target")}.`,
    say.caseList(cases) !== defect.id && `Seen in: ${say.caseList(cases)}.`,
    blocked.length > 0 && `Blocks: ${say.caseList(blocked, 6)}.`,
    ...say.causesOf(finding).map(({ cause, hosts }) => `Cause${affected.length > 1 ? ` on ${hosts}` : ""}: ${cause}`),
    workaround === noWorkaround ? workaround : workaround && `Workaround: ${workaround}`,
    defect.remedy && `Remedy: ${defect.remedy}`,
  ];
  return [headed(finding, `: ${finding.title}`), ...lines.flatMap((line) => (line ? hanging(line, "  ") : []))].join(
    "\n",
  );
}

const flags = ({ outcome, intermittent, expected }: Result) =>
  [outcome, intermittent && "intermittent", expected && "expected"].filter(Boolean).join(", ");

function gapLines(gap: Gap, detailed: boolean): string[] {
  const { status, outcome, cases } = gap;
  const bySummary = (name: (known: DatedCase) => string) =>
    groupsOf(cases, (known) => name(known) + known.result.summary);
  if (outcome === "no-key") {
    return bySummary(({ result }) => result.provider).map(([{ result }]) =>
      hanging(`Skipped ${result.provider}: ${result.summary}`),
    );
  }
  // An error that stops a target is one problem, however many cases it stopped.
  if (status === "error") {
    return groupsOf(cases, ({ result }) => say.targetName(result)).map((alike) => {
      const { result } = alike[0];
      const what = alike.length > 1 ? plural(alike.length, "case") : say.caseName(result);
      const heading = wrap(`ERROR ${say.targetName(result)}: ${what} ${flags(result)}`, "");
      return `${heading.replace("ERROR", painted(status, "ERROR"))}\n${wrap(result.summary, "  ")}`;
    });
  }
  const blockers = [...new Set(cases.flatMap(({ result }) => result.blockedByDefect ?? []))];
  const reason = blockers.length > 0 ? `Blocked by ${say.firstFew(blockers, 4)}.` : say.gapReason(gap);
  const heading = detailed ? `${cases.length} ${status} (${outcome}): ` : `${cases.length} ${status}: `;
  const reasons = bySummary(() => "");
  if (blockers.length > 0 || outcome === "not-applicable") return [hanging(heading + reason)];
  if (reasons.length === 1) return [hanging(heading + clip(gap.summary, 300))];
  const examples = detailed ? reasons.slice(0, 4) : [];
  return [
    hanging(heading + reason),
    ...examples.map((alike) => hanging(`${say.caseList(alike, 2)}: ${clip(alike[0].result.summary, 200)}`, "  ")),
  ];
}

function totals({ results, usage }: Run, { findings, rows }: Report, verbose: boolean): string {
  const affected = rows.filter((row) => row.findings.length > 0);
  const where = affected.length > 0 && rows.length > 1 ? ` on ${affected.length} of ${rows.length} targets` : "";
  const adapted = rows.flatMap((row) => {
    const adaptations = new Set(row.cases.flatMap(({ result }) => result.adaptations ?? []));
    return adaptations.size > 0 ? [`Adapted to ${say.targetName(row)}: ${[...adaptations].join(", ")}.`] : [];
  });
  const unconfirmed = results
    .filter((result) => result.unconfirmed)
    .map(
      (result) =>
        `Unconfirmed: ${say.caseName(result)} on ${say.targetName(result)} was ${say.readingText(result)} once, and not again. History keeps its earlier verdict.`,
    );
  const unmet = results
    .filter((result) => result.unmet)
    .map(
      (result) =>
        `Required to pass by expect: ${say.caseName(result)} on ${say.targetName(result)}, which is ${say.readingText(result)}.`,
    );
  const lines = [
    ...unmet,
    ...unconfirmed,
    ...adapted,
    `${plural(findings.length, "defect")}${where}. ${verbose ? "" : "--verbose shows every verdict."}`,
    `${plural(usage.requests, "request")} for ${plural(results.length, "case")}, ${usage.inputTokens} input and ${usage.outputTokens} output tokens.`,
  ];
  return lines.map((line) => hanging(line)).join("\n");
}

export function statusCounts(results: Result[]): string {
  const counts = statusesWorstFirst.map((status) => [
    results.filter((result) => result.status === status).length,
    status,
  ]);
  return counts.flatMap(([count, status]) => (count ? [`${count} ${status}`] : [])).join(", ");
}

/** Wrapped, with the lines after the first set further in. */
export const hanging = (text: string, indent = ""): string => indent + wrap(text, `${indent}  `).trimStart();

/** Each line is made harmless after wrapping, since wrapping may bring a CI command to the start of one. */
export function wrap(text: string, indent: string): string {
  const room = width - indent.length - 1;
  const lines = clip(oneLine(text), 2000).match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S{1,${room}}`, "gu")) ?? [];
  return lines.map((line) => indent + oneLine(line)).join("\n");
}
