import { existsSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { listed } from "../../src/text.ts";
import { canary } from "../support/cli.ts";
import { freePort } from "../support/launch.ts";
import { caseOf, verdicts } from "../support/probing.ts";
import { example, keepExample } from "./example.ts";
import { faults, faultsOfNewLiteLLM } from "./faults.ts";
import { env, gateways } from "./matrix.ts";

// The newer LiteLLM takes 1 GB and several minutes.
const isWhole = Boolean(process.env.CANARY_WHOLE_MATRIX);
const names = Object.keys(gateways).filter((name) => isWhole || name !== "LiteLLM 1.108.22");

let run;
let exitCode;

beforeAll(async () => {
  const cwd = await mkdtemp(join(tmpdir(), "canary-real-"));
  const port = await freePort();
  const starts = await Promise.allSettled(names.map((name) => gateways[name](`http://127.0.0.1:${port}`)));
  try {
    const entries = starts.map(({ value, reason }) => value?.providers ?? expect.fail(reason.stack));
    const config = { simulateUpstream: port, providers: Object.assign({}, ...entries) };
    writeFileSync(join(cwd, "providers.yaml"), JSON.stringify(config));
    const note = `${listed(names)} ran for real, on loopback.`;
    const { stdout, code } = await canary(["probe", "--json", "--out", "reports/example", "--note", note], {
      cwd,
      env,
    });
    [run, exitCode] = [JSON.parse(stdout), code];
    if (isWhole) keepExample(join(cwd, "reports/example"));
  } finally {
    await Promise.all(starts.map(({ value }) => value?.close()));
    await rm(cwd, { recursive: true });
  }
});

/** A target is "provider model", or the provider alone if it has one model. */
const resultsOf = (target) =>
  run.results.filter(({ provider, model }) => [provider, `${provider} ${model}`].includes(target));
const failures = (results) => results.filter(({ status }) => status === "fail");

function hasTheseFaults(target, defects) {
  expect([...new Set(failures(resultsOf(target)).map(({ defect }) => defect))].sort()).toEqual(defects.toSorted());
}

function pointsAt(target, name, defect, field, received) {
  const result = resultsOf(target).find((each) => caseOf(each) === name);
  expect(result).toMatchObject({ status: "fail", defect });
  expect(result.evidence.changed).toContainEqual(
    expect.objectContaining({ field: expect.stringContaining(field), received: expect.stringContaining(received) }),
  );
}

const isNoFail = (target, name) => expect(verdicts({ results: resultsOf(target) })[name]).toMatch(/^pass/);

test.each(Object.entries(faults))("%s has these faults and no others", hasTheseFaults);

test.each([
  ["claude-code-router chat,gpt-4.1", "tool-choice:required", "mistranslated", "tool_choice", '"any"'],
  [
    "claude-code-router deepseek,deepseek-v4-pro",
    "reasoning-replay",
    "reasoning-not-forwarded",
    "reasoning",
    "nothing",
  ],
  ["claude-code-router responses,gpt-5.5", "cutoff", "token-cap-ignored", "max_tokens", "nothing"],
  ["claude-code-router gemini,gemini-3.8-flash", "cutoff", "token-cap-ignored", "max_tokens", "nothing"],
  ["litellm-1.82", "tool-order", "tool-order", "messages[2].content", "Paris"],
])("%s: %s shows %s, and points at the field", pointsAt);

test.each([
  // Portkey prefers its own copy of the text, so canary must change that too.
  ["portkey-claude-non-strict", "sibling-text"],
  // claude-code-router ends a reply only on the last chunk as DeepSeek writes it.
  ["claude-code-router deepseek,deepseek-v4-pro", "finish-reason:streamed"],
])("%s passes %s", isNoFail);

test.each([
  ["litellm-1.82", "fail swapped", "pass accepted", "pass gateway-managed"],
  ["portkey", "untestable blocked", "fail stripped", "untestable blocked"],
  ["portkey-non-strict", "fail swapped", "pass accepted", "warn echo-required"],
  ["llms", "pass pairs-by-id", "pass accepted", "warn echo-required"],
])("%s: reversed results, the whole turn, standard fields only", (target, ...expected) => {
  const all = verdicts({ results: resultsOf(target) });
  expect(["tool-order", "signature-replay", "signature-missing"].map((probe) => all[probe])).toEqual(expected);
});

describe.runIf(isWhole)("LiteLLM 1.108.22", () => {
  test.each(Object.entries(faultsOfNewLiteLLM))("%s has these faults and no others", hasTheseFaults);

  test.each([
    ["litellm-gemini gpt-5.5", "valid-history", "valid-history", "functionCall", "call_get_code"],
    [
      "litellm-gemini bedrock-claude-haiku-4-5",
      "earlier-calls",
      "parallel-call-lost",
      "parts[1].functionCall",
      "nothing",
    ],
    ["litellm-gemini claude-haiku-4-5", "sibling-text:beside-result", "mistranslated", "messages.1", "tool_use"],
    ["litellm-balanced", "relay:retries", "signature-silent-retry", "thoughtSignature", "dummy"],
  ])("%s: %s shows %s, and points at the field", pointsAt);

  // It reaches Claude's switch through additionalModelRequestFields.
  test.each([["litellm bedrock-claude-haiku-4-5", "tool-choice:no-parallel"]])("%s passes %s", isNoFail);
});

test("no gateway is failed for the parallel switch that Gemini lacks", () => {
  const switches = run.results.filter(({ variant, model }) => variant === "no-parallel" && model.includes("gemini"));
  expect([...new Set(switches.map(({ status, outcome }) => `${status} ${outcome}`))]).toEqual(["warn documented"]);
});

test("the run exits with 1, decides without doubt, and has the upstream's side of every fail", () => {
  expect([exitCode, run.simulated, run.simulatedPeer]).toEqual([1, false, "upstream"]);
  expect(run.results.filter(({ status }) => status === "inconclusive" || status === "error")).toEqual([]);
  expect(failures(run.results).filter(({ evidence }) => !evidence.trial.upstream)).toEqual([]);
});

test("the committed example has a finding for each fault", () => {
  const defects = failures(run.results).map(({ defect }) => defect);
  expect(defects.filter((defect) => !existsSync(join(example, "findings", `${defect}.md`)))).toEqual([]);
});
