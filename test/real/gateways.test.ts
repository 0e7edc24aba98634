import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { canary, root, startCanary } from "../support/cli.ts";
import { verdicts } from "../support/probing.ts";
import { startLiteLLM, startLlms, startPortkey } from "./gateways/index.ts";

let run;
let exitCode;

beforeAll(async () => {
  const cwd = await mkdtemp(join(tmpdir(), "canary-real-"));
  const simulator = startCanary(["simulate", "--port", "0"]);
  const upstream = await new Promise((ready) =>
    simulator.stdout.once("data", (line) => ready(/http\S+/.exec(line)[0])),
  );
  const starts = await Promise.allSettled([startLiteLLM, startPortkey, startLlms].map((start) => start(upstream)));
  try {
    const [litellm, portkey, llms] = starts.map(({ value, reason }) => value ?? expect.fail(reason.stack));
    const models = "gemini-3.8-flash";
    const viaLiteLLM = (dialect) => ({ dialect, baseUrl: `${litellm.url}/v1`, models });
    const viaPortkey = (more) => ({
      baseUrl: `${portkey.url}/v1`,
      models,
      apiKeyEnv: "UPSTREAM_KEY",
      headers: { ...portkey.headers, ...more },
    });
    const providers = {
      litellm: viaLiteLLM("openai-chat"),
      "litellm-messages": viaLiteLLM("anthropic"),
      "litellm-responses": viaLiteLLM("openai-responses"),
      portkey: viaPortkey(),
      "portkey-non-strict": viaPortkey({ "x-portkey-strict-open-ai-compliance": "false" }),
      llms: { baseUrl: `${llms.url}/v1`, models: `g,${models}` },
    };
    writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers }));
    const note = `LiteLLM ${litellm.version}, Portkey ${portkey.version} and @musistudio/llms ${llms.version} ran for real, on loopback. Their upstream was simulated (canary simulate), so no Gemini model answered.`;
    const args = ["probe", "--json", "--out", "reports/example", "--note", note];
    const { stdout, code } = await canary(args, { cwd, env: { UPSTREAM_KEY: "no-real-key" } });
    [run, exitCode] = [JSON.parse(stdout), code];
    if (process.env.CANARY_KEEP_EXAMPLE) keepExample(cwd);
  } finally {
    await Promise.all(starts.map(({ value }) => value?.close()));
    simulator.kill();
    await rm(cwd, { recursive: true });
  }
});

const example = join(root, "reports/example");

/** Keeps the index and the findings, without their links to reproductions or the local paths in stack traces. */
function keepExample(cwd) {
  const made = join(cwd, "reports/example");
  rmSync(example, { recursive: true, force: true });
  for (const name of readdirSync(made, { recursive: true })) {
    if (!/^(index\.md|findings)/.test(name) || !statSync(join(made, name)).isFile()) continue;
    mkdirSync(dirname(join(example, name)), { recursive: true });
    writeFileSync(
      join(example, name),
      readFileSync(join(made, name), "utf8")
        .replace(/^To reproduce it: .*\n\n```sh\n[^`]*```\n\n/gm, "")
        .replace(/[\w:/.@-]*\/node_modules\//g, "node_modules/"),
    );
  }
}

const of = (name, statuses) => verdicts({ results: run.results.filter(({ provider }) => provider === name) }, statuses);
const each = (verdict, ...cases) => Object.fromEntries(cases.map((name) => [name, verdict]));

// Each of these was checked by reading what the gateway sent upstream and what it sent back.
const swaps = each("fail swapped", "tool-order", "tool-order-rotated", "tool-order-scripted");
const portkeyFaults = {
  ...each("fail refused", "schema-keywords", "schema-keywords:strict"),
  ...each("fail dropped", "system-messages", "system-messages:late"),
  ...each("fail shared-index", "stream-assembly", "stream-assembly:text-first"),
  ...each("fail stop-with-calls", "finish-reason", "finish-reason:streamed"),
};
const replays = ["", ":parallel", ":text-plus-call", ":sequential", ":streamed"].map(
  (variant) => `signature-replay${variant}`,
);

test.each(
  Object.entries({
    // A stream that the cap cut before its first fragment has no role, and OpenAI's stream helper throws.
    litellm: { ...swaps, "reply-shape:streamed": "fail field-missing" },
    "litellm-messages": {
      ...swaps,
      "request-crash": "fail wrapped-refusal",
      "system-messages:trailing": "fail dropped",
      ...each("fail arguments-lost", "stream-assembly", "stream-assembly:text-first"),
    },
    "litellm-responses": {
      ...each("fail as-function", "freeform-tool", "freeform-tool:streamed"),
      ...swaps,
      "tool-choice": "fail ignored",
      "cutoff:streamed": "fail disguised",
      "request-crash": "fail broken",
      "stream-assembly": "fail index-gap",
      "stream-assembly:text-first": "fail orphan-delta",
    },
    portkey: { ...portkeyFaults, ...each("fail stripped", ...replays) },
    "portkey-non-strict": { ...portkeyFaults, ...swaps, ...each("fail dropped", "sibling-text", "sibling-text:parts") },
    llms: {
      "finish-reason": "fail stop-with-calls",
      "finish-reason:streamed": "fail missing",
      cutoff: "fail cap-ignored",
      // Each chunk is another choice.
      ...each("fail index-gap", "stream-assembly", "stream-assembly:text-first"),
    },
  }),
)("%s has these faults and no others", (name, faults) => expect(of(name, ["fail"])).toEqual(faults));

test.each([
  ["litellm", "fail swapped", "pass accepted", "pass gateway-managed"],
  ["portkey", "untestable blocked", "fail stripped", "untestable blocked"],
  ["portkey-non-strict", "fail swapped", "pass accepted", "warn echo-required"],
  ["llms", "pass pairs-by-id", "pass accepted", "warn echo-required"],
])("%s: reversed results, the whole turn, standard fields only", (name, ...expected) => {
  expect(["tool-order", "signature-replay", "signature-missing"].map((probe) => of(name)[probe])).toEqual(expected);
});

test("no gateway is failed for the parallel switch that Gemini lacks", () => {
  const switches = run.results.filter(({ variant }) => variant === "no-parallel");
  expect(switches.map(({ status, outcome }) => `${status} ${outcome}`)).toEqual(Array(6).fill("warn documented"));
});

test("a broken stream is one finding, and is named by what it blocks", () => {
  const blocked = run.results.filter(
    ({ provider, outcome }) => provider === "litellm-messages" && outcome === "blocked",
  );
  expect([...new Set(blocked.map(({ blockedBy }) => blockedBy))]).toEqual(["stream-assembly", "request-crash"]);
});

test("the run exits with 1, and the committed example has the same findings", () => {
  const failures = (results) =>
    results
      .filter(({ status }) => status === "fail")
      .map(({ provider, probe, outcome }) => `${provider} ${probe} ${outcome}`)
      .sort();
  const findings = readdirSync(join(example, "findings")).filter((name) => name.endsWith(".json"));
  const committed = findings.flatMap(
    (name) => JSON.parse(readFileSync(join(example, "findings", name), "utf8")).results,
  );
  expect([exitCode, failures(committed)]).toEqual([1, failures(run.results)]);
});
