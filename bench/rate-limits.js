// The suite under each kind of rate limit, scaled down from minutes to seconds.
import { setTimeout as sleep } from "node:timers/promises";
import { probe, signingModel } from "./measure.js";
import { forward, reply, withServer, withSimulator } from "./servers.js";
import { printRatio } from "./table.js";

const latencyMs = 100;
const requests = () => 1;
const tokens = ({ body }) => Math.ceil(body.length / 4);

// A limit's `waitFor` is 0 if it admits a request, and `leastMs` is the time that any client needs for so much.

function bucket(perSecond, size, cost) {
  let [left, at] = [size, 0];
  return {
    cost,
    leastMs: (total) => ((total - size) / perSecond) * 1000 + latencyMs,
    waitFor(amount, now) {
      left = Math.min(size, left + ((now - at) * perSecond) / 1000);
      at = now;
      if (left < amount) return ((amount - left) / perSecond) * 1000;
      left -= amount;
      return 0;
    },
  };
}

function fixedWindow(size, windowMs, cost) {
  const used = [];
  return {
    cost,
    leastMs: (total) => (Math.ceil(total / size) - 1) * windowMs + latencyMs,
    waitFor(amount, now) {
      const window = Math.floor(now / windowMs);
      const total = (used[window] ?? 0) + amount;
      if (total > size) return (window + 1) * windowMs - now;
      used[window] = total;
      return 0;
    },
  };
}

const atOnce = (most) => ({
  cost: requests,
  leastMs: (total) => (total * latencyMs) / most,
  waitFor: (_amount, _now, underWay) => (underWay < most ? 0 : latencyMs),
});

const refusals = {
  noHint: () => ["Slow down"],
  retryAfter: (ms) => ["Slow down", { "retry-after": Math.ceil(ms / 1000) }],
  exactWait: (ms) => ["Slow down", { "retry-after-ms": Math.ceil(ms) }],
  tokens: (ms) => [`Rate limit reached on tokens per minute (TPM). Please try again in ${Math.ceil(ms)}ms.`],
  concurrency: () => ["Your account reached its limit on concurrency"],
};

const kinds = [
  ["A bucket of 8 requests a second, with the exact wait", bucket(8, 5, requests), refusals.exactWait],
  ["The same, with `Retry-After` in whole seconds", bucket(8, 5, requests), refusals.retryAfter],
  ["The same, with no hint", bucket(8, 5, requests), refusals.noHint],
  ["A window of 20 requests in 4 s, with `Retry-After`", fixedWindow(20, 4000, requests), refusals.retryAfter],
  ["The same, with no hint", fixedWindow(20, 4000, requests), refusals.noHint],
  ["A bucket of 2,000 tokens a second", bucket(2000, 8000, tokens), refusals.tokens],
  ["Three requests at once", atOnce(3), refusals.concurrency],
  ["One request at once", atOnce(1), refusals.concurrency],
];

/** The time from the first request to the last reply, and the least that the limit allows for what was served. */
async function timeUnder(limit, refusal, upstream) {
  let [began, ended, total, underWay] = [undefined, 0, 0, 0];
  async function serve(request, response) {
    began ??= performance.now();
    const waitMs = limit.waitFor(limit.cost(request), performance.now() - began, underWay);
    if (waitMs > 0) {
      const [message, headers] = refusal(waitMs);
      return reply(response, 429, { error: { message } }, headers);
    }
    total += limit.cost(request);
    underWay++;
    await forward(request, response, upstream);
    underWay--;
    ended = performance.now();
  }
  await withServer(serve, (baseUrl) => probe({ lab: { baseUrl, models: signingModel } }));
  return [ended - began, limit.leastMs(total)];
}

// The runs mostly wait, so they overlap. They start a second apart, since starting takes a core.
export const limits = () =>
  withSimulator(["--latency", latencyMs], async (upstream) => {
    const runs = await Promise.all(
      kinds.map(([, limit, refusal], at) => sleep(at * 1000).then(() => timeUnder(limit, refusal, upstream))),
    );
    for (const [at, [ms, leastMs]] of runs.entries()) printRatio(kinds[at][0], ms, leastMs, 1.3);
  });
