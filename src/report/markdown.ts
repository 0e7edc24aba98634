import type { Change } from "../results/changes.ts";
import type { Case } from "../results/history.ts";
import type { Result, Transcript } from "../results/run.ts";
import { plural } from "../text.ts";
import { block, list, paragraphs, prose, section, table, text } from "./markdown-syntax.ts";
import { type Finding, type Report, worst } from "./model.ts";
import { findingPath, reproPath } from "./paths.ts";
import { canaryCommands, curlLine, downloads } from "./repro.ts";
import * as say from "./wording.ts";

export function notices({ simulated, note }: Report): string {
  return paragraphs(simulated && `> **Simulated.** ${say.simulatedNotice}`, note && `> ${prose(note)}`);
}

function verdict({ status, outcome }: Result): string {
  const words = `${say.legend[status].mark} ${status}: ${text(outcome)}`;
  return status === "fail" ? `**${words}**` : words;
}

function heading(report: Report): string {
  const counts = `${plural(report.findings.length, "finding")} on ${plural(report.rows.length, "target")}`;
  return paragraphs("# Tool-call conformance", notices(report), `${counts}, as of ${say.day(report.updatedAt)}.`);
}

function findingList({ findings }: Report, title: (finding: Finding) => string): string {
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
  const cell = (cases?: Case[]) => {
    if (!cases) return "";
    const { result, lapse } = worst(cases);
    return `${result.status === "pass" ? "✓ pass" : verdict(result)}${lapse ? " †" : ""}`;
  };
  const tables = [...report.groups].flatMap(([group, probes]) => [
    `### ${text(group)}`,
    table(
      ["Provider", "Model", ...probes.map(({ id }) => text(id))],
      report.rows.map((row) => [
        text(row.provider),
        text(row.model),
        ...probes.map(({ id }) => cell(row.byProbe.get(id))),
      ]),
    ),
  ]);
  const key =
    "A cell shows the worst of a probe's variants. † marks a verdict that the latest check could not confirm.";
  return section("Matrix", report.rows.length > 0 && [key, ...tables]);
}

function gaps(report: Report): string {
  const reasons = say.gaps(report);
  return section(
    "Not measured",
    list(reasons.map(({ row, reason }) => `${text(say.targetName(row))}: ${prose(reason)}`)),
  );
}

export function indexMarkdown(report: Report): string {
  const link = ({ title, probe }: Finding) => `[${text(title)}](${findingPath(probe.id, "md")})`;
  return `${paragraphs(heading(report), findingList(report, link), matrix(report), gaps(report))}\n`;
}

/** For a CI job's page, where relative links lead nowhere and GitHub drops anything over 1 MiB. */
export function summaryMarkdown(report: Report, changes: Change[]): string {
  const parts = [
    heading(report),
    section("Changes", list(changes.map((change) => text(say.changeText(change)))) || "None."),
    findingList(report, ({ title }) => text(title)),
    gaps(report),
    matrix(report),
  ];
  const fitting = parts.map((part) =>
    Buffer.byteLength(part) < 200_000 ? part : `${part.split("\n", 1)}\n\nToo long for this page; see the reports.`,
  );
  return `${paragraphs(fitting)}\n`;
}

function answer(known: Case): string {
  const { result } = known;
  const { trial, control, pairs } = result.evidence ?? {};
  const reply = (label: string, transcript: Transcript) => [
    `${label} (HTTP ${transcript.status}${pairs ? `. ${text(say.givenText(transcript))}` : ""}):`,
    block(transcript.answer),
  ];
  const folder = `../${reproPath(result)}`;
  return paragraphs(
    `### ${text(say.targetName(result))}`,
    `${verdict(result)}. ${prose([result.summary, ...say.caveats(known)].join(" "))}`,
    text(`${say.datesText(known)} ${say.servedText(result)}`),
    trial && reply("Its complete answer", trial),
    control && reply("Its answer to the unchanged twin", control),
    downloads(result)
      .map(({ name, label }) => `[${label}](${folder}/${name})`)
      .join(" · "),
  );
}

export function findingMarkdown(report: Report, finding: Finding): string {
  const { probe, example } = finding;
  const trial = example.evidence?.trial;
  const page = paragraphs(
    `# ${prose(finding.title)}`,
    notices(report),
    list([
      `**Severity:** ${finding.severity}`,
      `**First seen:** ${say.day(finding.firstSeen)}; last confirmed ${say.day(finding.lastConfirmed)}`,
      `**Affected:** ${text(say.affectedText(finding))}`,
      `**Probe:** ${text(probe.id)}`,
    ]),
    section(
      "What was measured",
      prose(probe.requirement),
      prose(probe.method),
      trial && [
        `The request to ${text(say.targetName(example))}, in outline:`,
        block(
          trial.outline
            .map(({ role, text }) => `${role.padEnd(10)}${text.replaceAll("\n", "\n          ")}`)
            .join("\n"),
        ),
      ],
    ),
    section("What came back", finding.affected.map(answer)),
    section(
      "Every provider",
      table(
        ["Target", "Verdict", "Seen"],
        finding.cases.map((known) => [
          text(say.targetName(known.result)),
          verdict(known.result),
          text([known.result.summary, ...say.caveats(known)].join(" ")),
        ]),
      ),
    ),
    section(
      "Cause",
      list(finding.causes.map(({ cause, results }) => `${prose(cause)} (${text(say.providerList(results))})`)),
    ),
    section("Why it matters", prose(probe.impact)),
    section(
      "Remedies",
      list(
        finding.remedies.map(
          (remedy) => `${prose(`\`${remedy.id}\`: ${remedy.advice}`)} ${text(say.remedyText(remedy))}`,
        ),
      ),
    ),
    section(
      "Run it yourself",
      say.runItYourself,
      block(canaryCommands(report, example), "sh"),
      trial && [
        `Or send the [request](../${reproPath(example)}/request.json) by hand:`,
        block(curlLine(trial, "request.json"), "sh"),
      ],
    ),
    "[All findings](../index.md)",
  );
  return `${page}\n`;
}
