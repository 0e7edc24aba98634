import { describe, expect, test } from "vitest";
import { classify } from "../../src/dialects/errors.ts";
import { resetMs, retryAfterMs } from "../../src/transport/wait.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { inVirtualTime } from "./virtual-time.ts";

const minute = 60_000;
const latencyMs = 1000;
const limited = (message = "Slow down", headers = {}, status = 429) => ({
  status,
  headers,
  body: { error: { message } },
});
const retryAfter = (ms) => limited(undefined, { "retry-after": String(Math.ceil(ms / 1000)) });
const tokensIn = ({ body }) => Math.ceil(body.length / 4);

// Each limit has a `gate`, and the `leastMs` in which any client could send the given requests through it.

function bucket(perMinute, size, refusal, cost = (_request) => 1) {
  let [left, at] = [size, 0];
  return {
    leastMs: (served) => ((served.reduce((sum, each) => sum + cost(each), 0) - size) / perMinute) * minute + latencyMs,
    gate(request) {
      left = Math.min(size, left + ((request.now - at) * perMinute) / minute);
      at = request.now;
      if (left < cost(request)) return refusal(((cost(request) - left) / perMinute) * minute);
      left -= cost(request);
    },
  };
}

function fixedWindow(size, refusal, cost = (_request) => 1) {
  const used = new Map();
  return {
    leastMs: (served) => (Math.ceil(served.reduce((sum, each) => sum + cost(each), 0) / size) - 1) * minute + latencyMs,
    gate(request) {
      const window = Math.floor(request.now / minute);
      const total = (used.get(window) ?? 0) + cost(request);
      if (total > size) return refusal((window + 1) * minute - request.now);
      used.set(window, total);
    },
  };
}

function atOnce(most, refusal) {
  let open = 0;
  return {
    leastMs: (served) => (served.length * latencyMs) / most,
    gate() {
      if (open === most) return refusal;
      open++;
      return () => open--;
    },
  };
}

async function suite(gate, entry = {}, options = {}, replyMs = latencyMs) {
  const [served, refused, waits] = [[], [], []];
  const counting = (request) => {
    const answer = gate(request);
    (answer?.status ? refused : served).push(request);
    return answer;
  };
  const baseUrl = await simulate();
  const run = await inVirtualTime({ gate: counting, latencyMs: replyMs }, () =>
    probe({ baseUrl, models: "gemini-3.8-flash", ...entry }, { onWait: (wait) => waits.push(wait), ...options }),
  );
  return { ...run, served, refused, waits };
}

const tokensPerMinute = (ms) =>
  limited(`Rate limit reached on tokens per minute (TPM): Limit 8000. Please try again in ${ms / 1000}s.`);
const moonshot = limited("Your account reached max organization concurrency, please try again after 1 seconds");

test.each([
  ["a token bucket with a true Retry-After", () => bucket(30, 5, retryAfter)],
  ["a token bucket with no hint", () => bucket(30, 5, () => limited())],
  ["a fixed window with Retry-After", () => fixedWindow(20, retryAfter)],
  ["a fixed window with no hint", () => fixedWindow(20, () => limited())],
  [
    "a fixed window with a reset time in milliseconds",
    () => fixedWindow(15, (ms) => limited(undefined, { "x-ratelimit-reset": String(Math.ceil(Date.now() + ms)) })),
  ],
  ["a bucket of tokens per minute", () => bucket(8000, 8000, tokensPerMinute, tokensIn)],
  ["a window of tokens per minute", () => fixedWindow(8000, tokensPerMinute, tokensIn)],
  ["three requests at once", () => atOnce(3, moonshot)],
  ["one request at once", () => atOnce(1, moonshot)],
  ["one request at once, with no words and no hint", () => atOnce(1, limited())],
])("%s costs no case, and at most 1.3 times the least time", async (name, makeLimit) => {
  const { gate, leastMs } = makeLimit();
  const run = await suite(gate);
  // Where the provider never serves two requests at once, overlapping streams cannot be tested.
  const untested = name.startsWith("one request") ? { "concurrent-streams": "inconclusive thin-evidence" } : {};
  expect(verdicts(run, ["error", "inconclusive", "fail"])).toEqual(untested);
  expect(verdicts(run)).toMatchObject({ "long-input": "pass whole", "signature-corrupt": "pass rejected" });
  expect(run.ms / leastMs(run.served)).toBeLessThanOrEqual(1.3);
  expect(run.refused.length).toBeLessThan(run.served.length);
  expect(run.waits[0]).toMatchObject({ provider: "lab", reason: "its rate limit" });
});

test.each([
  [5, 1],
  [10, 2],
])("%i requests a second, %i at most in a burst, are learnt though Retry-After is rounded up", async (rate, burst) => {
  const run = await suite(bucket(rate * 60, burst, retryAfter).gate, {}, {}, 10);
  expect(verdicts(run, ["error", "fail"])).toEqual({});
  expect(run.ms / (((run.served.length - burst) / rate) * 1000)).toBeLessThanOrEqual(2.8);
});

test("a named wait is kept, and one request goes first after it", async () => {
  const run = await suite(fixedWindow(6, retryAfter).gate, {}, { probe: ["pairing"] });
  const after = run.served.filter(({ now }) => now > minute);
  expect(run.refused.filter(({ now }) => now > run.refused[0].now + 10 && now < minute)).toEqual([]);
  expect(after[1].now - after[0].now).toBeGreaterThanOrEqual(latencyMs - 5);
});

test("two storms of 429s in a row do not slow down the rest of the run", async () => {
  let count = 0;
  const storm = limited(undefined, { "retry-after": "0.02" });
  const stormy = await suite(() => (++count > 1 && count < 90 && count !== 45 ? storm : undefined));
  const calm = await suite(() => undefined);
  expect(stormy.ms - calm.ms).toBeLessThan(30_000);
});

test("a passing 402 with a wait of two minutes costs no case", async () => {
  const inFlight = limited("in_flight_budget_exhausted", { "retry-after": "120" }, 402);
  const run = await suite(
    ({ now }) => (now > 2000 && now < 120_000 ? inFlight : undefined),
    {},
    { probe: ["pairing"] },
  );
  expect(new Set(run.results.map(({ status }) => status))).toEqual(new Set(["pass"]));
});

describe.each([
  ["a daily quota", limited("Rate limit exceeded: free-models-per-day"), "quota", /daily quota/, 1],
  ["a wait until tomorrow", limited(undefined, { "retry-after": "40000" }), "quota", /daily quota/, 1],
  ["ten minutes without a success", limited(), "rate-limited", /ten minutes/, 13],
])("%s", (_, refusal, outcome, summary, minutes) => {
  test("stops the target, is named, and keeps what was measured", async () => {
    let count = 0;
    const run = await suite(() => (++count > 50 ? refusal : undefined));
    const errors = run.results.filter(({ status }) => status === "error");
    expect(new Set(errors.map((each) => each.outcome))).toEqual(new Set([outcome]));
    expect(errors[0].summary).toMatch(summary);
    expect(verdicts(run, ["pass"])).not.toEqual({});
    expect(verdicts(run, ["fail", "inconclusive"])).toEqual({});
    expect(run.ms).toBeLessThan(minutes * minute);
    expect(run.refused.length).toBeLessThan(minutes > 1 ? 50 : 9);
  });
});

test.each([
  [413, "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 6900"],
  [429, "Request too large for m on tokens per min (TPM): Limit 6000, Requested 6900."],
  [429, "Quota on tokens. Limit: 6,000, requested: 6,900"],
])("a request over the whole limit is sent once and gets no verdict: %i %s", async (status, message) => {
  const run = await suite((request) => (tokensIn(request) > 6000 ? limited(message, {}, status) : undefined));
  expect(verdicts(run, ["error", "fail"])).toEqual({ "long-input": "error rate-limited" });
  expect(run.refused).toHaveLength(1);
});

test("a request that never fits, in unknown words, holds up no other", async () => {
  const run = await suite((request) => (tokensIn(request) > 6000 ? limited() : undefined));
  expect(verdicts(run, ["error", "fail"])).toEqual({ "long-input": "error rate-limited" });
});

test("a model that is always limited does not stop its provider's other model", async () => {
  const gate = ({ body }) => (JSON.parse(body).model === "busy" ? limited() : undefined);
  const run = await suite(gate, { models: ["busy", "free"] }, { probe: ["pairing"] });
  const seen = new Set(run.results.map(({ model, status }) => `${model} ${status}`));
  expect(seen).toEqual(new Set(["busy error", "free pass"]));
  expect(run.served.at(-1).now).toBeLessThan(minute);
});

test.each([
  [{ "retry-after": "1", "retry-after-ms": "0" }, 1000],
  [{ "retry-after": "0.25" }, 250],
  [{ "x-ratelimit-reset-requests": "2h3m", "x-ratelimit-reset-tokens": "7.5s" }, 7500],
  [
    { "x-ratelimit-reset-requests": "1m0s", "x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-tokens": "6ms" },
    minute,
  ],
  [{ "ratelimit-reset": "12" }, 12_000],
  [{ "anthropic-ratelimit-tokens-reset": "2001-01-01T00:00:00Z" }, 0],
  [{ "x-ratelimit-reset": "soon" }, undefined],
])("the headers %j ask for a wait of %s ms", (headers, ms) => {
  expect(retryAfterMs({ headers }) ?? resetMs({ headers })).toBe(ms);
});

test.each([
  ["please try again after 1 seconds", 1000],
  ["Please try again in 1m2.5s.", 62_500],
  ["Please retry after 20 seconds", 20_000],
  ["Try again in 340ms", 340],
  ["Please wait 2 minutes", 120_000],
  ["Retry 3 more times", undefined],
])("%j asks for a wait of %s ms", (message, ms) => expect(classify(429, message).retryAfterMs).toBe(ms));
