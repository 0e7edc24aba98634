import { groupBy } from "../../group.ts";
import { changesIn } from "../../results/changes.ts";
import type { FileContent, OutputFile } from "../../results/folder.ts";
import { eventsIn } from "../events.ts";
import { closedFindingMarkdown, findingMarkdown } from "../finding-markdown.ts";
import { closedFindingJson, resultsJson } from "../json.ts";
import { indexMarkdown, notices } from "../markdown.ts";
import { list, paragraphs, section, text } from "../markdown-syntax.ts";
import type { Report } from "../model.ts";
import { badgePath, findingPath, providerPath } from "../paths.ts";
import { affectedText } from "../wording.ts";
import { badge } from "./badge.tsx";
import { feed } from "./feed.ts";
import { ClosedFindingPage, FindingPage } from "./finding-page.tsx";
import { FrontPage, tagline } from "./front-page.tsx";
import { html } from "./layout.tsx";
import { MethodPage } from "./method-page.tsx";
import { ProviderPage } from "./provider-page.tsx";
import { addressScript, filterScript } from "./scripts.ts";
import { icon, style } from "./style.ts";

const file = (path: string, content: () => FileContent): OutputFile => ({ paths: [`site/${path}`], content });

/** Servers often name no charset for these. Our own words are ASCII, and a byte order mark covers anyone else's. */
function textFile(path: string, content: () => string): OutputFile {
  const marked = (page: string) => (/\P{ASCII}/u.test(page) ? `\ufeff${page}` : page);
  return file(path, () => marked(content()));
}

/** Each is made only when it is written, so one page at a time is in memory. */
export function siteFiles(report: Report): OutputFile[] {
  const changes = changesIn(report.cases);
  const events = eventsIn(changes, report);
  const changesOf = groupBy(changes, ({ provider }) => provider);
  return [
    file("style.css", () => style),
    file("icon.svg", () => icon),
    file("filter.js", () => filterScript),
    file("address.js", () => addressScript),
    ...report.findings.flatMap((finding) => [
      textFile(findingPath(finding.defect.id, "md"), () => findingMarkdown(report, finding, "site")),
      file(findingPath(finding.defect.id, "html"), () => html(<FindingPage report={report} finding={finding} />)),
    ]),
    ...report.closed.flatMap((defect) => [
      file(findingPath(defect, "json"), () => closedFindingJson(report, defect)),
      textFile(findingPath(defect, "md"), () => closedFindingMarkdown(report, defect)),
      file(findingPath(defect, "html"), () => html(<ClosedFindingPage report={report} defect={defect} />)),
    ]),
    ...[...report.providers].flatMap(([provider, rows]) => [
      file(badgePath(provider), () => badge(report, rows)),
      file(providerPath(provider), () =>
        html(<ProviderPage report={report} provider={provider} rows={rows} changes={changesOf.get(provider)} />),
      ),
    ]),
    file("method.html", () => html(<MethodPage report={report} />)),
    file("feed.xml", () => feed(report, events)),
    file("results.json", () => resultsJson(report)),
    textFile("index.md", () => indexMarkdown(report)),
    textFile("llms.txt", () => llmsText(report)),
    file("index.html", () => html(<FrontPage report={report} events={events} />)),
  ];
}

function llmsText(report: Report): string {
  const findings = report.findings.map(
    (finding) =>
      `[${text(finding.title)}](${findingPath(finding.defect.id, "md")}): ${finding.severity}; ${text(affectedText(finding))}`,
  );
  const data = [
    "[Hosts and matrix](index.md): each model's hosts by their worst defect, and every verdict",
    "[Results](results.json): the same as JSON, with dates",
    "[Changes](feed.xml): an Atom feed",
    "[Method](method.html): how a verdict is reached",
  ];
  const sections = [section("Findings", list(findings)), section("Data", list(data))];
  return `${paragraphs("# Tool-call conformance", `> ${tagline}`, notices(report), sections)}\n`;
}
