// issue.md: one fault on one target, told to the people who can mend it, with nothing to look up elsewhere.

import type { OutputFile } from "../results/folder.ts";
import { type Evidence, isOfClient, type Result } from "../schema/run.ts";
import { clip } from "../text.ts";
import type { DatedCase } from "./cases.ts";
import { contrastOf, differenceOf, replyFacts, upstreamMessages } from "./evidence.ts";
import { type Finding, titleOf } from "./findings.ts";
import { notices } from "./markdown.ts";
import { block, fitForTracker, list, paragraphs, prose, section, text, unlinked } from "./markdown-syntax.ts";
import type { Report } from "./model.ts";
import { issuePath } from "./paths.ts";
import { commandsFor, curlLine, variablesComment } from "./repro.ts";
import * as say from "./wording.ts";
import { isDependable } from "./workarounds.ts";

/** In characters. Together they stay within what a tracker takes. */
const longest = { line: 1500, request: 20_000, message: 5000, difference: 4000 };

const line = (value: string) => prose(unlinked(clip(value, longest.line)));

export function issueFiles(report: Report, finding: Finding, known: DatedCase): OutputFile[] {
  const { evidence } = known.result;
  if (!evidence) return [];
  const path = issuePath(known.result);
  return [{ paths: [path, `site/${path}`], content: () => issueMarkdown(report, finding, known, evidence) }];
}

function issueMarkdown(report: Report, { defect }: Finding, known: DatedCase, evidence: Evidence): string {
  const { result } = known;
  const probe = report.probes.get(result.probe);
  const title = titleOf(result, defect, probe);
  const contrast = contrastOf(result, probe);
  const workarounds = result.remedies.filter(isDependable);
  const sources = (defect.references ?? []).map(({ title, url }) => `[${text(title)}](${encodeURI(url)})`);
  const parts = [
    `# ${line(`${title} (${say.targetName(result)})`)}`,
    notices(report),
    line([result.summary, ...say.caveats(known)].join(" ")),
    list([
      `**Protocol:** ${line(result.dialect)}`,
      `**Check:** ${line(`${say.caseName(result)}, ${say.readingText(result)}. ${probe?.requirement ?? ""}`)}`,
      `**Impact:** ${line(defect.impact)}`,
      ...(result.cause ? [`**Cause:** ${line(result.cause)}`] : []),
      `**Dates:** ${say.datesText(known)}`,
    ]),
    contrast ? section("Expected", block(clip(contrast.expected, longest.line))) : "",
    contrast ? section("Actual", block(clip(contrast.actual, longest.line))) : "",
    isOfClient(result) ? clientReproduction(report, result, evidence) : reproduction(evidence),
    ...messages(result, evidence),
    section(
      "Remedies",
      list([
        ...(defect.remedy ? [`**Fix:** ${line(defect.remedy)}`] : []),
        ...workarounds.map(({ advice }) => `**Workaround for clients:** ${line(advice)}`),
      ]),
    ),
    section("Sources", list(sources)),
    `Found by canary, which calls this defect ${line(defect.id)}.`,
  ];
  return `${paragraphs(fitForTracker(parts))}\n`;
}

function reproduction(evidence: Evidence): string {
  const { trial, simulateUpstream } = evidence;
  const commands = [variablesComment(evidence), curlLine(trial, "request.json")];
  return section(
    "To reproduce",
    simulateUpstream &&
      "`canary simulate` can play the gateway's upstream. Signatures in the request hold only where they were issued.",
    "Save this as `request.json`:",
    excerpt(trial.request, longest.request, "request.json", "json"),
    block(commands.filter(Boolean).join("\n"), "sh"),
  );
}

function clientReproduction(report: Report, result: Result, { earlierReply = "", trial }: Evidence): string {
  return section(
    "To reproduce",
    block(commandsFor(report, result, "site"), "sh"),
    "The reply that the client was sent:",
    excerpt(earlierReply, longest.message, "earlier-reply.txt"),
    "Its request:",
    excerpt(trial.request, longest.request, "request.json", "json"),
  );
}

function messages(result: Result, evidence: Evidence): string[] {
  const { trial, control, changed = [] } = evidence;
  const fields = changed.map(({ field, sent, received }) => `${field}\n  in:  ${sent}\n  out: ${received}`).join("\n");
  const difference = (differenceOf(evidence) ?? []).map(({ sign, text }) => sign + text).join("\n");
  // Of a gateway that tries again and again, the first two tries tell the story.
  const upstream = upstreamMessages(trial).slice(0, 4);
  return [
    section("What the gateway changed", fields && block(clip(fields, longest.difference))),
    ...upstream.map(({ label, name, whole }) => section(line(label), excerpt(whole, longest.message, name))),
    section(`The reply: ${line(replyFacts(trial, result))}`, excerpt(trial.reply, longest.message, "reply.txt")),
    section(
      `The control: ${control ? line(replyFacts(control, result)) : ""}`,
      difference && ["From its request (-) to the one above (+):", block(clip(difference, longest.difference), "diff")],
      control && ["Its answer:", block(clip(control.answer, longest.line))],
    ),
  ];
}

/** `name` is the file beside issue.md that has it whole. */
function excerpt(whole: string, length: number, name: string, language?: string): string {
  const isCut = whole.length > length;
  return paragraphs(
    block(clip(whole, length), language),
    isCut && `Cut short here. Attach \`${name}\`, which has it all.`,
  );
}
