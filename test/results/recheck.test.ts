import { describe, expect, test } from "vitest";
import { defineProbe } from "../../src/index.ts";
import { exitCode } from "../../src/results/exit-code.ts";
import { dailyRuns } from "./endpoint.ts";

test.each([
  ["pair-by-position", ["tool-order"], "tool-order"],
  ["drop-sibling-text", ["sibling-text"], "sibling-text"],
  ["single-call", ["parallel-calls"], "parallel-calls"],
  ["wrong-finish-reason", ["finish-reason"], "finish-reason"],
  ["phantom-finish-reason", ["tool-order", "finish-reason"], "finish-reason-without-call"],
])("%s shows on the run after it comes, and on the run after it goes", async (fault, probe, defect) => {
  const day = dailyRuns({ probe });
  const news = [];
  for (const faults of [[], [fault], [fault], [], []]) news.push((await day(...faults)).news);
  expect(news).toEqual([[], [`regressed ${defect}`], [], [`fixed ${defect}`], []]);
});

test("an unchanged endpoint costs no further request", async () => {
  const day = dailyRuns({ probe: ["tool-order"] });
  expect((await day("pair-by-position")).usage.requests).toBe((await day("pair-by-position")).usage.requests);
});

test.each([true, false])(
  "a 30%% swap is never fixed, and stays green if expected (knows history: %s)",
  async (knowsHistory) => {
    const day = dailyRuns({ probe: ["tool-order"], entry: { expect: { "tool-order": "swapped" } }, knowsHistory });
    for (let left = 30; left > 0; left--) {
      const { results, changes, history } = await day("pair-by-position:0.3");
      expect(changes.filter(({ kind }) => kind === "fixed")).toEqual([]);
      expect(exitCode(results, { changes, gaps: [] }, "change")).toBe(0);
      if (left === 1) expect(history.cases[0].result.outcome).toBe("swapped");
    }
  },
);

describe("a probe that ends as it is told, attempt by attempt", () => {
  const outcomes = {
    good: { status: "pass", title: "Good" },
    fine: { status: "pass", title: "Fine" },
    poor: { status: "warn", title: "Poor" },
    bad: { status: "fail", title: "Bad" },
  };

  /** Each day has its attempts' outcomes, of which the last repeats. Returns the last day. */
  async function after(...days) {
    let attempts;
    const run = async () => ({ outcome: attempts.length > 1 ? attempts.shift() : attempts[0], summary: "As told." });
    const texts = { requirement: "r", method: "m", impact: "i" };
    const day = dailyRuns({ probes: [defineProbe({ id: "told", severity: "low", ...texts, outcomes, run })] });
    let last;
    for (attempts of days) last = await day();
    const [{ outcome, unconfirmed }] = last.results;
    return [outcome, ...(unconfirmed ? ["unconfirmed"] : []), ...last.news].join(", ");
  }

  const good = (count) => Array(count).fill("good");

  test.each([
    ["a fault that shows once is not announced", [["good"], ["bad", "good"]], "bad, unconfirmed"],
    ["nor is a warn", [["good"], ["poor", "good"]], "poor, unconfirmed"],
    ["one that comes back is", [["good"], ["bad", "good", "bad"]], "bad, regressed told"],
    ["a first fault after no verdict needs the same", [["thin-evidence"], ["bad", "good"]], "bad, unconfirmed"],
    ["one sighting outlasts 29 clean attempts", [["bad"], [...good(29), "bad"]], "bad"],
    ["but not 30", [["bad"], [...good(30), "bad"]], "good, fixed told"],
    ["a fix that an outage cuts short is inconclusive", [["bad"], ["good", "overloaded"]], "thin-evidence"],
    ["and the next run counts on", [["bad"], [...good(20), "overloaded"], [...good(10), "bad"]], "good, fixed told"],
    ["a verdict that alternates stays", [["good"], ["fine", "fine", "fine", "good"]], "good"],
    ["one that is steadily another changes", [["good"], ["fine"]], "fine, changed told"],
  ])("%s", async (_, days, ending) => expect(await after(...days)).toBe(ending));
});
