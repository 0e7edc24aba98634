import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publish } from "../../src/cli/publish.ts";
import { canary, scratch } from "../support/cli.ts";
import { contents, hoursAgo, readJson, result, runOf } from "./runs.ts";

/** Runs are numbered from 1, an hour apart, and all fall within today. */
const whole = (number, statuses) =>
  runOf(
    1,
    statuses.flatMap((status, index) => [
      result(`p${index}`, status),
      result(`p${index}`, "pass", { probe: "arguments" }),
    ]),
    { startedAt: hoursAgo(5 - number) },
  );

async function shard(run, index, count = 2, more = {}) {
  const folder = scratch();
  const results = run.results.filter(({ provider }) => (Number(provider.slice(1)) % count) + 1 === index);
  await publish(
    { ...run, results, usage: { ...run.usage, requests: results.length }, shard: { index, count }, ...more },
    folder,
    {},
  );
  return folder;
}

test("shards merge to the files of one run, in any order and any number of times", async () => {
  const run = whole(1, ["fail", "pass", "warn", "error"]);
  const [single, cwd] = [join(scratch(), "reports"), scratch()];
  await publish(run, single, {});
  const [one, two] = [await shard(run, 1), await shard(run, 2)];

  const first = await canary(["report", "--fail-on", "change", two, one, two], { cwd });
  expect(first).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("New: tool-order on p0 / m is fail (swapped)"),
  });
  expect(contents(join(cwd, "reports"))).toEqual(contents(single));
  expect((await canary(["report", "--fail-on", "change", one, two], { cwd })).code).toBe(3);
  expect(contents(join(cwd, "reports"))).toEqual(contents(single));
});

test("a missing or stale shard keeps its providers' last verdicts", async () => {
  const out = scratch();
  await publish(whole(2, ["fail", "fail"]), out, {});
  const fresh = await shard(whole(3, ["fail", "pass"]), 1);
  const missing = await canary(["report", "--out", out, "--fail-on", "change", fresh]);
  expect(missing).toMatchObject({ code: 3, stderr: expect.stringContaining("shard 2/2 is missing") });
  await canary([
    "report",
    "--out",
    out,
    await shard(whole(4, ["pass", "pass"]), 1),
    await shard(whole(1, ["pass", "pass"]), 2),
  ]);
  const { results } = readJson(out, "findings/tool-order.json");
  expect(results.map(({ provider, status }) => `${provider} ${status}`)).toEqual(["p1 fail", "p0 pass"]);
});

test.each([
  ["a month old", { startedAt: hoursAgo(720) }, 3, "shard 2/2 is stale"],
  ["from yesterday's run", { startedAt: hoursAgo(28) }, 3, "shard 2/2 is stale"],
  ["interrupted", { interrupted: true }, 3, "shard 2/2 was interrupted"],
  ["dated in the future", { startedAt: hoursAgo(-24) }, 2, "in the future"],
])("a shard that is %s does not merge green", async (_, more, code, message) => {
  const run = whole(1, ["pass", "pass"]);
  const shards = [await shard(run, 1), await shard(run, 2, 2, more)];
  expect(await canary(["report", "--out", scratch(), "--fail-on", "fail", ...shards])).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
});

test("shards that do not belong together are refused, and nothing is written", async () => {
  const run = whole(1, ["pass", "pass"]);
  const [out, one] = [scratch(), await shard(run, 1)];
  for (const [other, message] of [
    [await shard(run, 2, 3), "split 2 and 3 ways"],
    [await shard(run, 2, 2, { simulated: true }), "simulated"],
    [scratch(), "holds no latest.json"],
  ])
    expect(await canary(["report", "--out", out, one, other])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect(contents(out)).toEqual({});
});

test("canary report rebuilds every report from history alone, and can gate on the latest run", async () => {
  const out = scratch();
  await publish(whole(1, ["fail", "pass"]), out, {});
  const gate = async (failOn) => (await canary(["report", "--out", out, "--fail-on", failOn])).code;
  expect(await gate("change")).toBe(1);
  await publish(whole(2, ["fail", "pass"]), out, {});
  expect([await gate("change"), await gate("fail")]).toEqual([0, 1]);

  const { "latest.json": _, ...before } = contents(out);
  for (const path of ["site", "findings", "repro", "index.md", "junit.xml", "latest.json"])
    rmSync(join(out, path), { recursive: true });
  expect(await gate("never")).toBe(0);
  expect(contents(out)).toEqual(before);
});

test("canary report with nothing stored says what to do", async () => {
  const cwd = scratch();
  for (const args of [[], ["--out", "."]])
    expect(await canary(["report", ...args], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Run canary probe first"),
    });
  expect(contents(cwd)).toEqual({});
});
