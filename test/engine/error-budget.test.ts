import { describe, expect, test } from "vitest";
import toolOrder from "../../probes/pairing/tool-order.ts";
import { fisherP } from "../../src/experiment/fisher.ts";
import { blankTurn, compare, NoVerdict } from "../../src/kit.ts";
import { Random } from "../../src/simulator/random.ts";

/** A target in memory. Its server swaps at `swapRate`; its model exchanges the codes at the rate for that opening. */
function noisyTarget(random, { swapRate = 0, noise }) {
  const shared = new Map();
  const target = {
    trials: 1,
    supports: () => true,
    shared: (key, work) => shared.get(key) ?? shared.set(key, work(target)).get(key),
    async send(conversation) {
      const [prompt, , answered] = conversation.messages;
      const cities = prompt.text.match(/\w+(?==<code>)/g);
      const calls = cities.map((city) => ({ id: city, name: "get_code", arguments: { city } }));
      const exchange = { conversation, stop: "end", served: {}, turn: { ...blankTurn, calls } };
      if (!answered) return exchange;
      const results = random.chance(swapRate) ? answered.results : answered.results.toSorted((a, b) => a.call - b.call);
      const codes = results.map(({ content }) => content);
      if (random.chance([noise].flat().at(cities[0] === "Paris" ? 0 : -1))) codes.reverse();
      return { ...exchange, turn: { ...blankTurn, text: cities.map((city, at) => `${city}=${codes[at]}`).join(", ") } };
    },
  };
  return target;
}

async function rates(runs, judge) {
  const random = new Random(2027);
  const seen = { pass: 0, fail: 0, inconclusive: 0 };
  for (let run = 0; run < runs; run++) {
    seen[await judge(random).catch((error) => (error instanceof NoVerdict ? "inconclusive" : Promise.reject(error)))]++;
  }
  return Object.fromEntries(Object.entries(seen).map(([status, count]) => [status, count / runs]));
}

const pairing = (endpoint, runs = 2000) =>
  rates(
    runs,
    async (random) => toolOrder.outcomes[(await toolOrder.run(noisyTarget(random, endpoint))).outcome].status,
  );

describe("tool-order", () => {
  test.each([0.05, 0.15, 0.25, 0.35, 0.5, 0.7, [0, 0.6]].map((noise) => [noise]))(
    "a conforming endpoint fails at most 1 time in 200 at noise %j",
    async (noise) => expect((await pairing({ noise })).fail).toBeLessThanOrEqual(1 / 200),
  );

  test("a guessing model passes at most 1 time in 100, on either kind of server", async () => {
    expect((await pairing({ noise: 0.5 })).pass).toBeLessThanOrEqual(1 / 100);
    expect((await pairing({ noise: 0.5, swapRate: 1 })).pass).toBeLessThanOrEqual(1 / 100);
  });

  test("two mistakes that cancel do not pass", async () =>
    expect((await pairing({ noise: 1, swapRate: 1 }, 20)).pass).toBe(0));

  test("a steady swap is always caught", async () =>
    expect((await pairing({ noise: 0, swapRate: 1 }, 100)).fail).toBe(1));

  test("a swap on 40% of requests is caught at least 85 times in 100", async () => {
    expect((await pairing({ noise: 0, swapRate: 0.4 }, 1000)).fail).toBeGreaterThanOrEqual(0.85);
  });

  test("a capable model on a conforming endpoint passes", async () =>
    expect((await pairing({ noise: 0 }, 20)).pass).toBe(1));
});

describe("a value that cannot be guessed", () => {
  /** The share of runs that fail. Trials and controls miss at a rate for each of the two openings. */
  async function failRate(trialMisses, controlMisses) {
    const { fail } = await rates(4000, async (random) => {
      const sample = (misses) => async (which) => ({
        exchange: { conversation: { messages: [which] }, served: {} },
        wrong: random.chance(misses[which]) ? "lost" : undefined,
      });
      const { fault } = await compare({ trials: 1 }, { trial: sample(trialMisses), control: sample(controlMisses) });
      return fault ? "fail" : "pass";
    });
    return fail;
  }

  test.each([0.2, 0.35, 0.5])("noise of %d fails at most 1 time in 1,000", async (noise) =>
    expect(await failRate([noise, noise], [noise, noise])).toBeLessThanOrEqual(1 / 1000),
  );

  test("a steady loss is caught", async () => expect(await failRate([1, 1], [0, 0])).toBe(1));

  test("misses on one opening alone never fail", async () => expect(await failRate([1, 0], [0, 0])).toBe(0));
});

test("Fisher's test gives the textbook values", () => {
  expect(fisherP({ total: 7, wrong: 7 }, { total: 7, wrong: 0 })).toBeCloseTo(1 / 3432, 10);
  expect(fisherP({ total: 4, wrong: 3 }, { total: 4, wrong: 1 })).toBeCloseTo(17 / 70, 10);
});
