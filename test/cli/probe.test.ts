import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canary, files, finished, project, scratch, startCanary } from "../support/cli.ts";
import { simulate, verdicts } from "../support/probing.ts";
import { forward, relay, reply, serve } from "../support/servers.ts";

const latest = (cwd, out = "reports") => JSON.parse(readFileSync(join(cwd, out, "latest.json"), "utf8"));
const pairing = ["probe", "--probe", "tool-order"];

test("the demo shows each published case and signature outcome, marked as simulated, within 80 columns", async () => {
  const cwd = scratch();
  const { code, stdout } = await canary(["probe", "--demo"], { cwd });
  const run = latest(cwd, "reports/demo");
  expect([code, run.simulated]).toEqual([0, true]);
  const seen = run.results.map(({ probe, outcome }) => `${probe.replace("signature-", "")} ${outcome}`);
  const wanted = {
    "tool-order": ["swapped", "positional-by-design", "pairs-by-id", "no-parallel-calls"],
    replay: ["accepted", "gateway-managed", "stripped", "rejected", "unsigned"],
    missing: ["enforced", "tolerated", "optional", "gateway-managed", "echo-required"],
    optional: ["accepted", "over-strict"],
    corrupt: ["rejected", "unchecked"],
    "cross-model": ["rejected"],
    "cross-route": ["rejected"],
    "cross-conversation": ["accepted", "rejected"],
    store: ["isolated", "mixed-up"],
  };
  for (const [probe, outcomes] of Object.entries(wanted))
    for (const outcome of outcomes) expect(seen).toContain(`${probe} ${outcome}`);
  expect(stdout).toMatch(/SIMULATED[\s\S]*file:.*site\/index\.html/);
  expect(stdout.split("\n").filter((line) => line.length > 80 && !line.includes(cwd))).toEqual([]);

  const replayed = await canary(["replay", "reports/demo/findings/tool-order.md"], { cwd });
  expect(replayed.stdout).toMatch(/^Still holds \(simulated\)/);
});

test("with no file and no key it says what to set, and simulates nothing", async () => {
  const cwd = scratch();
  const { code, stderr } = await canary(["probe"], { cwd });
  expect(code).toBe(2);
  expect(stderr).toMatch(/ships with[\s\S]*TOGETHER_API_KEY[\s\S]*--demo/);
  expect(readdirSync(cwd)).toEqual([]);
});

test("--json prints latest.json alone, and a provider without its key is skipped", async () => {
  const cwd = project({ lab: { baseUrl: await simulate(), models: "m" }, together: { models: "m" } });
  const { code, stdout } = await canary([...pairing, "--json"], { cwd });
  expect([code, JSON.parse(stdout)]).toEqual([0, latest(cwd)]);
  expect(latest(cwd)).toMatchObject({
    schemaVersion: 2,
    simulated: false,
    usage: { requests: 10 },
    results: [{ status: "pass" }, { status: "skipped", summary: "Set TOGETHER_API_KEY." }],
  });
});

test.each([
  [1, "pair-by-position", {}, []],
  [0, "pair-by-position", { "tool-order": "swapped" }, []],
  [1, "reject-order", { "tool-order": "swapped" }, []],
  [0, "pair-by-position", {}, ["--fail-on", "never"]],
  [3, "no-model", {}, []],
  [0, "no-model", { "tool-order": "model-unavailable" }, ["--probe", "cutoff"]],
  [0, "single-call", {}, []],
])("exits with %i for %s, expecting %j %j", async (code, fault, expected, more) => {
  const cwd = project({ lab: { baseUrl: await simulate(fault), models: "m", expect: expected } });
  expect((await canary([...pairing, ...more], { cwd })).code).toBe(code);
});

test.each([
  [["--probe", "tool-ordr"], 'Did you mean "tool-order"?'],
  [["--provider", "lap"], 'Did you mean "lab"?'],
  [["--probe", ","], "without a name"],
  [["--trials", "0"], "whole number"],
  [["--shard", "3/2"], "I/N"],
  [["--dialect", "gemini"], "--base-url"],
  [["--config", "absent.yaml"], "absent.yaml cannot be read"],
  [["--out", "providers.yaml/reports"], "Cannot write"],
])("%j exits with 2 and sends nothing", async (args, message) => {
  const { baseUrl, seen } = await serve(() => {});
  const { code, stderr } = await canary(["probe", ...args], { cwd: project({ lab: { baseUrl, models: "m" } }) });
  expect([code, seen]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("--dry-run sends and writes nothing, and foretells a healthy run's requests", async () => {
  const upstream = await simulate();
  const { baseUrl, seen } = await serve((sent, response) => relay(sent, response, upstream));
  const cwd = project({ lab: { baseUrl, models: "gemini-3.8-flash" } });
  const { expected, worstCase } = JSON.parse((await canary(["probe", "--dry-run", "--json"], { cwd })).stdout);
  expect([seen.length, existsSync(join(cwd, "reports"))]).toEqual([0, false]);
  await canary(["probe"], { cwd });
  // Whether a refusal needs a known-good request after it depends on the order in which replies arrive.
  expect(Math.abs(expected.requests - seen.length)).toBeLessThanOrEqual(3);
  expect(worstCase.requests).toBeGreaterThan(seen.length);
});

test("a preset and a model need no file", async () => {
  const { stdout } = await canary(["probe", "--provider", "openai", "--model", "any-model", "--dry-run"], {
    cwd: scratch(),
  });
  expect(stdout).toMatch(/^openai any-model .*OPENAI_API_KEY/);
});

test("a shard whose providers have no key stores them as skipped", async () => {
  const cwd = project({ together: { models: "m" }, lab: { baseUrl: await simulate(), models: "m" } });
  for (const index of [1, 2, 3]) await canary([...pairing, "--shard", `${index}/3`, "--out", `s${index}`], { cwd });
  expect((await canary(["report", "s1", "s2", "s3"], { cwd })).code).toBe(0);
  expect(latest(cwd).results.map(({ status }) => status)).toEqual(["skipped", "pass"]);
});

test("a probe that leaves the config takes its finding with it", async () => {
  const cwd = scratch();
  const providers = { lab: { baseUrl: await simulate(), models: "m" } };
  const own = {
    id: "own",
    group: "custom",
    severity: "low",
    requirement: "r",
    method: "m",
    impact: "i",
    outcomes: { bad: { status: "fail", title: "Bad" } },
  };
  writeFileSync(
    join(cwd, "own.mjs"),
    `export default { ...${JSON.stringify(own)}, run: async () => ({ outcome: "bad", summary: "s" }) };`,
  );
  for (const [probes, name] of [
    [["own.mjs"], "own"],
    [[], "tool-order"],
  ]) {
    writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers, probes }));
    await canary(["probe", "--probe", name], { cwd });
    expect(existsSync(join(cwd, "reports/findings/own.md"))).toBe(name === "own");
  }
});

test("a change is announced even when the reports cannot be written", async () => {
  const hook = await serve((_, response) => reply(response, 200, "ok"));
  const upstream = await simulate("pair-by-position");
  const { baseUrl } = await serve((sent, response) => {
    writeFileSync(join(cwd, "reports/findings"), "in the way");
    return relay(sent, response, upstream);
  });
  const cwd = project({ lab: { baseUrl, models: "m" } });
  const { code, stderr } = await canary(pairing, { cwd, env: { CANARY_WEBHOOK_URL: hook.origin } });
  expect([code, hook.seen.length]).toEqual([2, 1]);
  expect(stderr).toContain("The verdicts are in history.json");
});

test("Ctrl-C keeps the verdicts reached so far", async () => {
  const hanging = await serve(() => {});
  const cwd = project({
    quick: { baseUrl: await simulate(), models: "m" },
    slow: { baseUrl: hanging.baseUrl, models: "m" },
  });
  const child = startCanary(pairing, { cwd });
  const done = finished(child);
  child.stderr.once("data", () => child.kill("SIGINT"));
  expect((await done).code).toBe(130);
  expect(latest(cwd)).toMatchObject({ interrupted: true, results: [{ provider: "quick", status: "pass" }] });
});

describe("an endpoint that echoes", () => {
  const env = { KEY: "sk-live/9f3Qa7Lm+x2ZpVb81tRw", TEAM: "team-Zq81Lp02Xv7" };
  const typed = "typed-Hh47Kk29Mm1";
  const echoes = ({ headers }) =>
    [headers.authorization, headers["x-team"], headers["x-old-token"]]
      .flatMap((secret) => [secret, encodeURIComponent(secret), Buffer.from(secret).toString("base64")])
      .join(" ");
  const hostile = "\u001b[2J\n::error::owned\n##[error]owned <script>alert(1)</script> user_id: user_Zk29Qq81Lp0x";

  async function everythingWritten(handle, args) {
    const { baseUrl } = await serve(handle);
    const cwd = project({
      lab: { baseUrl, models: "m", apiKeyEnv: "KEY", headers: { "x-team": "${TEAM}", "x-old-token": typed } },
    });
    const { code, stdout, stderr } = await canary([...pairing, ...args], { cwd, env });
    const written = [stdout, stderr, ...files(join(cwd, "reports")).map((path) => readFileSync(path, "utf8"))].join(
      "\n",
    );
    expect(written).toContain("[redacted]");
    expect(written).not.toMatch(/9f3Qa7Lm|x2ZpVb81|Zq81Lp02|Hh47Kk29|Zk29Qq81/);
    expect(written).not.toContain(Buffer.from(env.TEAM).toString("base64").slice(0, 16));
    expect((stdout + stderr).includes("\u001b")).toBe(false);
    expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
    return { code, written };
  }

  test("secrets in an error leaks none", async () => {
    const { code } = await everythingWritten(
      (sent, response) => reply(response, 401, { error: `${hostile} ${echoes(sent)}` }),
      [],
    );
    expect(code).toBe(3);
  });

  test.each([[[]], [["--stream"]]])("secrets in answers and request ids leaks none %j", async (args) => {
    const upstream = await simulate("pair-by-position");
    const { code, written } = await everythingWritten(async (sent, response) => {
      const { bytes } = await forward(sent, upstream);
      const extra = `${hostile} ${echoes(sent)} `;
      const pieces = extra
        .match(/.{1,5}/gs)
        .map((content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
      const body = sent.body.stream
        ? pieces.join("") + bytes
        : String(bytes).replace('"content":"', `"content":${JSON.stringify(extra).slice(0, -1)}`);
      reply(response, 200, body, { "x-request-id": env.KEY });
    }, args);
    expect(code).toBe(1);
    expect(written).not.toMatch(/content\\*":\\*"(9f3Qa|f3Qa7|3Qa7L|Qa7Lm|a7Lm\+)/);
  });
});

describe("replay", () => {
  async function found() {
    const state = { upstream: await simulate("pair-by-position") };
    const server = await serve((sent, response) => relay(sent, response, state.upstream));
    const [cwd, env] = [scratch(), { KEY: "a-local-key" }];
    await canary([...pairing, "--base-url", server.baseUrl, "--model", "m", "--api-key-env", "KEY"], { cwd, env });
    const repro = files(join(cwd, "reports/repro")).find((path) => path.endsWith("repro.json"));
    return { state, server, repro, replay: (...args) => canary(["replay", ...args], { cwd, env }) };
  }

  test("says whether a finding still holds, from a fresh opening", async () => {
    const { state, server, repro, replay } = await found();
    const before = server.seen.length;
    expect(await replay(join(repro, "../request.json"))).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Still holds/),
    });
    expect(server.seen[before]).toMatchObject({
      body: { messages: [{ role: "user" }] },
      headers: { authorization: "Bearer a-local-key" },
    });
    state.upstream = await simulate();
    expect(await replay(join(repro, ".."))).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^No longer holds/),
    });
    state.upstream = await simulate("bad-key");
    const undecided = await replay("reports/findings/tool-order.json", "--json");
    expect([undecided.code, verdicts(JSON.parse(undecided.stdout))]).toEqual([3, { "tool-order": "error auth" }]);
  });

  test("does not let a file choose both a variable and a host", async () => {
    const { server, repro, replay } = await found();
    writeFileSync(repro, readFileSync(repro, "utf8").replaceAll(server.baseUrl, "https://llm.invalid/v1"));
    expect(await replay(repro)).toMatchObject({ code: 2, stderr: expect.stringContaining("--api-key-env") });
  });

  test("refuses a file that is no finding", async () => {
    expect(await canary(["replay", "providers.yaml"], { cwd: project({}) })).toMatchObject({ code: 2 });
  });
});

test("list names probes, presets and faults within 80 columns", async () => {
  const { stdout } = await canary(["list"], { cwd: scratch() });
  expect(stdout).toMatch(/tool-order[\s\S]*TOGETHER_API_KEY[\s\S]*pair-by-position/);
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});
