// Just enough of a CI runner to execute the shell steps of our workflows on this machine.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, finished, scratch } from "../support/cli.ts";

/** What git and npm need, and no provider's key. */
const needed = /^(PATH|HOME|npm_config_(registry|userconfig|cache)|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;
const bare = Object.fromEntries(Object.entries(process.env).filter(([name]) => needed.test(name)));

export const shell = (script, cwd, env = {}) =>
  finished(spawn("bash", ["-e", "-o", "pipefail", "-c", script], { cwd, env: { ...bare, ...env } }));

export async function must(script, cwd, env) {
  const { code, stdout, stderr } = await shell(script, cwd, env);
  if (code !== 0) throw new Error(`${script}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Runs a job's steps in `cwd`. `context` holds the value of each `${{ expression }}`. Actions are only noted. */
export async function runSteps(steps, cwd, context = {}, jobEnv = {}) {
  const files = scratch();
  const special = ["GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map((name) => [name, join(files, name)]);
  for (const [, path] of special) writeFileSync(path, "");
  const text = (name) => readFileSync(join(files, name), "utf8");
  const pairs = (name) => Object.fromEntries([...text(name).matchAll(/^(.+?)=(.*)$/gm)].map((match) => match.slice(1)));
  const expand = (value) => value.replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => context[expression] ?? "");

  const job = { failed: [], used: [], log: "" };
  for (const step of steps) {
    if (!(step.if ? holds(step.if, cwd) : job.failed.length === 0)) continue;
    if (step.uses) job.used.push(step.uses.split("@")[0]);
    if (!step.run) continue;
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)]);
    const env = {
      GITHUB_REF: "refs/heads/main",
      ...jobEnv,
      ...pairs("GITHUB_ENV"),
      ...Object.fromEntries([...special, ...own]),
    };
    const { code, stdout, stderr } = await shell(step.run, cwd, env);
    job.log += stdout + stderr;
    if (code !== 0) job.failed.push(`${step.name ?? step.run}: ${code}`);
  }
  return { ...job, outputs: pairs("GITHUB_OUTPUT"), summary: text("GITHUB_STEP_SUMMARY") };
}

function holds(condition, cwd) {
  const [, path] = condition.match(/^\$\{\{ !cancelled\(\) && hashFiles\('(.+)'\) != '' \}\}$/);
  return existsSync(join(cwd, path));
}

/** With shellcheck beside it, which it runs on every script. Installed from conda-forge unless it is on the PATH. */
export function actionlint(cwd) {
  const prefix = join(cache, "actionlint");
  const folders = [join(prefix, "bin"), ...process.env.PATH.split(delimiter)];
  if (!folders.some((folder) => existsSync(join(folder, "actionlint"))))
    execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "actionlint", "shellcheck"]);
  return shell("actionlint -no-color", cwd, { PATH: folders.join(delimiter) });
}
