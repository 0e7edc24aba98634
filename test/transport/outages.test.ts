import { describe, expect, test } from "vitest";
import { verdicts } from "../support/probing.ts";
import { changed, expectOnlyErrors, forms, notice, refusal, suite } from "./outages.ts";

describe.each(Object.entries(forms))("%s", (name, outage) => {
  // test/soak tries every request.
  const offset = Object.keys(forms).indexOf(name);
  const starts = (total) => [1, 2 + offset, 30 + offset * 17, total - 12 - offset, total];

  test("from any request on is an error, with no new finding and no change", async () => {
    const usual = await suite(() => undefined);
    for (const start of starts(usual.usage.requests - 6)) {
      await expectOnlyErrors(outage, start, usual);
    }
  });

  test("that passes after a second changes no verdict", async () => {
    const usual = await suite(() => undefined, []);
    const run = await suite((count, { now }) => (now > 4000 && now < 5500 ? outage(count) : undefined), []);
    expect(changed(run, usual)).toEqual([]);
  });
});

describe.each([
  ["whole", (prompt) => `Out of budget. Not processed: "${prompt}"`],
  ["cut short", (prompt) => `"${prompt.slice(0, 36)}..." was not processed.`],
  ["as JSON", (prompt) => `余额不足，请充值：${JSON.stringify(prompt)}`],
])("a notice that quotes the request %s", (_, wording) => {
  test.each([1, 5])("is no answer to it, from request %i on", async (start) => {
    const quoting = (count, { body }) => count >= start && notice(wording(JSON.parse(body).messages[0].content));
    const run = await suite((...request) => quoting(...request) || undefined, []);
    expect(verdicts(run, ["fail", "warn", "inconclusive"])).toEqual({});
    expect(verdicts(run)["tool-choice"]).toBe("error bad-response");
  });
});

test("a model whose every call is malformed has not been refused a feature", async () => {
  const slip = refusal("tool_use_failed: Failed to call a function.");
  const run = await suite((_, { body }) => (JSON.parse(body).tools ? slip : undefined), [], { probe: ["tool-order"] });
  expect(verdicts(run)).toEqual({ "tool-order": "untestable no-tool-call" });
});

test("a cache that still answers old requests does not hide an outage", async () => {
  const seen = new Set();
  const gate = (count, { body }) => {
    if (count < 20) seen.add(body);
    return seen.has(body) ? undefined : refusal("No credit");
  };
  expect(verdicts(await suite(gate, []), ["fail", "warn", "inconclusive"])).toEqual({});
});

test.each([
  ["a 503 that quotes it", (said) => refusal(`All accounts unavailable. Last error: ${said}`, 503)],
  ["a 503 that does not", () => refusal("All accounts are cooling down", 503)],
  ["the same 400", (said) => refusal(said)],
])("a router that answers a 400 with %s for 30 s changes no verdict", async (_, cooling) => {
  const usual = await suite(() => undefined, []);
  let shut;
  const run = await suite((_count, { now }) => {
    if (now < shut?.until) return cooling(shut.said);
    return ({ status, bytes }) => {
      if (status === 400) shut = { until: now + 30_000, said: String(bytes) };
    };
  }, []);
  expect(shut).toBeDefined();
  expect(changed(run, usual)).toEqual([]);
});
