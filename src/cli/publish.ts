// What `canary probe` and `canary report` do with results: store them, write the reports, tell whoever listens.

import { appendFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
import { reportFiles } from "../report/files.ts";
import { junit } from "../report/junit.ts";
import { summaryMarkdown } from "../report/markdown.ts";
import { buildReport, type Report } from "../report/model.ts";
import { type Change, changesIn } from "../results/changes.ts";
import type { News } from "../results/exit-code.ts";
import { emptyHistory, fold } from "../results/fold.ts";
import { checkRoom, foreignFile, syncFiles } from "../results/folder.ts";
import { barelyDecided, lostKeys, refuseFutureDate, superseded } from "../results/gaps.ts";
import { type History, isBefore } from "../results/history.ts";
import { withLock } from "../results/lock.ts";
import { restoreModelNames } from "../results/migrate.ts";
import { readStored, writeStored } from "../results/stored.ts";
import type { Result, Run } from "../schema/run.ts";
import { UsageError } from "../usage-error.ts";
import { warn } from "./warn.ts";

export interface Published extends News {
  /** The path of the site's front page. */
  site: string;
}

const frontPage = (out: string) => join(out, "site", "index.html");

/** Finds out, before any token is spent, whether the results could be stored. Returns the history so far. */
export function prepareOutput(out: string, simulated: boolean): Promise<History | undefined> {
  return inFolder(out, async () => {
    const history = await historyFor(out, simulated);
    if (history) checkClock(out, history);
    const stored = statSync(join(out, "history.json"), { throwIfNoEntry: false })?.size ?? 0;
    checkRoom(out, stored + 2 ** 20);
    for (const folder of ["site", "findings", "repro"].map((name) => join(out, name)).filter(existsSync))
      checkRoom(folder, 1);
    return history;
  });
}

function checkClock(out: string, { updatedAt, cases }: History): void {
  const dates = [updatedAt, ...cases.map(({ checkedAt }) => checkedAt)];
  const advice = "replace that date, wherever it stands in the file, with the true time of that run";
  refuseFutureDate(join(out, "history.json"), dates, advice);
}

/** `parts` are the shards that `run` was merged from. */
export async function publish(run: Run, out: string, env: NodeJS.ProcessEnv, parts = [run]): Promise<Published> {
  let news: { report: Report; changes: Change[] } | undefined;
  let gaps: string[] = [];
  try {
    await inFolder(out, async () => {
      const history = (await historyFor(out, run.simulated)) ?? emptyHistory(run);
      restoreModelNames(history, run.targets);
      for (const sentence of parts.flatMap((part) => superseded(history, part))) warn(sentence);
      const changes = parts.flatMap((part) => fold(history, part));
      // The newest shard alone does not say whether all of them finished.
      if (run.interrupted) history.interrupted = true;
      gaps = [...lostKeys(history, run), ...barelyDecided(run)];
      // History first: every other file can be made again.
      writeStored(out, "history.json", history);
      news = { report: buildReport(history, publicName(out)), changes };
      writeStored(out, "latest.json", run);
      writeReports(out, news.report, run.results);
    });
  } catch (error) {
    if (news && error instanceof UsageError)
      error.message += " The verdicts are in history.json; canary report writes the rest.";
    throw error;
  } finally {
    // Once a change is in history no later run sees it, so it is told even if the reports failed.
    // A shard knows only part of the news, and leaves the telling to the merge.
    if (news && !run.shard) await announce(news.report, news.changes, env);
  }
  return { changes: news?.changes ?? [], gaps, site: frontPage(out) };
}

/** Writes the reports again from history. Returns the results and changes of the latest run. */
export function rebuild(out: string): Promise<Published & { results: Result[] }> {
  return inFolder(out, async () => {
    const history = await readStored(out, "history.json");
    if (!history)
      throw new UsageError(`${out} holds no history.json. Run canary probe first, or name the folder with --out.`);
    checkClock(out, history);
    const latest = await latestVerdicts(out);
    // Files of format 1 may hold secrets that their migration has now removed.
    if (history.cases.some(({ migrated }) => migrated)) writeStored(out, "history.json", history);
    if (latest?.migrated) writeStored(out, "latest.json", latest);
    const { cases } = writeReports(out, buildReport(history, publicName(out)), latest?.results);
    const since = latest?.startedAt ?? history.updatedAt;
    const changes = changesIn(cases).filter(({ at }) => !isBefore(at, since));
    const gaps = latest ? [...lostKeys(history, latest), ...barelyDecided(latest)] : [];
    if (latest?.interrupted) gaps.push("the latest run was interrupted.");
    return { results: latest?.results ?? cases.map(({ result }) => result), changes, gaps, site: frontPage(out) };
  });
}

/** Reports take their evidence from history. A migrated run is read whole, since it will be stored again. */
async function latestVerdicts(out: string): Promise<Run | undefined> {
  const brief = await readStored(out, "latest.json", ["turns", "evidence"]);
  return brief?.migrated ? readStored(out, "latest.json") : brief;
}

async function inFolder<Value>(out: string, work: () => Promise<Value>): Promise<Value> {
  try {
    mkdirSync(out, { recursive: true });
    return await withLock(out, work);
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall
      ? new UsageError(`Cannot write reports to ${out} (${message}). Mend that, or use another --out.`)
      : error;
  }
}

async function historyFor(out: string, simulated: boolean): Promise<History | undefined> {
  const foreign = foreignFile(out);
  if (foreign)
    throw new UsageError(`Reports would replace ${join(out, foreign)}, which canary did not write. Use another --out.`);
  const history = await readStored(out, "history.json");
  if (history && history.simulated !== simulated) {
    const [held, added] = simulated ? ["real", "simulated"] : ["simulated", "real"];
    throw new UsageError(`${out} holds ${held} results, which never mix with ${added} ones. Use another --out.`);
  }
  return history;
}

function writeReports(out: string, report: Report, latest?: Result[]): Report {
  const results = latest ?? report.cases.map(({ result }) => result);
  syncFiles(out, [...reportFiles(report), { paths: ["junit.xml"], content: () => junit(results, report) }]);
  return report;
}

/** Reports get published, so they name no folder above the working directory. */
function publicName(out: string): string {
  const path = relative(".", out);
  const name = path.startsWith("..") || isAbsolute(path) ? basename(resolve(out)) : path.replaceAll(sep, "/");
  return name.replace(/^-/, "./-") || ".";
}

export function addToJobSummary(markdown: () => string, env: NodeJS.ProcessEnv): void {
  try {
    if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, markdown());
  } catch (error) {
    warn(`the job summary was not written: ${(error as Error).message}`);
  }
}

/** The results are stored by now, so a failure here is only a warning. */
async function announce(report: Report, changes: Change[], env: NodeJS.ProcessEnv): Promise<void> {
  addToJobSummary(() => summaryMarkdown(report, changes), env);
  const url = env.CANARY_WEBHOOK_URL?.trim();
  if (!url || report.simulated || changes.length === 0) return;
  const { postChanges } = await import("../report/webhook.ts");
  const failure = await postChanges(changes, report, url, env);
  if (failure) warn(`the post to CANARY_WEBHOOK_URL failed: ${failure}`);
}
