// `--baseline`, for each command that makes a run.

import { resolve } from "node:path";
import { readRun, runFileAt } from "../gate/baseline.ts";
import type { RunComparison } from "../gate/compare.ts";
import { comparisonMarkdown, comparisonText } from "../gate/wording.ts";
import { exitCode, type FailOn, type News } from "../results/exit-code.ts";
import type { Run } from "../schema/run.ts";
import { addToJobSummary } from "./publish.ts";
import { warn } from "./warn.ts";

/** Call it before the run: a bad file must cost nothing, and the run may overwrite this one. */
export async function readBaseline(path: string | undefined, out: string): Promise<Run | undefined> {
  if (path === undefined) return undefined;
  const baseline = await readRun(path);
  if (resolve(runFileAt(path)) === resolve(out, "latest.json"))
    warn(
      "this run replaces its baseline, so the next will take whatever it finds for known. Keep a copy to avoid that.",
    );
  return baseline;
}

/** Tells how the run differs from the baseline, and returns the exit code. */
export function holdToBaseline(
  comparison: RunComparison,
  news: News,
  options: { json?: boolean; failOn: FailOn },
): number {
  const code = (failOn: FailOn) => exitCode(comparison.run.results, { ...news, comparison }, failOn);
  (options.json ? console.error : console.log)(
    `\nCompared with the baseline\n${comparisonText(comparison, code("fail"))}`,
  );
  addToJobSummary(() => `\n${comparisonMarkdown(comparison, code("fail"))}`, process.env);
  return code(options.failOn);
}
