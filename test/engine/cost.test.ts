import { expect, test } from "vitest";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { standingsIn } from "../../src/results/standing.ts";
import { allDialects, caseOf, probe, signingModels, simulate, verdicts } from "../support/probing.ts";
import { relay, reply, serve } from "../support/servers.ts";

const models = "gemini-3.8-flash";

test.each(allDialects)(
  "a healthy signing target costs at most 82 requests and 17,300 input tokens: %s",
  async (dialect) => {
    const entry = { dialect, baseUrl: await simulate(), models: signingModels[dialect] };
    // The median of three, since the order of replies now and then calls for one more known-good request.
    const runs = [await probe(entry), await probe(entry), await probe(entry)];
    const { usage } = runs.sort((a, b) => a.usage.requests - b.usage.requests)[1];
    expect(usage.requests).toBeLessThanOrEqual(82);
    expect(usage.inputTokens).toBeLessThanOrEqual(17_300);
  },
);

test("a swap costs at most 15 more requests, and each pairing probe has its own evidence", async () => {
  const run = async (...faults) => probe({ baseUrl: await simulate(...faults), models }, { probe: ["pairing"] });
  const [healthy, swapping] = [await run(), await run("pair-by-position")];
  expect(swapping.usage.requests - healthy.usage.requests).toBeLessThanOrEqual(15);
  const swaps = swapping.results.filter(({ outcome }) => outcome === "swapped");
  expect(swaps.map(({ evidence }) => [evidence.pairs.length, evidence.control.status])).toEqual([
    [2, 200],
    [3, 200],
    [2, 200],
  ]);
});

test.each(["tool-order-rotated", "tool-order-scripted", "signature-replay:basic"])(
  "%s has all its trials when run alone",
  async (name) => {
    const { results } = await probe({ baseUrl: await simulate(), models }, { probe: [name] });
    expect(results[0].counts.trials.total).toBeGreaterThanOrEqual(7);
  },
);

test("a swap that only three results meet is found although tool-order passed", async () => {
  const [sound, swapping] = [await simulate(), await simulate("pair-by-position")];
  const { baseUrl } = await serve((sent, response) =>
    relay(sent, response, sent.body.messages.length === 5 ? swapping : sound),
  );
  expect(verdicts(await probe({ baseUrl }, { probe: ["pairing"] }), ["fail"])).toEqual({
    "tool-order-rotated": "fail swapped",
  });
});

test("routes that refuse each other's signatures are found through the resends that hide half the refusals", async () => {
  const baseUrl = await simulate("split-routes");
  for (let run = 0; run < 12; run++) {
    const found = await probe({ baseUrl, models, concurrency: 1 }, { probe: ["signature-replay:basic"] });
    expect(found.results[0].outcome).toBe("rejected");
  }
});

test.each(allDialects)("20 requests decide the published cases: %s", async (dialect) => {
  const run = await probe({ dialect, baseUrl: await simulate(), models: signingModels[dialect] }, { maxRequests: 20 });
  const decided = Object.keys(verdicts(run, ["pass", "warn"]));
  expect(decided).toEqual(expect.arrayContaining(["tool-order", "signature-replay", "signature-missing"]));
});

test.each([
  ["a quota", {}],
  ["a cap", { maxRequests: 50 }],
])("under %s of 50 requests a day, every case is measured within four days", async (_, options) => {
  const upstream = await simulate();
  let left;
  const { baseUrl } = await serve((sent, response) =>
    left-- > 0 ? relay(sent, response, upstream) : reply(response, 429, { error: "Limit of requests per day reached" }),
  );
  const unmeasured = new Set(Object.keys(verdicts(await probe({ baseUrl: upstream, models }), ["pass", "warn"])));
  let history;
  for (const day of [1, 2, 3, 4]) {
    left = 50;
    const measured = await probe({ baseUrl, models }, { ...options, standing: history && standingsIn(history) });
    const run = { ...measured, startedAt: `2026-03-0${day}T06:00:00Z` };
    history ??= emptyHistory(run);
    fold(history, run);
  }
  for (const { result, verdicts } of history.cases) if (verdicts.length > 0) unmeasured.delete(caseOf(result));
  expect([...unmeasured]).toEqual([]);
});

test.each(["strip-signatures", "reject-replays", "reject-own-ids"])(
  "a refusal that is explained is not chased: %s",
  async (fault) => {
    const { usage } = await probe({ baseUrl: await simulate(fault), models });
    expect(usage.requests).toBeLessThanOrEqual(250);
  },
);
