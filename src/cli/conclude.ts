// How a command that made a run ends: it shows the run, publishes it, and gives the exit code.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compare, markedBy } from "../gate/compare.ts";
import { terminalReport } from "../report/terminal.ts";
import { changeText } from "../report/wording.ts";
import { exitCode, type FailOn } from "../results/exit-code.ts";
import type { History } from "../results/history.ts";
import { jsonLines } from "../results/stored.ts";
import type { Run } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { holdToBaseline } from "./baseline.ts";
import { publish } from "./publish.ts";
import { warn } from "./warn.ts";

export interface ConcludeOptions {
  json?: boolean;
  verbose?: boolean;
  failOn: FailOn;
}

interface Context {
  out: string;
  /** As they were before the run. */
  history: History | undefined;
  baseline: Run | undefined;
  warnings?: string[];
}

const interruptedCode = 130;

export async function conclude(measured: Run, context: Context, options: ConcludeOptions): Promise<number> {
  const { out, history, baseline, warnings = [] } = context;
  const comparison = baseline && compare(baseline, measured);
  const run = comparison ? markedBy(comparison) : measured;
  // The verdicts were paid for, so they are shown before anything that could fail.
  process.stdout.write(options.json ? [...jsonLines(run)].join("") : `${terminalReport(run, options.verbose)}\n`);
  const { changes, gaps, site } = await publish(run, out, process.env);
  const say = options.json ? console.error : console.log;
  // On a first run, the findings above are all the news.
  const news = history && !baseline ? changes : [];
  if (news.length > 0)
    say(`\nChanged since the last run:\n${news.map((change) => `  ${oneLine(changeText(change))}`).join("\n")}`);
  const code = comparison
    ? holdToBaseline(comparison, { changes, gaps }, options)
    : exitCode(run.results, { changes, gaps }, options.failOn);
  for (const sentence of [...gaps, ...warnings]) warn(sentence);
  say(`\nReports: ${resolve(out, "index.md")}\nOpen the site: ${pathToFileURL(resolve(site))}`);
  if (run.interrupted) return interruptedCode;
  return run.simulated ? 0 : code;
}
