import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { prepareOutput, publish } from "../../src/cli/publish.ts";
import { UsageError } from "../../src/usage-error.ts";
import { canary, finished, root, scratch, startCanary } from "../support/cli.ts";
import { contents, hoursAgo, onDay, read, readJson, result, runOf } from "./runs.ts";

const failing = (day = 1) => runOf(day, [result("a", "fail"), result("b", "pass")]);

function shardOf(run) {
  const folder = scratch();
  writeFileSync(join(folder, "latest.json"), JSON.stringify(run));
  return folder;
}

test("latest.json is the run, and a reproduction holds all that replay needs", async () => {
  const out = scratch();
  const run = failing();
  await publish(run, out, {});
  expect(readJson(out, "latest.json")).toEqual(run);
  expect(readJson(out, "findings/tool-order.json")).toMatchObject({ simulated: false, results: run.results });
  const [name] = readdirSync(join(out, "repro/tool-order"));
  const repro = contents(join(out, "repro/tool-order", name));
  expect(Object.keys(repro)).toEqual(["curl.sh", "issue.md", "reply.txt", "repro.json", "request.json", "twin.json"]);
  expect(JSON.parse(repro["repro.json"])).toEqual({ schemaVersion: 2, simulated: false, result: run.results[0] });
  expect(repro["curl.sh"]).toContain('Bearer $KEY" --data-binary @twin.json');
});

test("a fix removes canary's stale files and nobody else's", async () => {
  const out = scratch();
  await publish(failing(), out, {});
  mkdirSync(join(out, "demo"));
  const theirs = ["notes.md", "findings/mine.md", "site/CNAME", "demo/index.md"];
  for (const path of theirs) writeFileSync(join(out, path), "mine");
  writeFileSync(join(out, ".canary-files"), "notes.md\nsite/../notes.md\n", { flag: "a" });
  await publish(runOf(2, [result("a", "pass")]), out, {});
  expect(readdirSync(join(out, "findings"))).toEqual(["mine.md"]);
  for (const path of ["repro", "site/repro", "site/providers/b.html"]) expect(existsSync(join(out, path))).toBe(false);
  for (const path of theirs) expect(read(out, path)).toBe("mine");
});

test("a report that is the same as before is not written again", async () => {
  const out = scratch();
  await publish(failing(), out, {});
  const before = statSync(join(out, "index.md")).ino;
  await publish(failing(), out, {});
  expect(statSync(join(out, "index.md")).ino).toBe(before);
});

test.each([
  ["cut short", (text) => text.slice(0, 200), /damaged/],
  ["empty", () => "", /damaged/],
  ["null", () => "null", /damaged at the top level/],
  [
    "of the wrong shape",
    (text) => text.replace('"firstSeen":"2026', '"firstSeen":"soon'),
    /cases\.0\.verdicts\.0\.firstSeen/,
  ],
  ["in conflict", (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> theirs\n`, /unresolved git conflict/],
  ["newer", (text) => text.replace('"schemaVersion": 2', '"schemaVersion": 3'), /format 3, from a newer canary/],
  ["simulated", (text) => text.replace('"simulated": false', '"simulated": true'), /holds simulated results/],
])("a history that is %s is refused and the folder left untouched", async (_, spoil, message) => {
  const out = scratch();
  await publish(failing(), out, {});
  writeFileSync(join(out, "history.json"), spoil(read(out, "history.json")));
  const before = contents(out);
  await expect(prepareOutput(out, false)).rejects.toThrow(message);
  await expect(publish(failing(2), out, {})).rejects.toThrow(UsageError);
  expect(contents(out)).toEqual(before);
});

test("a history with a run dated in the future is refused, and opens once mended as the message says", async () => {
  const out = scratch();
  const future = hoursAgo(-24);
  await publish({ ...failing(), startedAt: future }, out, {});
  await expect(prepareOutput(out, false)).rejects.toThrow(`dated ${future}, in the future`);
  writeFileSync(join(out, "history.json"), read(out, "history.json").replaceAll(future, onDay(1)));
  await prepareOutput(out, false);
  expect((await publish(runOf(2, [result("a", "pass")]), out, {})).changes).toMatchObject([{ kind: "fixed" }]);
});

test("a run that could not be read back is not written", async () => {
  const out = scratch();
  await expect(publish(runOf(1, [result("a", "fail", { cause: null })]), out, {})).rejects.toThrow(/result\.cause/);
  expect(contents(out)).toEqual({});
});

test("a history checked out on Windows reads the same", async () => {
  const out = scratch();
  await publish(failing(), out, {});
  writeFileSync(join(out, "history.json"), `\ufeff${read(out, "history.json").replaceAll("\n", "\r\n")}`);
  expect((await publish(failing(2), out, {})).changes).toEqual([]);
});

test("an unusable folder, or one with somebody's own index.md, is refused beforehand", async () => {
  const out = scratch();
  writeFileSync(join(out, "index.md"), "mine");
  await expect(prepareOutput(join(out, "index.md/reports"), false)).rejects.toThrow(/Cannot write reports.*ENOTDIR/);
  await expect(prepareOutput(out, false)).rejects.toThrow(/index\.md, which canary did not write/);
  expect(contents(out)).toEqual({ "index.md": "mine" });
});

test("running out of room midway leaves what was stored", async () => {
  const out = scratch();
  await publish(failing(), out, {});
  const before = contents(out);
  const command = [process.execPath, join(root, "bin/canary.js"), "report", "--out", out, shardOf(failing(2))];
  const { code, stderr } = await finished(
    spawn("/bin/sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", ...command], { env: {} }),
  );
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^canary: Cannot write reports.*EFBIG/)]);
  expect(contents(out)).toEqual(before);
});

test("runs that write to one folder at once all reach history", async () => {
  const out = scratch();
  const names = ["a", "b", "c", "d"];
  const shards = names.map((name) => shardOf(runOf(1, [result(name, "fail")], { fromConfig: false })));
  const ends = await Promise.all(shards.map((shard) => canary(["report", "--out", out, shard])));
  expect(ends.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  const { results } = readJson(out, "findings/tool-order.json");
  expect(results.map(({ provider }) => provider).sort()).toEqual(names);
});

test("a run killed while writing needs no clean-up", async () => {
  const [out, clean] = [join(scratch(), "reports"), join(scratch(), "reports")];
  const many = (day, status) =>
    runOf(
      day,
      Array.from({ length: 150 }, (_, index) => result(`p${index}`, status)),
    );
  const child = startCanary(["report", "--out", out, shardOf(many(1, "fail"))]);
  while (!existsSync(join(out, "repro"))) await sleep(1);
  child.kill("SIGKILL");
  await once(child, "close");

  await publish(many(1, "fail"), clean, {});
  for (const folder of [out, clean]) await publish(many(2, "pass"), folder, {});
  expect(contents(out)).toEqual(contents(clean));
});

test("a claim from another machine holds the folder until it expires", async () => {
  const out = scratch();
  const claim = join(out, ".canary-lock.elsewhere.1.x");
  writeFileSync(claim, "");
  const publishing = publish(failing(), out, {});
  await sleep(200);
  expect(existsSync(join(out, "history.json"))).toBe(false);
  utimesSync(claim, 0, 0);
  await publishing;
  expect(existsSync(claim)).toBe(false);
});
