import { expect, test } from "vitest";
import { resolveProvider } from "../../src/config/provider.ts";
import { verdicts } from "../support/probing.ts";
import { vendor } from "./support.ts";

test.each([
  [{ preset: "deepseek" }, "ignore-parallel-switch", "tool-choice:no-parallel", "api-docs.deepseek.com"],
  [
    { preset: "deepseek", dialect: "anthropic" },
    "ignore-parallel-switch",
    "tool-choice:no-parallel",
    "api-docs.deepseek.com",
  ],
  [{ preset: "sambanova" }, "ignore-parallel-switch", "tool-choice:no-parallel", "github.com/sambanova"],
  [{ preset: "together" }, "ignore-parallel-switch", "tool-choice:no-parallel", "github.com/togethercomputer"],
  [
    { models: "google/gemini-flash-latest" },
    "ignore-parallel-switch",
    "tool-choice:no-parallel",
    "github.com/googleapis",
  ],
  [{ preset: "ollama" }, "ignore-tool-choice", "tool-choice:basic", "docs.ollama.com"],
  [{ preset: "ollama" }, "ignore-tool-choice", "tool-choice:none", "docs.ollama.com"],
  [
    { preset: "ollama", dialect: "openai-responses" },
    "forget-stored-response",
    "stored-response:basic",
    "docs.ollama.com",
  ],
])("%j: %s is a warning that cites its source", async (entry, fault, name, source) => {
  const { first } = await vendor({ faults: [fault] });
  expect(await first(entry, name)).toMatchObject({
    status: "warn",
    outcome: "documented",
    summary: expect.stringContaining(`https://${source}`),
  });
});

test("one documented omission excuses no other, and is still tested", async () => {
  const { run } = await vendor({ faults: ["ignore-tool-choice"] });
  const found = verdicts(await run({ preset: "deepseek" }, "tool-choice:basic", "tool-choice:no-parallel"));
  expect(found).toEqual({ "tool-choice": "fail ignored", "tool-choice:no-parallel": "pass honoured" });
});

test.each([
  ["https://api.deepseek.com/v1", true],
  ["https://api.together.xyz/v1", true],
  ["http://127.0.0.1:11434/v1", true],
  ["https://api.deepseek.com.example.org/v1", false],
  ["http://127.0.0.1:8000/v1", false],
])("the vendor at %s is known by its host: %s", (baseUrl, known) => {
  expect("parallel-switch" in resolveProvider("mine", { baseUrl, models: ["m"] }).omissions).toBe(known);
});

test("OpenRouter is asked to refuse what it would drop, in tool-choice alone", async () => {
  const { run, seen } = await vendor({
    request(body) {
      if (body.provider.require_parameters && body.tool_choice)
        return { status: 404, message: "No endpoints found that can handle the requested parameters." };
      body.tool_choice = undefined;
    },
  });
  const entry = { preset: "openrouter", body: { provider: { only: ["host"] } } };
  expect(verdicts(await run(entry, "tool-choice:required", "tool-order"))).toEqual({
    "tool-order": "pass pairs-by-id",
    "tool-choice:required": "untestable unsupported",
  });
  for (const { body } of seen)
    expect(body.provider).toEqual({ only: ["host"], require_parameters: body.tool_choice && true });
});
