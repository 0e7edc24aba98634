import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRun, standingsOf } from "../../src/gate/baseline.ts";
import { read, readJson, result, runOf } from "../results/runs.ts";
import { canary, root, scratch } from "../support/cli.ts";
import { probe, simulate } from "../support/probing.ts";
import { relay, serve } from "../support/servers.ts";

const probing = (url) => ["probe", "--base-url", url, "--model", "m", "--probe", "tool-order:basic"];

test("a run is held to the file that it overwrites, on a new port each time", async () => {
  const cwd = scratch();
  const env = { GITHUB_STEP_SUMMARY: join(cwd, "summary.md") };
  const gate = async (...faults) =>
    canary([...probing(await simulate(...faults)), "--baseline", "reports"], { cwd, env });
  await canary(probing(await simulate()), { cwd });
  expect(await gate("pair-by-position")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("REGRESSION New: tool-order"),
  });
  expect(read(cwd, "summary.md")).toContain("## canary: 1 regression.");
  expect((await gate("pair-by-position")).code).toBe(0);
  expect(await gate()).toMatchObject({ code: 0, stdout: expect.stringContaining("Fixed: tool-order") });
  expect(await gate("single-call")).toMatchObject({ code: 1, stdout: expect.stringContaining("No longer decided") });
});

test("a model that makes one call in place of two, for one attempt, loses no pass", async () => {
  const options = { probe: ["tool-order:basic"] };
  const [healthy, lazy] = [await simulate(), await simulate("single-call")];
  const standing = standingsOf(await probe({ baseUrl: healthy }, options));
  const { usage, results } = await probe({ baseUrl: lazy }, options);
  expect(results[0].status).toBe("untestable");
  const { baseUrl } = await serve((sent, response, count) =>
    relay(sent, response, count > usage.requests ? healthy : lazy),
  );
  expect((await probe({ baseUrl }, { ...options, standing })).results[0].status).toBe("pass");
});

test("a baseline that is missing stops the run before anything is sent", async () => {
  const { baseUrl, seen } = await serve(() => {});
  const run = await canary(["probe", baseUrl, "--baseline", "absent.json"], { cwd: scratch() });
  expect([run.code, run.stderr, seen.length]).toEqual([2, expect.stringContaining("absent.json"), 0]);
});

test("a baseline may be of format 1 or in UTF-16, and any other file is refused with its cause", async () => {
  const old = join(root, "test/results/format-1");
  expect(await readRun(old)).toMatchObject({ schemaVersion: 2, migrated: true });
  await expect(readRun(join(old, "history.json"))).rejects.toThrow("holds a history");
  const file = join(scratch(), "baseline.json");
  const saved = (content) => {
    writeFileSync(file, content);
    return readRun(file);
  };
  const run = runOf(1, [result("lab", "pass")]);
  expect(await saved(Buffer.from(`\ufeff${JSON.stringify(run)}`, "utf16le"))).toEqual(run);
  await expect(saved("")).rejects.toThrow("is empty");
  await expect(saved(JSON.stringify(run).slice(0, 99))).rejects.toThrow("is damaged");
  await expect(saved("null")).rejects.toThrow("is damaged at");
});

test("diff compares two providers of one file, whatever their models are called", async () => {
  const cwd = scratch();
  const run = runOf(1, [result("good", "pass"), result("bad", "fail", { model: "other" })]);
  writeFileSync(join(cwd, "latest.json"), JSON.stringify(run));
  const worse = await canary(["diff", "latest.json", "--provider", "good,bad", "--json"], { cwd });
  expect([worse.code, JSON.parse(worse.stdout).differences]).toMatchObject([
    1,
    [{ kind: "new", defect: "tool-order", provider: "bad", regression: true, cases: [{ from: { status: "pass" } }] }],
  ]);
  const better = await canary(["diff", ".", ".", "--provider", "bad,good", "--markdown"], { cwd });
  expect(better).toMatchObject({ code: 0, stdout: expect.stringContaining("### Fixed: tool-order") });
});

test("init --gateway leaves a config of real providers out of the gate", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "providers.yaml"), "providers: { groq: { models: m } }");
  expect((await canary(["init", "--gateway", "--model", "a,b"], { cwd })).code).toBe(0);
  expect(read(cwd, "canary-gateway.yaml")).toMatch(/^simulateUpstream: 8787$.*\["a","b"\]/ms);
  const workflow = read(cwd, ".github/workflows/canary-gate.yml");
  expect([workflow.includes("--config canary-gateway.yaml"), workflow.includes("secrets.")]).toEqual([true, false]);
  const { expect: entries } = readJson(cwd, "providers.schema.json").properties.providers.additionalProperties
    .properties;
  expect(entries.additionalProperties.anyOf).toContainEqual(expect.objectContaining({ type: "object" }));
});

test("junit.xml is red exactly where the baseline is, also when it is written again", async () => {
  const cwd = scratch();
  const gate = async (...faults) => {
    await canary([...probing(await simulate(...faults)), "--baseline", "old"], { cwd });
    return /failures="(\d)"/.exec(read(cwd, "reports/junit.xml"))[1];
  };
  await canary([...probing(await simulate("pair-by-position")), "--out", "old"], { cwd });
  expect(await gate("pair-by-position")).toBe("0");
  await canary(["report"], { cwd });
  expect(read(cwd, "reports/junit.xml")).toContain('<skipped message="known fail');
  writeFileSync(
    join(cwd, "old/latest.json"),
    JSON.stringify(await probe({ baseUrl: await simulate(), models: "m" }, { probe: ["tool-order:basic"] })),
  );
  expect(await gate("single-call")).toBe("1");
});

test("a host is not held to what another host did", () => {
  const standing = standingsOf(runOf(1, [result("lab", "fail", { host: "one" })]));
  expect(["one", "other"].map((host) => standing(result("lab", "pass", { host }))?.status)).toEqual([
    "fail",
    undefined,
  ]);
});
