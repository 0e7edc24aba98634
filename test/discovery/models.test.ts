import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { withScheme } from "../../src/config/base-url.ts";
import { configOf } from "../../src/config/config.ts";
import { withDotEnv } from "../../src/config/dot-env.ts";
import { loadConfig } from "../../src/config/file.ts";
import { discover } from "../../src/discovery/index.ts";
import { runProbes } from "../../src/index.ts";
import { shellLiteral } from "../../src/variables.ts";
import { canary, scratch } from "../support/cli.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { relay, reply, serve } from "../support/servers.ts";

const pairing = ["--probe", "tool-order:basic"];

/** Serves nothing outside /v1. */
async function endpoint(ids, elsewhere = [404, { detail: "Not Found" }]) {
  const upstream = await simulate();
  return serve((sent, response) => {
    if (!sent.url.startsWith("/v1/")) return reply(response, elsewhere[0], elsewhere[1]);
    if (sent.url === "/v1/models") return reply(response, 200, { data: ids.map((id) => ({ id })) });
    return relay(sent, response, upstream);
  });
}

async function listed(dialect, pages, models = "gem*") {
  const { baseUrl } = await serve(({ url }, response) => reply(response, 200, pages[url.replace("/v1/models", "")]));
  const { providers } = await discover(configOf({ lab: { baseUrl, dialect, models } }, [], "test"), { env: {} });
  return providers.flatMap(({ models, unlisted }) => unlisted?.summary ?? models);
}

const [a, b] = [{ id: "gem-a" }, { id: "Gem-b" }];

test.each([
  ["openai-chat", { "": [a, b, { id: "gem-e", type: "embedding" }, { id: "gem/*" }, { id: "a-gem" }] }],
  ["openai-responses", { "": { data: [a], has_more: true }, "?after=gem-a": { data: [b] } }],
  ["anthropic", { "": { data: [a], has_more: true, last_id: "gem-a" }, "?after_id=gem-a": { data: [b] } }],
  [
    "gemini",
    {
      "": { models: [{ name: "models/gem-a" }], nextPageToken: "x+y" },
      "?pageToken=x%2By": {
        models: [{ name: "models/Gem-b" }, { name: "models/gem-e", supportedGenerationMethods: ["embedContent"] }],
      },
    },
  ],
])("a pattern is matched to every page of the list in %s", async (dialect, pages) => {
  expect(await listed(dialect, pages)).toEqual(["gem-a", "Gem-b"]);
});

test("a pattern that matches nothing, and a list without end, say so", async () => {
  expect(await listed("openai-chat", { "": [{ id: "google/gemma" }] })).toEqual([
    'No model matches "gem*". Did you mean "*gem*"?',
  ]);
  const page = { data: [a], has_more: true };
  expect(await listed("openai-chat", { "": page, "?after=gem-a": page })).toEqual([
    expect.stringContaining("do not end"),
  ]);
});

test.each([
  ["localhost:8000", "http"],
  ["[::1]:8000/v1", "http"],
  ["192.168.1.5", "http"],
  ["172.31.0.1:80", "http"],
  ["172.32.0.1:80", "https"],
  ["10.0.0.1:443", "https"],
  ["localhost:8443", "https"],
  ["localhost:39443", "http"],
  ["10.0.0.1.example.com", "https"],
  ["localhost.example.com/v1", "https"],
])("%s means %s", (typed, scheme) => {
  expect(withScheme(typed)).toBe(`${scheme}://${typed}`);
});

test.each([
  [404, "404 page not found"],
  [200, "<!doctype html><title>Chat</title>"],
  [200, { error: "Unexpected endpoint or method. (POST /chat/completions). Returning 200 anyway" }],
])("a base URL without /v1 works where the root gives %i %j", async (status, body) => {
  const { origin } = await endpoint(["m"], [status, body]);
  const run = await probe({ baseUrl: origin, models: "*" }, { probe: ["tool-order:basic"] });
  expect(verdicts(run)).toEqual({ "tool-order": "pass pairs-by-id" });
});

test("a bare address is enough where there is one model, and several are listed", async () => {
  const run = async (ids) =>
    canary(["probe", (await endpoint(ids)).origin.replace("http://", ""), ...pairing, "--json"], { cwd: scratch() });
  expect(JSON.parse((await run(["g,model"])).stdout).results).toMatchObject([{ model: "g,model", status: "pass" }]);
  expect(await run(["one", "two"])).toMatchObject({ code: 2, stderr: expect.stringContaining("\n  one\n  two") });
});

test("a pattern of over ten targets states its cost, and needs --yes", async () => {
  const { baseUrl, seen } = await endpoint(Array.from({ length: 11 }, (_, at) => `m-${at}`));
  const run = (...more) => canary(["probe", baseUrl, "--model", "m-*", ...pairing, ...more], { cwd: scratch() });
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringMatching(/Expected: \d+ requests[\s\S]*--yes/) });
  expect(seen.map(({ url }) => url)).toEqual(["/v1/models"]);
  expect(JSON.parse((await run("--yes", "--json")).stdout).results).toHaveLength(11);
});

function folder(files) {
  const cwd = scratch();
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(cwd, name), text);
  return cwd;
}

test.each(["lab: { baseUrl: 'http://127.0.0.1:1/v1', models: m }", "groq: { models: m }"])(
  "a preset works beside a config that has only %s",
  async (entry) => {
    const cwd = folder({ "providers.yaml": `providers: { ${entry} }` });
    const { stdout } = await canary(["probe", "--provider", "groq", "--model", "other", ...pairing, "--dry-run"], {
      cwd,
    });
    expect(stdout).toMatch(/^groq other .*GROQ_API_KEY/);
  },
);

test("text stays as typed, and a body keeps its numbers", async () => {
  const yaml = `providers:
  1.10:
    baseUrl: http://127.0.0.1:1/v1
    models: [4.10, 0528, 1e3, True, "g,model"]
    headers: { x-version: 2.0 }
    body: { top_p: 0.50, logprobs: true }
    timeout: 1.50`;
  const { providers } = await loadConfig(join(folder({ "providers.yaml": yaml }), "providers.yaml"), builtInProbes);
  expect(providers[0]).toMatchObject({
    name: "1.10",
    models: ["4.10", "0528", "1e3", "True", "g,model"],
    headers: { "x-version": "2.0" },
    body: { top_p: 0.5, logprobs: true },
    timeoutMs: 1500,
  });
});

test(".env supplies only what the config names and the environment lacks, and its values stay secret", async () => {
  const { baseUrl, seen } = await serve(({ headers }, response) =>
    reply(response, 401, { error: `Unknown ${headers.authorization.slice(7)}` }),
  );
  const lab = { baseUrl, models: ["m", "m*"], apiKeyEnv: "KEY", headers: { "x-team": "${TEAM}" } };
  const cwd = folder({
    "providers.yaml": JSON.stringify({ providers: { lab } }),
    ".env": '\ufeffexport KEY="plum-4417-orchard"\r\nTEAM=file\r\nHTTPS_PROXY=http://127.0.0.1:1\r\n',
  });
  const [file, env] = [join(cwd, "providers.yaml"), { TEAM: "shell", KEY: "" }];
  expect(withDotEnv(await loadConfig(file, []), env)).toEqual({ TEAM: "shell", KEY: "plum-4417-orchard" });
  const run = await runProbes({ config: file, env, probe: ["tool-order:basic"] });
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer plum-4417-orchard"));
  expect(JSON.stringify(run)).not.toContain("plum-4417");
});

test.each(["A=1\n  \nKEY=k", "A=1\n  # the lab\n  KEY = k # old", "My keys\nKEY='k'", "A=1\rKEY=k\r"])(
  "the key is read from %j",
  (text) => {
    const config = configOf({ groq: { models: "m", apiKeyEnv: "KEY" } }, [], "test");
    expect(withDotEnv({ ...config, dotEnv: join(folder({ ".env": text }), ".env") }, {})).toEqual({ KEY: "k" });
  },
);

test("a folder named .env is no file of variables", () => {
  const dotEnv = join(scratch(), ".env");
  mkdirSync(dotEnv);
  expect(withDotEnv({ ...configOf({ groq: { models: "m" } }, [], "test"), dotEnv }, {})).toEqual({});
});

test("a backslash keeps a comma in a model's id", async () => {
  const args = ["probe", "127.0.0.1:1", "--model", "g\\,model,other", ...pairing, "--dry-run", "--json"];
  const { targets } = JSON.parse((await canary(args, { cwd: scratch() })).stdout);
  expect(targets.map(({ model }) => model)).toEqual(["g,model", "other"]);
});

test("a finding's command names the URL and the model as they must be typed", async () => {
  const [cwd, baseUrl] = [scratch(), await simulate("pair-by-position")];
  await canary(["probe", baseUrl, "--provider", "vllm", "--model", "g\\,model", ...pairing], { cwd });
  expect(readFileSync(join(cwd, "reports/findings/tool-order.md"), "utf8")).toContain(
    `canary probe --provider vllm --base-url ${baseUrl} --dialect openai-chat --model ${shellLiteral("g\\,model")} `,
  );
});
