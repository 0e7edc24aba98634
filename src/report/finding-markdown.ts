import { groupBy } from "../group.ts";
import { targetKey } from "../results/history.ts";
import type { Result, Transcript } from "../schema/run.ts";
import type { DatedCase, Some } from "./cases.ts";
import { contrastOf, differenceOf, replyFacts, upstreamMessages } from "./evidence.ts";
import { defectText, type Ending } from "./findings.ts";
import { notices, verdict } from "./markdown.ts";
import { block, list, paragraphs, prose, section, table, text } from "./markdown-syntax.ts";
import type { Report, ReportedFinding } from "./model.ts";
import { issuePath, reproPath } from "./paths.ts";
import { commandsFor, downloads, type FindingSource } from "./repro.ts";
import * as say from "./wording.ts";
import { workaroundsFor } from "./workarounds.ts";

/** `place` is where the reader has this page, which decides how they can reproduce it. */
export function findingMarkdown(report: Report, finding: ReportedFinding, place: FindingSource): string {
  const { defect, cases, affected, clean, untested } = finding;
  const probes = [...new Set(cases.flatMap(({ result }) => report.probes.get(result.probe) ?? []))];
  const blocked = groupBy(finding.blocked, ({ result }) => targetKey(result));
  const others = [...clean, ...untested].map(([known]) => [
    text(say.targetName(known.result)),
    verdict(known.result),
    known.verdicts.length > 0 ? say.datesText(known) : "",
  ]);
  const page = paragraphs(
    `# ${prose(finding.title)}`,
    notices(report),
    prose(defect.impact),
    probes.some(({ group }) => group === "signature") && say.aboutSignatures,
    list([
      `**Severity:** ${finding.severity}`,
      `**Affected:** ${text(say.affectedText(finding))}`,
      `**Dates:** ${say.datesText(finding)}`,
      `**Defect:** ${text(defect.id)}`,
    ]),
    section("Cause", list(say.causesOf(finding).map(({ cause, hosts }) => `${prose(cause)} (${text(hosts)})`))),
    section(
      "Remedies",
      list([
        ...workaroundsFor(finding).map(({ id, advice, record }) => `${prose(`\`${id}\`: ${advice}`)} ${text(record)}`),
        ...(defect.remedy ? [`**For the owner:** ${prose(defect.remedy)}`] : []),
      ]),
    ),
    section(
      "Evidence",
      affected.map((some) => target(report, some, blocked.get(targetKey(some[0].result)), place)),
    ),
    endings(report.endings.get(defect.id)),
    section("Other targets", others.length > 0 && table(["Target", "Verdict", "When"], others)),
    section(
      "What was measured",
      probes.map(({ id, requirement, method }) => `**${text(id)}.** ${prose(requirement)} ${prose(method)}`),
    ),
    section("Sources", list((defect.references ?? []).map(({ title, url }) => `[${text(title)}](${encodeURI(url)})`))),
    "[All findings](../index.md)",
  );
  return `${page}\n`;
}

/** For a link that outlives the finding. */
export function closedFindingMarkdown(report: Report, defect: string): string {
  const ended = report.endings.get(defect) ?? [];
  const title = `# ${say.closingText(ended)}: ${prose(defectText(defect, report).title)}`;
  return `${paragraphs(title, notices(report), endings(ended), "[All findings](../index.md)")}\n`;
}

function endings(ended: Ending[] = []): string {
  const lines = ended.map((ending) => `${text(say.targetName(ending.cases[0].result))}: ${say.endingText(ending)}`);
  return section("No longer seen on", list(lines));
}

function target(
  report: Report,
  [first, ...more]: Some<DatedCase>,
  blocked: DatedCase[] | undefined,
  place: FindingSource,
) {
  const { result } = first;
  const seen = (known: DatedCase) =>
    `${text(say.caseName(known.result))}, ${verdict(known.result)}. ${prose([known.result.summary, ...say.caveats(known), say.datesText(known)].join(" "))}`;
  const links = downloads(result).map(({ name }) => `[${name}](../${reproPath(result)}/${name})`);
  return paragraphs(
    `### ${text(say.targetName(result))}`,
    seen(first),
    text(`${say.servedText(result)} ${say.adaptedText([first])}`),
    evidence(report, result),
    more.length > 0 && ["Also seen in:", list(more.map(seen))],
    blocked && `It blocks: ${text(say.caseList(blocked, Infinity))}.`,
    links.length > 0 && `To reproduce it: ${links.join(", ")}`,
    links.length > 0 && block(commandsFor(report, result, place), "sh"),
    links.length > 0 && `To report it: [issue.md](../${issuePath(result)})`,
  );
}

function evidence(report: Report, result: Result): string[] {
  if (!result.evidence) return [];
  const { trial, control } = result.evidence;
  const contrast = contrastOf(result, report.probes.get(result.probe));
  const outline = trial.outline.map(({ role, text }) => role.padEnd(10) + text.replaceAll("\n", "\n".padEnd(11)));
  const reply = (label: string, transcript: Transcript) => [
    `${label} (${text(replyFacts(transcript, result))}):`,
    block(transcript.answer),
  ];
  const difference = differenceOf(result.evidence) ?? [];
  return [
    contrast ? [list([`**Expected:** ${text(contrast.expected)}`, `**Actual:** ${text(contrast.actual)}`])] : [],
    [
      `The request${trial.sentTo ? ` to ${text(say.targetName(trial.sentTo))}` : ""}, in outline:`,
      block(outline.join("\n")),
    ],
    upstreamMessages(trial).flatMap(({ label, shown }) => [`${text(label)}:`, block(shown)]),
    reply("Its complete answer", trial),
    control ? reply("The answer to the control", control) : [],
    difference.length > 0
      ? [
          "From the control's request (-) to the trial's (+):",
          block(difference.map(({ sign, text }) => sign + text).join("\n"), "diff"),
        ]
      : [],
  ].flat();
}
