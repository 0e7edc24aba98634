import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { runProbes } from "../../src/index.ts";
import { allDialects, probe, simulate, verdicts } from "../support/probing.ts";
import { relay, reply, serve } from "../support/servers.ts";

const outcomes = ({ results }) => [...new Set(results.map(({ status, outcome }) => `${status} ${outcome}`))];
const pairing = { probe: ["tool-order"] };

describe.each(allDialects)("%s", (dialect) => {
  test.each([
    ["bad-key", "auth"],
    ["no-quota", "quota"],
    ["no-model", "model-unavailable"],
  ])("%s is an error after one request", async (fault, outcome) => {
    const run = await probe({ dialect, baseUrl: await simulate(fault) });
    expect([outcomes(run), run.usage.requests]).toEqual([[`error ${outcome}`], 1]);
  });

  test("streams that all end early are a finding, and unstreamed probes go on", async () => {
    const run = await probe({ dialect, baseUrl: await simulate("cut-stream") }, { probe: ["parallel-calls"] });
    expect(verdicts(run)).toEqual({
      "parallel-calls": "pass parallel",
      "parallel-calls:streamed": "untestable blocked",
      "stream-crash": "fail broken",
    });
  });
});

test("a gateway that serves the model elsewhere names the dialect to try", async () => {
  const { results } = await probe({ dialect: "openai-responses", baseUrl: await simulate("chat-only") });
  expect(results[0]).toMatchObject({
    outcome: "endpoint-unsupported",
    summary: expect.stringContaining("Try dialect openai-chat"),
  });
});

test.each([
  [
    "a web page",
    "bad-response",
    /HTML page titled "Sign in"/,
    (response) => reply(response, 200, "<html><title>Sign in</title>"),
  ],
  [
    "an error under 200",
    "bad-response",
    /Upstream said no/,
    (response) => reply(response, 200, { error: { message: "Upstream said no" } }),
  ],
  ["another API's JSON", "bad-response", /no openai-chat reply/, (response) => reply(response, 200, { ok: true })],
  ["bad UTF-8", "bad-response", /UTF-8/, (response) => reply(response, 200, Buffer.from([0x7b, 0xff, 0x7d]))],
  [
    "deep nesting",
    "bad-response",
    /not a JSON object/,
    (response) => reply(response, 200, `${'{"a":'.repeat(9999)}1${"}".repeat(9999)}`),
  ],
  ["a reset", "bad-response", /connection broke/, (response) => response.destroy()],
  ["a hang", "timeout", /within 0.2 s/, () => {}],
  ["a trickle", "timeout", /within 0.2 s/, (response) => response.write(" ")],
  ["a plain 400", "request-refused", /Unknown field/, (response) => reply(response, 400, { error: "Unknown field" })],
  [
    "a wait of an hour",
    "rate-limited",
    /requestsPerMinute/,
    (response) => reply(response, 429, "", { "retry-after": "3600" }),
  ],
])("%s is an error that stops the target", async (_, outcome, summary, answer) => {
  const { baseUrl, seen } = await serve((_, response) => answer(response));
  const run = await probe({ baseUrl, timeout: outcome === "timeout" ? 0.2 : 30 });
  expect(outcomes(run)).toEqual([`error ${outcome}`]);
  expect(run.results[0].summary).toMatch(summary);
  expect(seen.length).toBeLessThanOrEqual(3);
});

test("an endless body stops at the size cap", async () => {
  const { baseUrl, seen } = await serve((_, response) => {
    const pour = () => response.write(Buffer.alloc(2 ** 20, " "), (error) => error || pour());
    pour();
  });
  expect((await probe({ baseUrl })).results[0].summary).toMatch(/16 MB cap/);
  expect(seen).toHaveLength(1);
});

test("a redirect is not followed", async () => {
  const elsewhere = await serve((_, response) => reply(response, 200, {}));
  const { baseUrl } = await serve((_, response) => reply(response, 307, "", { location: elsewhere.baseUrl }));
  expect((await probe({ baseUrl })).results[0].summary).toMatch(/redirect/);
  expect(elsewhere.seen).toEqual([]);
});

test("one target's error leaves the others alone", async () => {
  const closed = await serve(() => {});
  closed.server.close();
  const providers = { down: { baseUrl: closed.baseUrl, models: "m" }, up: { baseUrl: await simulate(), models: "m" } };
  expect(outcomes(await runProbes({ providers, env: {}, ...pairing }))).toEqual([
    "error unreachable",
    "pass pairs-by-id",
  ]);
});

test("a quota that runs out in mid-run stops the requests and accuses nobody", async () => {
  const upstream = await simulate();
  const { baseUrl, seen } = await serve((sent, response, count) =>
    count > 30 ? reply(response, 429, { error: { code: "insufficient_quota" } }) : relay(sent, response, upstream),
  );
  const run = await probe({ baseUrl });
  expect(verdicts(run, ["fail", "warn"])).toEqual({});
  expect(outcomes(run)).toContain("error quota");
  expect(seen.length).toBeLessThanOrEqual(30 + 8);
});

test.each([
  ["Retry-After", { error: "You exceeded your current quota" }, { "retry-after": "0.3" }],
  ["retryDelay", { error: { details: [{ retryDelay: "0.3s" }] } }, {}],
])("a 429 with %s pauses the whole provider", async (_, body, headers) => {
  const upstream = await simulate();
  const { baseUrl, seen } = await serve((sent, response, count) =>
    count === 1 ? reply(response, 429, body, headers) : relay(sent, response, upstream),
  );
  expect(outcomes(await probe({ baseUrl, models: ["a", "b"], concurrency: 1 }, pairing))).toEqual(["pass pairs-by-id"]);
  expect(seen[1].at - seen[0].at).toBeGreaterThanOrEqual(295);
});

test("a 429 pauses no other provider", async () => {
  const limited = await serve((_, response) => reply(response, 429, "", { "retry-after": "60" }));
  const providers = {
    limited: { baseUrl: limited.baseUrl, models: "a" },
    free: { baseUrl: await simulate(), models: "a" },
  };
  const stop = new AbortController();
  const run = await runProbes({ providers, env: {}, ...pairing, signal: stop.signal, onTarget: () => stop.abort() });
  expect([run.results.map(({ provider }) => provider), limited.seen.length]).toEqual([["free"], 1]);
});

test.each([
  [
    404,
    "No endpoints found that support the provided 'tool_choice' value.",
    "tool-choice:basic",
    (body) => body.tool_choice,
    "untestable unsupported",
  ],
  [
    400,
    "Streaming is not supported on this endpoint",
    "stream-assembly:basic",
    (body) => body.stream,
    "untestable unsupported",
  ],
  [500, "TypeError", "valid-history:empty-content", (body) => body.messages[1]?.content === "", "fail refused"],
])(
  "a steady %i for one kind of request is a refusal, since others work: %s",
  async (status, message, name, isRefused, verdict) => {
    const upstream = await simulate();
    const { baseUrl } = await serve((sent, response) =>
      isRefused(sent.body)
        ? reply(response, status, { error: { message } }, { "retry-after": "0" })
        : relay(sent, response, upstream),
    );
    expect(Object.values(verdicts(await probe({ baseUrl }, { probe: [name] })))).toEqual([verdict]);
  },
);

test.each([
  [404, "The model `m` does not exist", "model-unavailable"],
  [500, "Oops", "overloaded"],
])("a %i for everything from mid-run on is an error", async (status, message, outcome) => {
  const upstream = await simulate();
  const { baseUrl } = await serve((sent, response, count) =>
    count > 2
      ? reply(response, status, { error: { message } }, { "retry-after": "0" })
      : relay(sent, response, upstream),
  );
  expect(outcomes(await probe({ baseUrl }, pairing))).toEqual([`error ${outcome}`]);
});

test("retries end", async () => {
  const { baseUrl, seen } = await serve((_, response) => reply(response, 503, "busy", { "retry-after": "0" }));
  expect([outcomes(await probe({ baseUrl })), seen.length]).toEqual([["error overloaded"], 5]);
});

test("requestsPerMinute spaces the requests", async () => {
  const upstream = await simulate();
  const { baseUrl, seen } = await serve((sent, response) => relay(sent, response, upstream));
  const started = performance.now();
  await probe({ baseUrl, requestsPerMinute: 2000 }, pairing);
  expect(seen.at(-1).at - started).toBeGreaterThanOrEqual((seen.length - 1) * 29);
});

test("a server with one slot is not timed out for the queue that canary gave it", async () => {
  const upstream = await simulate();
  let queue = Promise.resolve();
  const { baseUrl, seen } = await serve((sent, response) => {
    queue = queue.then(() => sleep(400)).then(() => relay(sent, response, upstream));
  });
  const run = await probe({ baseUrl, timeout: 2 }, { probe: ["tool-order-scripted"] });
  expect([outcomes(run), seen.length]).toEqual([["pass pairs-by-id"], 9]);
});

test("concurrency is never exceeded", async () => {
  const upstream = await simulate();
  const open = { now: 0, most: 0 };
  const { baseUrl } = await serve(async (sent, response) => {
    open.most = Math.max(open.most, ++open.now);
    await sleep(5);
    open.now--;
    await relay(sent, response, upstream);
  });
  await probe({ baseUrl, models: ["a", "b"], concurrency: 3 }, { probe: ["pairing"] });
  expect(open.most).toBeLessThanOrEqual(3);
});

test("--max-requests is a hard cap, and what it cuts off is not run", async () => {
  const upstream = await simulate();
  const { baseUrl, seen } = await serve((sent, response) => relay(sent, response, upstream));
  const run = await probe({ baseUrl, models: ["a", "b"] }, { maxRequests: 40 });
  expect([seen.length, run.usage.requests]).toEqual([40, 40]);
  expect(outcomes(run)).toContain("skipped not-run");
  expect(verdicts(run, ["fail", "warn", "error", "inconclusive"])).toEqual({});
});

test("refused optional parameters are adapted once and recorded", async () => {
  const run = await probe({ baseUrl: await simulate("refuse-temperature", "refuse-max-tokens") }, pairing);
  expect(run.results[0].status).toBe("pass");
  expect(run.results[0].adaptations.toSorted()).toEqual([
    "left out temperature",
    "sent max_completion_tokens for max_tokens",
  ]);
  expect(run.usage.requests).toBe(12);
});

test("the thinking mode follows the refusal", async () => {
  const upstream = await simulate();
  const message = '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".';
  const { baseUrl } = await serve((sent, response) =>
    sent.body.thinking?.type === "enabled"
      ? reply(response, 400, { error: { message } })
      : relay(sent, response, upstream),
  );
  const run = await probe(
    { baseUrl, dialect: "anthropic", models: "claude-next" },
    { probe: ["signature-replay:basic"] },
  );
  expect(run.results[0]).toMatchObject({ outcome: "accepted", adaptations: ["asked for adaptive thinking"] });
});

test("a request that hangs times out although others keep finishing", async () => {
  const upstream = await simulate();
  const { baseUrl } = await serve((sent, response) =>
    sent.body.model === "hung" ? undefined : relay(sent, response, upstream),
  );
  const stop = new AbortController();
  // The other model has far more to do than the timeout gives it time for.
  const options = { ...pairing, trials: 1000, signal: stop.signal, onTarget: () => stop.abort() };
  const run = await probe(
    { baseUrl, models: ["hung", "busy"], timeout: 0.3, concurrency: 2, requestsPerMinute: 6000 },
    options,
  );
  expect(run.results.map(({ model, outcome }) => `${model} ${outcome}`)).toEqual(["hung timeout"]);
});
