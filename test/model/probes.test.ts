import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { canary } from "../support/cli.ts";
import { caseOf, probe, verdicts } from "../support/probing.ts";
import { toolCallingModel } from "./server/install.ts";
import { startOllama } from "./server/ollama.ts";

const model = "smollm3";
let server;
let run;

beforeAll(async () => {
  const modelfile = `FROM ${await toolCallingModel()}
TEMPLATE """${readFileSync(join(import.meta.dirname, "server/hermes.gotmpl"), "utf8")}"""
PARAMETER repeat_penalty 1
PARAMETER num_ctx 16384`;
  server = await startOllama({ [model]: modelfile });
  return server.close;
});

beforeAll(async () => {
  const entry = { preset: "ollama", baseUrl: `${server.url}/v1`, models: model, concurrency: 2, timeout: 1800 };
  // A small model may repeat itself until the cap, which on a CPU would take minutes each time.
  run = await probe({ ...entry, body: { max_tokens: 400 } }, { probe: ["pairing", "tools"] });
  console.log(run.results.map((each) => `${caseOf(each)}: ${each.status} ${each.outcome}. ${each.summary}`).join("\n"));
}, 120 * 60_000);

test("at least 80% of the cases that apply get a verdict", () => {
  const applying = run.results.filter(({ outcome }) => outcome !== "not-applicable");
  const decided = applying.filter(({ status }) => ["pass", "warn", "fail"].includes(status));
  expect(decided.length / applying.length).toBeGreaterThanOrEqual(0.8);
});

test("a positional template swaps the results, and canary template says why", async () => {
  // A small model may fail some probe's controls, but it cannot pair by ids that it never sees.
  for (const name of ["tool-order", "tool-order-rotated", "tool-order-scripted"])
    expect(verdicts(run)[name]).toMatch(/^(fail swapped|inconclusive)/);
  expect(run.results.find(({ outcome }) => outcome === "swapped")?.cause).toMatch(/^The server:/);

  const { stdout } = await canary(["template", server.url, "--model", model, "--json"]);
  expect(JSON.parse(stdout).verdict).toBe("positional");
});

test("Ollama loses the calls of a turn whose text is in two parts", () =>
  expect(verdicts(run)["earlier-calls:beside-text"]).toMatch(/^(fail dropped-beside-text|inconclusive)/));
