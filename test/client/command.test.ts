import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { commandEnvironment } from "../../src/client/environment.ts";
import { canary, files, finished, scratch, startCanary } from "../support/cli.ts";
import { problems } from "./support.ts";

const harness = [process.execPath, join(import.meta.dirname, "harness.js")];
const read = (...path) => readFileSync(join(...path), "utf8");
const runsIn = (cwd) =>
  read(cwd, "runs.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function client(options, habits, { cwd = scratch(), env = {} } = {}) {
  const ended = await canary(["client", "--json", ...options, "--", ...harness, ...habits], { cwd, env });
  return { ...ended, cwd, run: JSON.parse(ended.stdout) };
}

/** A process that nobody has reaped yet has ended too. */
function isRunning({ pid }) {
  try {
    return process.kill(pid, 0) && !(existsSync("/proc") && /\) Z /.test(read(`/proc/${pid}/stat`)));
  } catch {
    return false;
  }
}
const nothingLeft = (cwd) => vi.waitFor(() => expect(runsIn(cwd).filter(isRunning)).toEqual([]));

test("a fault is published like any other, held to a baseline, and fixed in history", async () => {
  const options = ["--as", "deepseek", "--name", "my-agent", "--out", "out"];
  const { code, run, cwd } = await client(options, ["drop-reasoning"]);
  expect(code).toBe(1);
  expect(run).toMatchObject({
    simulated: false,
    simulatedPeer: "vendor",
    targets: [{ provider: "my-agent", model: "deepseek" }],
  });
  expect(problems(run)).toEqual({ reasoning: "fail refused" });
  const finding = read(cwd, "out/findings/client-reasoning.md");
  expect(finding).toContain("Simulated vendor.");
  expect(finding).toContain("canary client --as deepseek --name my-agent -- COMMAND");
  const issue = read(cwd, "out/findings", /\((\S+issue\.md)\)/.exec(finding)[1]);
  expect(issue).toMatch(/canary client --as.*"reasoning_content".*Its request/s);
  expect(read(cwd, "out/junit.xml")).toContain("<failure");
  expect(await canary(["replay", "out/findings/client-reasoning.md"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is about a client"),
  });

  renameSync(join(cwd, "out/latest.json"), join(cwd, "known.json"));
  expect((await client([...options, "--baseline", "known.json"], ["drop-reasoning"], { cwd })).code).toBe(0);
  const fixed = await client(options, [], { cwd });
  expect(fixed.code).toBe(0);
  expect(fixed.stderr).toContain("Fixed: client-reasoning on my-agent");
});

test("no request ends the run, with no shell and no key in or out", async () => {
  const key = "plainly-my-own-key";
  const env = { OPENAI_API_KEY: key, DEEPSEEK_BASE_URL: "https://deepseek.example" };
  const habits = ["never-connect", "$HOME; *", key];
  const { code, run, cwd, stdout, stderr } = await client(["--as", "openrouter"], habits, { env });
  expect(code).toBe(3);
  expect(run.results[0]).toMatchObject({ provider: "harness.js", status: "error", outcome: "no-request" });
  expect(run.results[0].summary).toContain("Its output ends: Cannot log in with [redacted]");
  const [only, ...later] = runsIn(cwd);
  expect(later).toEqual([]);
  expect(only.args).toEqual(habits);
  expect(JSON.stringify(only.env)).not.toMatch(/plainly|deepseek\.example/);
  const written = files(join(cwd, "reports")).map((file) => read(file));
  expect([stdout, stderr, ...written].join()).not.toContain(key);
});

test.each([
  ["crash", [], "crashed", "The agent broke"],
  ["hang", ["--timeout", "2"], "timeout", "--timeout"],
])("a client that does %s is an error, and its children are ended", async (habit, options, outcome, words) => {
  const { code, run, cwd } = await client(options, [habit, "leave-children"]);
  expect(code).toBe(3);
  // On a busy machine the time may run out before the first request.
  expect([outcome, habit === "hang" && "no-request"]).toContain(run.results[0].outcome);
  expect(run.results[0].summary).toContain(words);
  await nothingLeft(cwd);
});

test("Ctrl-C ends the client and its children", async () => {
  const cwd = scratch();
  const child = startCanary(["client", "--", ...harness, "hang", "leave-children"], { cwd });
  await vi.waitFor(() => read(cwd, "hanging"), 30_000);
  child.kill("SIGINT");
  expect((await finished(child)).code).toBe(130);
  await nothingLeft(cwd);
});

test("a program that does not exist is an error", async () => {
  const { code, stdout } = await canary(["client", "--", "node agent.js"], { cwd: scratch() });
  expect(code).toBe(3);
  expect(stdout).toContain("could not be started (ENOENT)");
});

test("--serve prints what a client needs, and ends with its conversation", async () => {
  const cwd = scratch();
  const child = startCanary(["client", "--serve", "--json"], { cwd });
  const ended = finished(child);
  const [printed] = await once(child.stderr, "data");
  const env = Object.fromEntries([...`${printed}`.matchAll(/^ {2}(\w+)=(.*)/gm)].map(([, ...pair]) => pair));
  spawn(harness[0], harness.slice(1), { cwd, env });
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(JSON.parse(stdout).results[0]).toMatchObject({ probe: "client-order", status: "pass" });
});

test("the MCP server's tool asks canary for the value", async () => {
  const server = createServer((request, response) => response.end(`asked ${request.url}`)).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const child = startCanary(["client", "mcp"], { env: { CANARY_URL: `http://127.0.0.1:${server.address().port}/a` } });
  const lines = createInterface(child.stdout);
  async function ask(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    return JSON.parse((await once(lines, "line"))[0]).result;
  }
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  expect((await ask("tools/list")).tools.map(({ name }) => name)).toEqual(["lookup"]);
  const { content } = await ask("tools/call", { name: "lookup", arguments: { key: "a&b" } });
  expect(content).toEqual([{ type: "text", text: "asked /a/lookup?key=a%26b" }]);
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("the environment keeps what a program needs, and loses what leads to a provider", () => {
  const harmless = {
    PATH: "/bin",
    PWD: "/work",
    SSH_AUTH_SOCK: "/tmp/agent.sock",
    MAX_TOKENS: "100000",
    DROP_KEY: "1",
    GIT_CONFIG_KEY_0: "user.name",
  };
  const names =
    `OPENAI_API_KEY MY_GATEWAY_TOKEN ANTHROPIC_AUTH_TOKEN groq_api_key AWS_SESSION_TOKEN AWS_PROFILE HF_TOKEN
    GOOGLE_APPLICATION_CREDENTIALS ANTHROPIC_CUSTOM_HEADERS AZURE_OPENAI_ENDPOINT OPENROUTER_BASE_URL OLLAMA_HOST
    AWS_ENDPOINT_URL CANARY_WEBHOOK_URL`.split(/\s+/);
  const inherited = {
    ...harmless,
    ...Object.fromEntries(names.map((name) => [name, `real-${name}`])),
    AGENT_CONFIG: '{"key":"real-OPENAI_API_KEY"}',
    NO_PROXY: "intranet",
  };
  const env = commandEnvironment(inherited, "http://127.0.0.1:1/a", "m");
  expect(env).toMatchObject({
    ...harmless,
    NO_PROXY: "intranet,127.0.0.1",
    OPENAI_API_BASE: "http://127.0.0.1:1/a/v1",
  });
  expect(JSON.stringify(env)).not.toContain("real-");
  expect(env.ANTHROPIC_API_KEY).toBeTruthy();
});
