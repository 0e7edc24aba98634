// Every file that is derived from history, and where it goes.

import type { OutputFile } from "../results/folder.ts";
import { schemaVersion } from "../results/run.ts";
import { jsonLines } from "../results/stored.ts";
import { findingMarkdown, indexMarkdown } from "./markdown.ts";
import type { Finding, Report } from "./model.ts";
import { findingPath } from "./paths.ts";
import { reproFiles } from "./repro.ts";
import { siteFiles } from "./site/files.tsx";

/** The site carries its own copy, so that it can be published alone. */
const alsoOnSite = (path: string) => [path, `site/${path}`];

export function reportFiles(report: Report): OutputFile[] {
  // Pages come after what they link to, for the sake of a reader who arrives meanwhile.
  return [
    ...report.findings.flatMap((finding) => [
      ...finding.affected.flatMap(({ result }) => reproFiles(report, result)),
      { paths: alsoOnSite(findingPath(finding.probe.id, "json")), content: () => findingJson(report, finding) },
      { paths: alsoOnSite(findingPath(finding.probe.id, "md")), content: () => findingMarkdown(report, finding) },
    ]),
    { paths: alsoOnSite("index.md"), content: () => indexMarkdown(report) },
    ...siteFiles(report),
  ];
}

function findingJson({ simulated, note }: Report, finding: Finding): Iterable<string> {
  const { probe, title, severity, firstSeen, lastConfirmed } = finding;
  const { requirement, method, impact } = probe;
  const about = { probe: probe.id, title, severity, firstSeen, lastConfirmed, requirement, method, impact };
  return jsonLines({ schemaVersion, simulated, note, ...about, results: finding.cases.map(({ result }) => result) });
}
