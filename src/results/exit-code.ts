import type { Result } from "../schema/run.ts";
import type { Change } from "./changes.ts";

export type FailOn = "fail" | "change" | "never";

/** What storing a run showed. */
export interface News {
  changes: Change[];
  /** One sentence for each thing that should have been measured and was not, beyond the results' own errors. */
  gaps: string[];
  /** How it differs from a baseline, which then takes the place of history. */
  comparison?: { differences: { kind: string; regression: boolean }[]; gaps: string[] };
}

export const wasMeasured = ({ status }: Result): boolean => status !== "error" && status !== "skipped";

/** 1 for something unexpected, else 3 if something could not be measured, else 0. */
export function exitCode(results: Result[], news: News, failOn: FailOn): number {
  if (failOn === "never") return 0;
  const unmet = results.filter((result) => result.unmet);
  if (unmet.some(wasMeasured) || isUnexpected(results, news, failOn)) return 1;
  const errors = results.filter(({ status, expected }) => status === "error" && !expected);
  return [errors, unmet, news.gaps, news.comparison?.gaps ?? []].some(({ length }) => length > 0) ? 3 : 0;
}

function isUnexpected(results: Result[], { changes, comparison }: News, failOn: FailOn): boolean {
  if (comparison) {
    // A fix that the baseline does not record leaves the defect free to return.
    return comparison.differences.some(
      ({ kind, regression }) => regression || (failOn === "change" && kind === "fixed"),
    );
  }
  if (failOn === "change") return changes.some(({ expected }) => !expected);
  return results.some(({ status, expected }) => status === "fail" && !expected);
}
