import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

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
  const preload = ["--require", join(import.meta.dirname, "usage.cjs")];
  const child = spawn(process.execPath, [...preload, ...args], {
    cwd,
    env: {},
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const [stderr, usage, [code]] = await Promise.all([text(child.stderr), text(child.stdio[3]), once(child, "close")]);
  if (code > 1) throw new Error(`${args.join(" ")} exited with ${code}:\n${stderr.slice(-2000)}`);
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

/** The simulator in a process of its own, so that its work is not counted as canary's. */
export async function withSimulator(args, work) {
  const child = spawn(process.execPath, [canary, "simulate", "--port", "0", ...args], { env: {} });
  const [line] = await once(child.stdout, "data");
  return work(`${/http\S+/.exec(String(line))[0]}/v1`).finally(() => child.kill());
}

export function configFolder(providers) {
  const entries = Object.entries(providers).map(
    ([name, entry]) =>
      `  ${name}:\n${Object.entries(entry)
        .map(([key, value]) => `    ${key}: ${JSON.stringify(value)}\n`)
        .join("")}`,
  );
  return folder({ "providers.yaml": `providers:\n${entries.join("")}` });
}

export async function probe(providers, ...args) {
  const run = await measure([canary, "probe", ...args], configFolder(providers));
  return { ...run, ...JSON.parse(readFileSync(join(run.cwd, "reports/latest.json"), "utf8")).usage };
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export function print(name, value, target = "") {
  console.log(`${name.padEnd(52)}${value.padEnd(target ? 40 : 0)}${target}`);
}
