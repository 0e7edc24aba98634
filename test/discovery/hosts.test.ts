import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { lostKeys } from "../../src/results/gaps.ts";
import { mergeShards } from "../../src/results/shards.ts";
import { canary, scratch } from "../support/cli.ts";
import { probe } from "../support/probing.ts";
import { reply } from "../support/servers.ts";
import { model, startRouter } from "./router.ts";

const swapper = { tag: "swapper/fp8", name: "Swapper", faults: ["pair-by-position"] };
const sound = { tag: "sound", name: "Sound AI" };
const pairing = { probe: ["tool-order:basic"] };
const sweep = (baseUrl, entry = {}, options = {}) =>
  probe({ baseUrl, models: model, hosts: "all", ...entry }, { ...pairing, ...options });
const byHost = ({ results }) =>
  Object.fromEntries(results.map(({ host, status, outcome }) => [host, `${status} ${outcome}`]));

test("a sweep ranks the sound host first, skips one without tools, and its finding replays on the same host", async () => {
  const router = await startRouter([swapper, sound, { tag: "plain", name: "Plain", tools: false }]);
  const [cwd, env] = [scratch(), { KEY: "router-key-4f9a81c2" }];
  const args = ["probe", router.baseUrl.replace("http://", ""), "--api-key-env", "KEY", "--hosts", "all"];
  const { code, stdout, stderr } = await canary([...args, "--probe", "tool-order:basic"], { cwd, env });
  expect(code, stderr).toBe(1);
  expect(stdout).toMatch(/sound via[\s\S]*swapper\/fp8 via/);
  expect(stderr).toContain("skipped plain, which takes no tools");
  expect(new Set(router.pins())).toEqual(new Set(["swapper/fp8", "sound"]));
  expect(readFileSync(join(cwd, "reports/findings/tool-order.md"), "utf8")).toContain("--hosts swapper/fp8");
  const files = readdirSync(join(cwd, "reports/repro"), { recursive: true, encoding: "utf8" });
  const request = readFileSync(join(cwd, "reports/repro", files.find((name) => name.endsWith("request.json")) ?? ""));
  expect(JSON.parse(String(request)).provider).toEqual({ only: ["swapper/fp8"], allow_fallbacks: false });

  router.seen.length = 0;
  const replayed = await canary(["replay", "reports/findings/tool-order.json"], { cwd, env });
  expect(replayed).toMatchObject({ code: 1, stdout: expect.stringContaining("Still holds: swapper/fp8 via") });
  expect(new Set(router.pins())).toEqual(new Set(["swapper/fp8"]));
});

test("the hosts of one company are told apart", async () => {
  const { baseUrl } = await startRouter([
    { ...swapper, tag: "acme/turbo", name: "Acme" },
    { tag: "acme", name: "Acme" },
    { ...swapper, tag: "twin", name: "Twin", quantization: "fp4" },
    { tag: "twin", name: "Twin", quantization: "bf16" },
  ]);
  const [fail, pass] = ["fail swapped", "pass pairs-by-id"];
  expect(byHost(await sweep(baseUrl))).toEqual({ "acme/turbo": fail, acme: pass, "twin/fp4": fail, "twin/bf16": pass });
  expect(Object.keys(byHost(await sweep(baseUrl, { hosts: ["acme", "Twin"] })))).toEqual([
    "acme",
    "twin/fp4",
    "twin/bf16",
  ]);
  const { results } = await sweep(baseUrl, { hosts: "acmee" });
  expect(results).toMatchObject([{ status: "error", summary: expect.stringContaining('Did you mean "acme"?') }]);
});

test.each([
  [1, "error wrong-host"],
  [5, "pass pairs-by-id"],
])("with 1 reply in %i from a swapping host, the pinned one gets %s", async (every, verdict) => {
  let count = 0;
  const { baseUrl } = await startRouter([swapper, sound], () => (++count % every === 0 ? swapper.tag : undefined));
  expect(byHost(await sweep(baseUrl, { hosts: "sound" }))).toEqual({ sound: verdict });
});

test("a limit on one host holds up no other", async () => {
  const { baseUrl } = await startRouter([swapper, sound], (tag, response) => {
    if (tag !== swapper.tag) return false;
    const error = { code: 429, message: "Provider returned error", metadata: { provider_name: swapper.name } };
    reply(response, 429, { error }, { "retry-after": "300" });
    return true;
  });
  const stop = new AbortController();
  const run = await sweep(baseUrl, {}, { signal: stop.signal, onTarget: () => stop.abort() });
  expect(byHost(run)).toEqual({ sound: "pass pairs-by-id" });
});

test("the hosts share the key's limit on requests at once", async () => {
  const open = { now: 0, most: 0 };
  const { baseUrl } = await startRouter([swapper, sound], (_, response) => {
    open.most = Math.max(open.most, ++open.now);
    response.once("finish", () => open.now--);
  });
  await sweep(baseUrl, { concurrency: 1 });
  expect(open.most).toBe(1);
});

test("history keeps the targets of a listing that fails, lacks its key, or is another shard's", async () => {
  const { baseUrl, state } = await startRouter([swapper, sound]);
  const entry = { models: "acme/*", apiKeyEnv: "KEY" };
  const env = { KEY: "router-key-4f9a81c2" };
  const first = await sweep(baseUrl, entry, { env });
  const history = emptyHistory(first);
  fold(history, first);
  const shards = await Promise.all([2, 1].map((index) => sweep(baseUrl, entry, { env, shard: { index, count: 2 } })));
  expect(mergeShards(shards).run.targets).toEqual(first.targets);

  state.isListing = false;
  const [failed, keyless] = [await sweep(baseUrl, entry, { env }), await sweep(baseUrl, entry)];
  expect(failed.results).toMatchObject([{ status: "error", summary: expect.stringContaining("cannot be listed") }]);
  for (const [day, run] of [shards[0], keyless, failed].entries()) {
    fold(history, { ...run, startedAt: new Date(Date.now() + (day + 1) * 86_400_000).toISOString() });
    expect(history.targets).toEqual(first.targets);
  }
  expect(history.cases.map(({ lapse }) => lapse?.outcome)).toEqual(["auth", "auth"]);
  expect(lostKeys(history, keyless)).toHaveLength(1);
});

test("a replay keeps to its host beside a config that sweeps them all, with the key from .env", async () => {
  const router = await startRouter([sound, swapper]);
  const cwd = scratch();
  const lab = { baseUrl: router.baseUrl, models: "acme/*", hosts: "all", apiKeyEnv: "KEY" };
  writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers: { lab } }));
  writeFileSync(join(cwd, ".env"), "KEY=router-key-4f9a81c2\n");
  await canary(["probe", "--probe", "tool-order:basic"], { cwd });
  router.seen.length = 0;
  expect((await canary(["replay", "reports/findings/tool-order.md"], { cwd })).code).toBe(1);
  expect(new Set(router.pins())).toEqual(new Set([swapper.tag]));
});
