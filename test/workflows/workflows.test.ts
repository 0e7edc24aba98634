import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { read, readJson, result, runOf } from "../results/runs.ts";
import { canary, root, scratch, startCanary } from "../support/cli.ts";
import { freePort } from "../support/launch.ts";
import { actionlint, must, runSteps, shell } from "./runner.ts";

const examples = [...read(root, "docs/ci.md").matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
const [actionExample, shardExample, gitlabExample] = examples;
const workflowFile = ".github/workflows/canary.yml";
const commit = "git -c user.name=test -c user.email=test@example.com commit --quiet";
const installed = mkdtempSync(join(tmpdir(), "canary-"));

beforeAll(async () => {
  await must(`npm pack --silent --ignore-scripts --pack-destination "$TO"`, root, { TO: installed });
  await must("echo {} > package.json; npm install --save-dev --package-lock-only ./canary-probe-*.tgz", installed);
});
afterAll(() => rmSync(installed, { recursive: true }));

async function simulator(...faults) {
  const child = startCanary(["simulate", "--port", "0", ...faults.flatMap((fault) => ["--fault", fault])]);
  onTestFinished(() => child.kill());
  const [line] = await once(child.stdout, "data");
  child.stdout.resume();
  child.stderr.resume();
  return `${String(line).match(/http:\/\/[\d.:]+/)[0]}/v1`;
}

const provider = (name, url) =>
  `  ${name}: { dialect: openai-chat, baseUrl: "${url}", apiKeyEnv: TOGETHER_API_KEY, models: m }\n`;
const secrets = { "secrets.TOGETHER_API_KEY": "key-for-the-simulator" };

/** A user's repository after `canary init`, and its remote. */
async function repository(providers) {
  const [remote, home] = [scratch(), scratch()];
  cpSync(installed, home, { recursive: true });
  writeFileSync(join(home, "providers.yaml"), `providers:\n${providers}`);
  writeFileSync(join(home, ".gitignore"), "node_modules\nreports\n");
  await canary(["init"], { cwd: home });
  await must("git init --quiet --bare -b main", remote);
  await must(
    `git init --quiet -b main; git remote add origin "$R"; git add -A; ${commit} -m Start; git push -qu origin main`,
    home,
    { R: remote },
  );
  return {
    remote,
    home,
    history: async () => JSON.parse(await must("git show main:reports/history.json", remote)),
    async checkout() {
      const folder = scratch();
      await must('git clone --quiet --depth 1 "file://$R" .', folder, { R: remote });
      return folder;
    },
    async push(path, text) {
      await must("git pull --quiet", home);
      writeFileSync(join(home, path), text);
      await must(`git add -A; ${commit} -m Edit; git push --quiet`, home);
    },
  };
}

const toolOrder = ({ cases }) =>
  cases
    .filter(({ result }) => result.probe === "tool-order" && !result.variant)
    .map(({ verdicts }) => verdicts.map(({ outcome }) => outcome));

test("the generated workflow and the documented ones pass actionlint", async () => {
  const cwd = scratch();
  await must("git init --quiet", cwd);
  await canary(["init"], { cwd });
  await canary(["init", "--gateway", "--start", './gateway --name "a: b"'], { cwd });
  mkdirSync(join(cwd, "vendor/canary"), { recursive: true });
  cpSync(join(root, "action.yml"), join(cwd, "vendor/canary/action.yml"));
  writeFileSync(join(cwd, ".github/workflows/action.yml"), actionExample);
  writeFileSync(join(cwd, ".github/workflows/shards.yml"), shardExample);
  expect(await actionlint(cwd)).toEqual({ code: 0, stdout: "", stderr: "" });

  writeFileSync(join(cwd, ".github/workflows/action.yml"), actionExample.replace("args:", "arguments:"));
  expect((await actionlint(cwd)).stdout).toContain('input "arguments" is not defined');
});

test("the schedule is red on a change only, and always commits history and uploads the site", async () => {
  const repo = await repository(provider("gateway", await simulator()));
  const { steps } = parse(read(repo.home, workflowFile)).jobs.probe;
  const night = async (meanwhile) => {
    const cwd = await repo.checkout();
    await meanwhile?.();
    const job = await runSteps(steps, cwd, secrets);
    expect(job.used).toContain("actions/upload-pages-artifact");
    return job;
  };

  const first = await night(() => repo.push("README.md", "Pushed while the job ran."));
  expect(first.failed, first.log).toEqual([]);
  await repo.push("providers.yaml", `providers:\n${provider("gateway", await simulator("pair-by-position"))}`);
  const regression = await night();
  expect(regression.failed).toEqual(["Probe: 1"]);
  expect(regression.summary).toContain("Regressed: tool-order on gateway");
  expect((await night()).failed).toEqual([]);

  expect(toolOrder(await repo.history())).toEqual([["pairs-by-id", "swapped"]]);
  expect((await must("git log --format=%s main", repo.remote)).match(/Record canary results/g)).toHaveLength(3);
  expect(JSON.stringify(await repo.history())).not.toContain(secrets["secrets.TOGETHER_API_KEY"]);
});

test("the gate is red for any fail until there is a baseline, and then for a new one", async () => {
  const cwd = scratch();
  cpSync(installed, cwd, { recursive: true });
  cpSync(join(root, "test/package/gateway.js"), join(cwd, "gateway.mjs"));
  const [port, upstreamPort] = await Promise.all([freePort(), freePort()]);
  const start = `echo $$ > pid; exec node gateway.mjs "$MODE" ${port} ${upstreamPort}`;
  await canary(["init", "--gateway", "--base-url", `http://127.0.0.1:${port}/v1`, "--start", start], { cwd });
  writeFileSync(join(cwd, "providers.yaml"), read(cwd, "providers.yaml").replaceAll("8787", upstreamPort));
  const { steps } = parse(read(cwd, ".github/workflows/canary-gate.yml")).jobs.gate;
  const pullRequest = (MODE) =>
    runSteps(steps, cwd, {}, { MODE }).finally(() => process.kill(Number(read(cwd, "pid"))));
  const record = () => cpSync(join(cwd, "reports/latest.json"), join(cwd, "canary-baseline.json"));

  const first = await pullRequest("careless");
  expect(first.failed, first.log).toEqual(["Probe: 1"]);
  expect(first.used).toContain("actions/upload-artifact");
  record();
  const fix = await pullRequest("faithful");
  expect(fix, fix.log).toMatchObject({ failed: [], summary: expect.stringContaining("Fixed: tool-order") });
  record();
  expect(await pullRequest("careless")).toMatchObject({
    failed: ["Probe: 1"],
    summary: expect.stringContaining("Regression. New: tool-order"),
  });
});

test("where canary-probe is not a dependency, the workflow says so and fetches nothing", async () => {
  const cwd = scratch();
  await canary(["init"], { cwd });
  const job = await runSteps(parse(read(cwd, workflowFile)).jobs.probe.steps, cwd);
  expect(job).toMatchObject({
    failed: ["Install canary: 1"],
    log: expect.stringContaining("canary-probe is not a dependency"),
  });
  expect(job.used).not.toContain("actions/upload-pages-artifact");
});

test("the sharded workflow merges every provider into one report", async () => {
  const repo = await repository(
    provider("good", await simulator()) + provider("bad", await simulator("pair-by-position")),
  );
  const { env, jobs } = parse(shardExample);
  const merging = await repo.checkout();
  for (const shard of jobs.probe.strategy.matrix.shard) {
    const cwd = await repo.checkout();
    expect((await runSteps(jobs.probe.steps, cwd, { ...secrets, "matrix.shard": shard }, env)).failed).toEqual([]);
    cpSync(join(cwd, `shards/${shard}/latest.json`), join(merging, `shards/${shard}/latest.json`));
  }
  expect((await runSteps(jobs.merge.steps, merging, {}, env)).failed).toEqual([expect.stringMatching(/report.*: 1$/)]);
  expect(toolOrder(readJson(merging, "reports/history.json"))).toEqual([["pairs-by-id"], ["swapped"]]);
});

test("the GitLab pipeline publishes and commits, then turns red", async () => {
  const repo = await repository(provider("bad", await simulator("pair-by-position")));
  const { pages, verdict } = parse(gitlabExample);
  const cwd = await repo.checkout();
  const env = { CANARY_PUSH_URL: repo.remote, CI_COMMIT_BRANCH: "main", TOGETHER_API_KEY: "key-for-the-simulator" };
  await must(["git checkout --quiet --detach", ...pages.script].join("\n"), cwd, env);
  for (const path of ["public/index.html", pages.artifacts.reports.junit])
    expect(existsSync(join(cwd, path))).toBe(true);
  expect(toolOrder(await repo.history())).toEqual([["swapped"]]);
  expect((await shell(verdict.script.join("\n"), cwd)).code).toBe(1);
});

test("the action builds itself from source, and no shell reads its arguments", async () => {
  const [source, cwd] = [scratch(), scratch()];
  await must('git ls-files -z | tar --null -T - -c | tar -x -C "$TO"', root, { TO: source });
  writeFileSync(
    join(cwd, "my baseline"),
    JSON.stringify(runOf(1, [result("earlier", "pass", { model: "$(false);" })])),
  );
  const job = await runSteps(parse(read(root, "action.yml")).runs.steps, cwd, {
    "github.action_path": source,
    "inputs.args": `--base-url ${await simulator("pair-by-position")}\n--model $(false); --note * --probe tool-order\n`,
    "inputs.out": "my reports",
    "inputs.fail-on": "fail",
    "inputs.baseline": "my baseline",
  });
  expect(job.log).toContain("REGRESSION");
  expect(job, job.log).toMatchObject({ failed: ["Probe: 1"], outputs: { "exit-code": "1" } });
  expect(readJson(cwd, "my reports/latest.json").note).toBe("*");
  expect(readJson(cwd, "my reports/latest.json").results[0]).toMatchObject({ model: "$(false);", outcome: "swapped" });
});
