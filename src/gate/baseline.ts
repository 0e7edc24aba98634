// An earlier run that a later one is held to.

import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../group.ts";
import { readText } from "../read-text.ts";
import { targetKey } from "../results/history.ts";
import { recent, trialsOf } from "../results/rate.ts";
import type { Measured, Standing } from "../results/standing.ts";
import { parseStored } from "../results/stored.ts";
import { isProblem, type Run } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { caseIn } from "./pair-targets.ts";

/** Near the longest string that Node.js can hold. */
const mostMegabytes = 500;

export function runFileAt(path: string): string {
  try {
    return statSync(path).isDirectory() ? join(path, "latest.json") : path;
  } catch {
    // Reading it says what is wrong.
    return path;
  }
}

/** `path` is a latest.json under any name, or the folder that holds one. */
export async function readRun(path: string): Promise<Run> {
  const file = runFileAt(path);
  const text = await readText(createReadStream(file), file || '""', mostMegabytes);
  const wanted = "Name the latest.json of an earlier run, or what canary probe --json printed.";
  const refusal = (reason: string, advice = wanted) => new UsageError(oneLine(`${file} ${reason}. ${advice}`));
  if (text.trim() === "") throw refusal("is empty");
  return parseStored(text, "latest.json", file, refusal);
}

/** Looks up what a new result would differ from, so that the run can confirm the difference. */
export function standingsOf({ results }: Run): (measured: Measured) => Standing | undefined {
  const keyOf = (measured: Measured) => JSON.stringify([measured.model, measured.host, caseIn(measured)]);
  const byCase = groupBy(results, keyOf);
  return (measured) => {
    const alike = byCase.get(keyOf(measured)) ?? [];
    const result = alike.length === 1 ? alike[0] : alike.find((each) => targetKey(each) === targetKey(measured));
    if (!result) return undefined;
    const trials = isProblem(result) ? { seen: recent(trialsOf(result)) } : undefined;
    return { status: result.status, outcome: result.outcome, trials, mustBeDecided: result.status === "pass" };
  };
}
