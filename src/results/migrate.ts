// Brings files of format 1 up to date.

import { defectTexts } from "./defects.ts";
import type { History } from "./history.ts";
import { isProblem, type Run } from "./run.ts";

/** Fills in, in place, what format 1 lacks. */
export function migrate<File extends Run | History>(file: File): File {
  const cases = "cases" in file ? file.cases : file.results.map((result) => ({ result, verdicts: [] }));
  for (const { result, verdicts } of cases) {
    for (const each of [result, ...verdicts].filter(isProblem)) each.defect = result.probe;
    result.blockedByDefect = result.blockedBy;
  }
  const results = cases.map(({ result }) => result);
  file.defects = defectTexts(results, file.probes);
  return file;
}
