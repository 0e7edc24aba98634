import type { Change } from "./history.ts";
import type { Result } from "./run.ts";

export type FailOn = "fail" | "change" | "never";

/** 1 for an unexpected `fail` (or change), else 3 if something could not be measured, else 0. */
export function exitCode(results: Result[], changes: Change[], failOn: FailOn): number {
  if (failOn === "never") return 0;
  const unexpected = (status: string) => results.some((result) => result.status === status && !result.expected);
  if (failOn === "fail" ? unexpected("fail") : changes.some((change) => !change.expected)) return 1;
  return unexpected("error") ? 3 : 0;
}
