// index.md, and its twin for a CI job's page.

import { groupBy } from "../group.ts";
import type { Change } from "../results/changes.ts";
import type { Reading } from "../results/history.ts";
import { plural } from "../text.ts";
import { type DatedCase, worst } from "./cases.ts";
import type { Finding } from "./findings.ts";
import { list, paragraphs, prose, section, table, text } from "./markdown-syntax.ts";
import type { Report, Row } from "./model.ts";
import { findingPath } from "./paths.ts";
import { coverageText, notesOn, type RankedHost } from "./ranking.ts";
import { unmeasured } from "./unmeasured.ts";
import * as say from "./wording.ts";

type Title = (finding: Finding) => string;

export function notices(report: Report): string {
  return paragraphs(say.notices(report).map(({ label, text }) => `> ${label && `**${label}** `}${prose(text)}`));
}

export function verdict({ status, outcome }: Reading): string {
  const words = `${status}: ${text(outcome)}`;
  return status === "fail" ? `**${words}**` : words;
}

function heading(report: Report): string {
  const counts = `${plural(report.findings.length, "finding")} on ${plural(report.rows.length, "target")}`;
  return paragraphs("# Tool-call conformance", notices(report), `${counts}, as of ${say.day(report.updatedAt)}.`);
}

function ranking(report: Report, title: Title): string {
  const { heading, target } = say.rankingWords(report);
  const line = (model: string, host: RankedHost) => {
    const { row, place, headline } = host;
    const [finding] = row.findings;
    return [
      String(place ?? "-"),
      text(row.model === model ? say.hostName(row) : say.targetName(row)),
      finding ? `**${finding.severity}**: ${title(finding)}` : text(headline),
      text(notesOn(host)),
      coverageText(row.coverage),
    ];
  };
  const tables = report.rankings.flatMap(({ model, hosts }) => [
    `### ${text(model)}`,
    table(
      ["Place", target, "Worst defect", "Workaround and notes", "Measured"],
      hosts.map((host) => line(model, host)),
    ),
  ]);
  return section(heading, tables);
}

function findingList({ findings }: Report, title: Title): string {
  const rows = findings.map((finding) => [
    finding.severity,
    title(finding),
    text(say.affectedText(finding)),
    say.day(finding.firstSeen),
  ]);
  return section(
    "Findings",
    rows.length > 0 ? table(["Severity", "Finding", "Affected", "First seen"], rows) : "None.",
  );
}

function matrix(report: Report): string {
  const cell = (cases?: DatedCase[]) => {
    if (!cases) return "";
    const { result, old, lastConfirmed } = worst(cases);
    return `${result.status === "pass" ? "pass" : verdict(result)}${old ? ` (old: ${say.day(lastConfirmed)})` : ""}`;
  };
  const line = (row: Row, probes: string[]) => {
    const byProbe = groupBy(row.cases, ({ result }) => result.probe);
    return [text(say.hostName(row)), text(row.model), ...probes.map((id) => cell(byProbe.get(id)))];
  };
  const tables = [...report.groups].flatMap(([group, probes]) => {
    const ids = probes.map(({ id }) => id);
    const rows = report.rows.map((row) => line(row, ids));
    return [`### ${text(group)}`, table(["Provider", "Model", ...ids.map(text)], rows)];
  });
  const key = "A cell shows the worst of a probe's variants. A verdict that later runs did not recheck has its date.";
  return section("Matrix", report.rows.length > 0 && [key, ...tables]);
}

function gaps(report: Report): string {
  const reasons = unmeasured(report).map(({ row, reason }) => `${text(say.targetName(row))}: ${prose(reason)}`);
  return section("Not measured", list(reasons));
}

export function indexMarkdown(report: Report): string {
  const link: Title = ({ title, defect }) => `[${text(title)}](${findingPath(defect.id, "md")})`;
  return `${paragraphs(heading(report), ranking(report, link), findingList(report, link), gaps(report), matrix(report))}\n`;
}

/** For a CI job's page, where relative links lead nowhere and GitHub drops anything over 1 MiB. */
export function summaryMarkdown(report: Report, changes: Change[]): string {
  const plain: Title = ({ title }) => text(title);
  const parts = [
    heading(report),
    section("Changes", list(changes.map((change) => text(say.changeText(change)))) || "None."),
    ranking(report, plain),
    findingList(report, plain),
    gaps(report),
    matrix(report),
  ];
  const fitting = parts.map((part) =>
    Buffer.byteLength(part) < 170_000 ? part : `${part.split("\n", 1)}\n\nToo long for this page; see the reports.`,
  );
  return `${paragraphs(fitting)}\n`;
}
