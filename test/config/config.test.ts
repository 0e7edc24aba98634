import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { configOf } from "../../src/config/config.ts";
import { loadConfig } from "../../src/config/file.ts";
import { presetNames } from "../../src/config/presets.ts";
import { plan } from "../../src/engine/plan.ts";
import { UsageError } from "../../src/usage-error.ts";
import { root, scratch } from "../support/cli.ts";

function load(content, folder = scratch()) {
  writeFileSync(join(folder, "providers.yaml"), content);
  return loadConfig(join(folder, "providers.yaml"), builtInProbes);
}

const entry = (...lines) => `providers:\n  lab:\n${lines.map((line) => `    ${line}\n`).join("")}`;
const valid = ["baseUrl: http://127.0.0.1:1/v1", "models: [m]"];

test.each([
  [entry("baseUrl: http://127.0.0.1:1", "model: m"), ':4: lab.model is not a setting. Did you mean "models"?'],
  [entry(...valid, "dialect: openai_chat"), ':5: lab.dialect cannot be "openai_chat". Did you mean "openai-chat"?'],
  [entry(...valid, "preset: togther"), 'Did you mean "together"?'],
  [
    "providers:\n  togther:\n    models: m\n",
    ':2: togther has no baseUrl and is not a preset. Did you mean "together"?',
  ],
  ["provider:\n  lab: {}\n", ':1: provider is not a setting. Did you mean "providers"?'],
  ["providers:\n  together:\n", ":2: together is empty: it needs models."],
  ["providers:\n  - together\n", ':1: providers must be lines of "name: value", not a list.'],
  ["", ":1: the config is empty."],
  [entry(valid[0]), ":2: lab.models is missing."],
  [entry(...valid, "failoverTo: [lap]"), ':5: lab.failoverTo names no provider "lap". Did you mean "lab"?'],
  [
    entry(...valid, "expect:", "  tool-ordr: swapped"),
    ':6: lab.expect.tool-ordr is not a probe or a defect. Did you mean "tool-order"?',
  ],
  [entry(...valid, "expect: { tool-order: swaped }"), 'has no outcome "swaped". Did you mean "swapped"?'],
  [entry(...valid, "timeout: 30s"), ":5: lab.timeout must be a number."],
  [entry(...valid, "concurrency: 0"), ":5: lab.concurrency must be a number above 0."],
  [entry(...valid, "body: { stream: true }"), ":5: lab.body.stream is written by canary"],
  [entry(...valid, "models: [n]"), ':5: "models" is given twice.'],
  [entry(...valid, "headers: { x-a: ${A} }"), "in quotes"],
  [
    entry("baseUrl: localhost:8080/v1", valid[1]),
    ":3: lab.baseUrl must start with http:// or https://. Did you mean http://localhost:8080/v1?",
  ],
  [entry(...valid, "api_key_env: KEY"), 'Did you mean "apiKeyEnv"?'],
  [entry(...valid, "requests-per-minute: 5"), 'Did you mean "requestsPerMinute"?'],
  [entry(...valid, "apiKeyEnv: Bearer $KEY"), "the name of the variable alone"],
  [entry(...valid, "headers: { Authorization: Bearer $KEY }"), "write ${KEY}"],
  [entry("baseUrl: $LAB_URL/v1", valid[1]), "write ${LAB_URL}"],
  [entry(valid[0], "models: a, b"), ":4: lab.models holds several names. Write a list in brackets"],
  [entry(valid[0], "models: [*gemma*]"), "Put a pattern that starts with * in quotes."],
  [
    entry("baseUrl: http://h/v1/messages", "dialect: gemini", valid[1]),
    "ends in the path of anthropic, but the dialect is gemini",
  ],
  [entry(valid[0], "models: [“m”]"), ":4: has a curly quote"],
  ["providers:\n\tlab: {}\n", ":2: Tabs are not allowed"],
  [Buffer.from(`\ufeff${entry(...valid)}`, "utf16le"), "is not UTF-8 text"],
  ["providers: &a\n  lab: *a\n", "circular"],
  [`# ${"x".repeat(2_000_000)}`, "over 2 MB"],
])("mistake %# is explained", async (content, message) => {
  const error = await load(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain("providers.yaml");
  expect(error.message).toContain(message);
});

test.each([
  "apiKeyEnv: sk-live-9f3Qa7Lmx2ZpVb81",
  "apiKeyEnv: gsk_live_9f3Qa7Lmx2ZpVb81",
  "apiKey: sk-live-9f3Qa7Lmx2ZpVb81",
  "headers: [9f3Qa7Lmx2ZpVb81",
  "baseUrl: https://me:9f3Qa7Lmx2ZpVb81@example.com",
  "baseUrl: https://example.com?key=9f3Qa7Lmx2ZpVb81",
])("%s is refused without showing the key", async (line) => {
  const error = await load(entry("models: m", "preset: openai", line)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).not.toContain("9f3Qa7");
});

test.each([
  ["http://h/v1/", "http://h/v1", "openai-chat"],
  ["http://h/v1/chat/completions", "http://h/v1", "openai-chat"],
  ["http://h/v1/responses/", "http://h/v1", "openai-responses"],
  ["http://h/v1/messages", "http://h/v1", "anthropic"],
  ["http://h/v1beta/models/gemini-3:streamGenerateContent?alt=sse", "http://h/v1beta", "gemini"],
  ["http://h/model/a%3A0/converse", "http://h", "bedrock-converse"],
])("the base URL %s works", async (typed, baseUrl, dialect) => {
  expect((await load(entry(`baseUrl: ${typed}`, "models: m"))).providers[0]).toMatchObject({
    baseUrl,
    dialect,
    models: ["m"],
  });
});

test("a file as Windows saves it reads the same", async () => {
  const clean = entry(...valid, "apiKeyEnv: KEY");
  const typed = `\ufeff${clean.replace("KEY", "${KEY}").replaceAll("\n", "\r\n")}`;
  expect((await load(typed)).providers).toEqual((await load(clean)).providers);
});

test("anchors and merge keys work", async () => {
  const { providers } = await load(
    "providers:\n  a: &a\n    baseUrl: http://h\n    models: m\n  b:\n    <<: *a\n    models: n\n",
  );
  expect(providers[1]).toMatchObject({ baseUrl: "http://h", models: ["n"] });
});

test("the shipped file and every preset resolve", async () => {
  expect((await loadConfig(join(root, "providers.yaml"), builtInProbes)).providers).toHaveLength(12);
  const { providers } = configOf(Object.fromEntries(presetNames.map((name) => [name, { models: "m" }])), [], "test");
  expect(providers.filter(({ apiKeyEnv }) => apiKeyEnv.length !== 1)).toEqual([]);
});

test("a damaged file loads or is refused, and never crashes", async () => {
  const shipped = readFileSync(join(root, "providers.yaml"), "utf8");
  const folder = scratch();
  const junk = fc.oneof(
    fc.constantFrom("\n", ": ", "- ", "&a ", "*a", "[", "{", '"', "!!set ", "? ", "__proto__: 1\n", "---\n"),
    fc.string(),
  );
  const property = fc.asyncProperty(fc.nat(shipped.length), fc.nat(20), junk, async (at, cut, text) => {
    const loaded = await load(shipped.slice(0, at) + text + shipped.slice(at + cut), folder).catch((error) => error);
    expect(loaded instanceof UsageError || Array.isArray(loaded.providers), loaded.stack).toBe(true);
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

test("shards deal providers in turn and keep failover partners together", () => {
  const provider = (failoverTo) => ({ baseUrl: "http://h", models: "m", failoverTo });
  const config = configOf(
    { a: provider("d"), b: provider(), c: provider(), d: provider(), e: provider() },
    builtInProbes,
    "test",
  );
  const shard = (index) => plan(config, { shard: { index, count: 2 } }).map(({ provider }) => provider.name);
  expect([shard(1), shard(2)]).toEqual([
    ["a", "c", "d"],
    ["b", "e"],
  ]);
});
