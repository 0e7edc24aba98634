import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";

export const root = join(import.meta.dirname, "..");
export const canary = join(root, "bin/canary.js");

const workspace = mkdtempSync(join(tmpdir(), "canary-bench-"));
process.on("exit", () => rmSync(workspace, { recursive: true, force: true }));

/** A new folder that holds these files. */
export function folder(files = {}) {
  const path = mkdtempSync(join(workspace, "run-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(path, name), content);
  return path;
}

/** Runs Node.js with a bare environment. Times are in milliseconds, for the whole process. */
export async function measure(args, cwd = folder()) {
  const started = performance.now();
  const preload = ["--require", join(import.meta.dirname, "programs/usage.cjs")];
  const child = spawn(process.execPath, [...preload, ...args], {
    cwd,
    env: {},
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const [stderr, usage, [code]] = await Promise.all([text(child.stderr), text(child.stdio[3]), once(child, "close")]);
  // 1 is a finding, and 3 a run that left cases undecided.
  if (![0, 1, 3].includes(code)) throw new Error(`${args.join(" ")} exited with ${code}:\n${stderr.slice(-2000)}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  return {
    wall: performance.now() - started,
    cpu: (userCPUTime + systemCPUTime) / 1000,
    megabytes: maxRSS / 1024,
    cwd,
  };
}

/** Takes turns between the jobs, so that a busy moment hits them alike, and returns each one's medians. */
export async function medians(rounds, ...jobs) {
  const runs = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) for (const [at, job] of jobs.entries()) runs[at].push(await job());
  const median = (each, key) => each.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(rounds / 2)];
  return runs.map((each) => ({
    ...each[0],
    ...Object.fromEntries(["wall", "cpu", "megabytes"].map((key) => [key, median(each, key)])),
  }));
}

/** The median of three runs. */
export const typical = async (job) => (await medians(3, job))[0];

export const floor = (baseUrl, requests) =>
  measure([join(import.meta.dirname, "programs/floor.js"), baseUrl, requests]);

export const configFolder = (providers) => folder({ "providers.yaml": stringify({ providers }) });

export const readReport = (cwd, name) => JSON.parse(readFileSync(join(cwd, "reports", name), "utf8"));

/** Runs `canary probe` in a new folder, and adds its usage and results to the figures. */
export async function probe(providers, ...args) {
  const run = await measure([canary, "probe", ...args], configFolder(providers));
  const { usage, results } = readReport(run.cwd, "latest.json");
  // A run that broke off would look fast.
  const broken = results.find(({ status, outcome }) => status === "error" && outcome !== "not-run");
  if (broken) throw new Error(`${broken.probe} was not measured: ${broken.summary}`);
  return { ...run, ...usage, results };
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** `count` providers, each with the entry that `make` returns. */
export const labs = (count, make) => Object.fromEntries(times(count, (at) => [`lab-${at}`, make(at)]));

/** Model names that make the simulator sign its turns, and not. */
export const [signingModel, openModel] = ["gemini-3.8-flash", "open-model"];
