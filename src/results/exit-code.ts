import type { Change } from "./changes.ts";
import type { Result } from "./run.ts";

export type FailOn = "fail" | "change" | "never";

/** What storing a run showed. */
export interface News {
  changes: Change[];
  /** One sentence for each thing that should have been measured and was not, beyond the results' own errors. */
  gaps: string[];
}

/** 1 for an unexpected `fail` (or change), else 3 if something could not be measured, else 0. */
export function exitCode(results: Result[], { changes, gaps }: News, failOn: FailOn): number {
  if (failOn === "never") return 0;
  const unexpected = (status: string) => results.some((result) => result.status === status && !result.expected);
  if (failOn === "fail" ? unexpected("fail") : changes.some((change) => !change.expected)) return 1;
  return unexpected("error") || gaps.length > 0 ? 3 : 0;
}
