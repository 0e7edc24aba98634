import type { Content, OutputFile } from "../../results/folder.ts";
import { schemaVersion } from "../../results/run.ts";
import { jsonLines } from "../../results/stored.ts";
import { notices } from "../markdown.ts";
import { list, paragraphs, section, text } from "../markdown-syntax.ts";
import { changesIn, type Report } from "../model.ts";
import { badgePath, findingPath, providerPath } from "../paths.ts";
import { affectedText } from "../wording.ts";
import { badge } from "./badge.tsx";
import { feed } from "./feed.ts";
import { FindingPage } from "./finding-page.tsx";
import { FrontPage, tagline } from "./front-page.tsx";
import { html } from "./layout.tsx";
import { filterScript } from "./matrix.tsx";
import { MethodPage } from "./method-page.tsx";
import { ProviderPage } from "./provider-page.tsx";
import { icon, style } from "./style.ts";

const file = (path: string, content: () => Content): OutputFile => ({ paths: [`site/${path}`], content });

export function siteFiles(report: Report): OutputFile[] {
  const changes = changesIn(report.cases);
  return [
    file("style.css", () => style),
    file("icon.svg", () => icon),
    file("filter.js", () => filterScript),
    ...report.findings.map((finding) =>
      file(findingPath(finding.probe.id, "html"), () => html(<FindingPage report={report} finding={finding} />)),
    ),
    ...[...report.providers].flatMap(([provider, rows]) => [
      file(badgePath(provider), () => badge(rows, report.simulated)),
      file(providerPath(provider), () => html(<ProviderPage report={report} provider={provider} rows={rows} />)),
    ]),
    file("method.html", () => html(<MethodPage report={report} />)),
    file("feed.xml", () => feed(report, changes)),
    file("results.json", () => resultsJson(report)),
    file("llms.txt", () => llmsText(report)),
    file("index.html", () => html(<FrontPage report={report} changes={changes} />)),
  ];
}

/** The standing verdicts with their dates. Evidence is in each finding's own JSON. */
function resultsJson({ simulated, note, updatedAt, cases }: Report): Content {
  const results = cases.map(({ result, verdicts, lapse }) => {
    const { provider, model, probe, variant, streamed, status, outcome, intermittent, summary, remedies } = result;
    const { firstSeen, lastConfirmed } = verdicts.at(-1) ?? {};
    return {
      provider,
      model,
      probe,
      variant,
      streamed,
      status,
      outcome,
      intermittent,
      summary,
      remedies,
      firstSeen,
      lastConfirmed,
      lapse,
    };
  });
  return jsonLines({ schemaVersion, simulated, note, updatedAt, results });
}

function llmsText(report: Report): string {
  const findings = report.findings.map(
    (finding) =>
      `[${text(finding.title)}](${findingPath(finding.probe.id, "md")}): ${finding.severity}; ${text(affectedText(finding))}`,
  );
  const data = [
    "[Matrix](index.md): every target's verdict on every probe",
    "[Results](results.json): the same as JSON, with dates",
    "[Changes](feed.xml): an Atom feed",
    "[Method](method.html): how a verdict is reached",
  ];
  const sections = [section("Findings", list(findings)), section("Data", list(data))];
  return `${paragraphs("# Tool-call conformance", `> ${tagline}`, notices(report), sections)}\n`;
}
