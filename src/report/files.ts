// Every file that is derived from history, and where it goes.

import type { OutputFile } from "../results/folder.ts";
import { findingMarkdown } from "./finding-markdown.ts";
import { issueFiles } from "./issue.ts";
import { findingJson } from "./json.ts";
import { indexMarkdown } from "./markdown.ts";
import type { Report } from "./model.ts";
import { findingPath } from "./paths.ts";
import { reproFiles } from "./repro.ts";
import { siteFiles } from "./site/files.tsx";

export function reportFiles(report: Report): OutputFile[] {
  // Pages come after what they link to, for the sake of a reader who arrives meanwhile.
  return [
    ...report.findings.flatMap((finding) => {
      const json = findingPath(finding.defect.id, "json");
      return [
        ...finding.cases.flatMap(({ result }) => reproFiles(report, result)),
        ...finding.cases.flatMap((known) => issueFiles(report, finding, known)),
        { paths: [json, `site/${json}`], content: () => findingJson(report, finding) },
        { paths: [findingPath(finding.defect.id, "md")], content: () => findingMarkdown(report, finding, "folder") },
      ];
    }),
    { paths: ["index.md"], content: () => indexMarkdown(report) },
    ...siteFiles(report),
  ];
}
