// The files in format-1/ were written by canary 0.1.0, against its simulator.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publish, rebuild } from "../../src/cli/publish.ts";
import { defects } from "../../src/defects/index.ts";
import { builtInProbes } from "../../src/index.ts";
import { defectInFormat1, movedOutcomes } from "../../src/results/migrate.ts";
import { readStored } from "../../src/results/stored.ts";
import { canary, scratch } from "../support/cli.ts";
import { simulate } from "../support/probing.ts";
import { contents, hoursAgo, read, readJson, result, runOf } from "./runs.ts";

const fixtures = join(import.meta.dirname, "format-1");
const garblerModel = "projects/lab-project-7/models/open-model";

/** A folder whose `reports` has these files, dated a year before they were written so that no clock is behind them. */
function stored(...names) {
  const cwd = scratch();
  const out = join(cwd, "reports");
  mkdirSync(out);
  for (const name of names) writeFileSync(join(out, name), read(fixtures, name).replaceAll('"2027-', '"2026-'));
  return { cwd, out };
}

async function configure(cwd, swapper, garbler) {
  const providers = {
    swapper: { baseUrl: await simulate(...swapper), models: ["open-model"] },
    garbler: { baseUrl: await simulate(...garbler), models: [garblerModel] },
  };
  writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers }));
}

async function probeIn(cwd, swapper, garbler, ...args) {
  await configure(cwd, swapper, garbler);
  return canary(["probe", "--fail-on", "change", ...args], { cwd });
}

test("history and a run open whole", async () => {
  const history = await readStored(fixtures, "history.json");
  const run = await readStored(fixtures, "latest.json");
  const but =
    (...keys) =>
    (key, value) =>
      keys.includes(key) ? undefined : value;
  const unscrubbed = (name) => JSON.parse(read(fixtures, name), but("schemaVersion", "curl", "setup"));
  expect(history).toMatchObject(unscrubbed("history.json"));
  expect(run).toMatchObject(unscrubbed("latest.json"));
  expect(history.defects.map(({ id }) => id).sort()).toEqual(["stream-arguments-lost", "tool-order"]);
});

test("canary report leaves no secret that format 1 had stored", async () => {
  const { out } = stored("history.json", "latest.json");
  const secrets = /hunter2-plain|k7Qm2xV9pLr4Tz8WbN3c/;
  for (const text of Object.values(contents(out))) expect(text).toMatch(secrets);
  await rebuild(out);
  expect(Object.entries(contents(out)).flatMap(([path, text]) => (secrets.test(text) ? path : []))).toEqual([]);
});

test("the first run announces nothing, though it has more cases and names a model otherwise", async () => {
  const { cwd, out } = stored("history.json");
  const [before] = readJson(out, "history.json").cases;
  const first = await probeIn(cwd, ["pair-by-position", "drop-sibling-text"], ["lose-streamed-arguments"]);
  expect(first).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Changed since") });
  expect(readJson(out, "findings/tool-order.json").firstSeen).toBe(before.verdicts[1].firstSeen);
  expect(readJson(out, "history.json").targets).toHaveLength(2);

  const second = await probeIn(cwd, ["pair-by-position"], [], "--probe", "sibling-text", "--provider", "swapper");
  expect(second).toMatchObject({ code: 1, stdout: expect.stringContaining("Fixed") });
});

test("a mended swap is a fix even on the first run, since it is judged as before", async () => {
  const { cwd } = stored("history.json");
  const first = await probeIn(cwd, [], [], "--probe", "pairing", "--provider", "swapper");
  expect(first).toMatchObject({ code: 1, stdout: expect.stringContaining("Fixed") });
});

test.each([
  ["another outcome", "fail", { outcome: "renamed", defect: "moved" }, "fail"],
  ["a warn", "warn", {}, "warn"],
  ["a pass", "pass", { outcome: "assembles", counts: { trials: { total: 40, wrong: 0 } } }, "pass"],
  ["blocked", "untestable", { outcome: "blocked", blockedBy: "call-ids" }, "untestable"],
])("a fail that canary now calls %s is no change", async (_, status, more, standing) => {
  const { out } = stored("history.json");
  const now = result("garbler", status, {
    model: "projects/[redacted]/models/open-model",
    probe: "stream-assembly",
    ...more,
  });
  expect((await publish(runOf(1, [now], { startedAt: hoursAgo(0) }), out, {})).changes).toEqual([]);
  const { cases } = readJson(out, "history.json");
  expect(cases.find(({ result }) => result.provider === "garbler" && result.probe === now.probe).result.status).toBe(
    standing,
  );
});

test("a shard of format 1 merges, and the first run after it announces nothing", async () => {
  const { out: shard } = stored("latest.json");
  const cwd = scratch();
  expect(await canary(["report", shard], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining("New") });
  const args = ["--provider", "swapper", "--probe", "pairing,call-ids"];
  expect((await probeIn(cwd, ["pair-by-position", "long-call-ids"], [], ...args)).code).toBe(0);
});

test.each(["repro.json", "finding.json"])("%s replays", async (name) => {
  const cwd = scratch();
  copyFileSync(join(fixtures, name), join(cwd, name));
  const replay = async (...faults) => {
    await configure(cwd, [], faults);
    return (await canary(["replay", name, "--config", "providers.yaml"], { cwd })).stdout;
  };
  expect(await replay("lose-streamed-arguments")).toMatch(/^Still holds/);
  expect(await replay()).toMatch(/^No longer holds/);
});

test("each outcome of format 1 goes to the defect that its probe names today", () => {
  const today = builtInProbes.flatMap(({ id: probe, outcomes }) =>
    Object.entries(outcomes).flatMap(([outcome, { defect }]) =>
      movedOutcomes[probe]?.[outcome] && defect ? { probe, outcome, defect } : [],
    ),
  );
  expect(today.map((each) => ({ ...each, defect: defectInFormat1(each) }))).toEqual(today);
  expect(Object.keys(defects)).toEqual(expect.arrayContaining(Object.values(movedOutcomes).flatMap(Object.values)));
});
