import { describe, expect, test } from "vitest";
import { changesIn } from "../../src/results/changes.ts";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { lostKeys } from "../../src/results/gaps.ts";
import { datesOf, isOld } from "../../src/results/standing.ts";
import { onDay, result, runOf } from "./runs.ts";

/** Folds one run a day. `kinds` has each day's changes, which the stored timeline must tell again. */
function days(...daily) {
  const runs = daily.map((results, index) => runOf(index + 1, [results].flat()));
  const history = emptyHistory(runs[0]);
  const changes = runs.map((run) => fold(history, run));
  expect(changesIn(history.cases)).toEqual(changes.toReversed().flat());
  return { history, runs, changes, kinds: changes.map((some) => some.map(({ kind }) => kind).join()) };
}

const one = (status, more) => result("a", status, more);
const counted = (status, wrong, total) => one(status, { counts: { trials: { wrong, total } } });
const swap = (...statuses) =>
  statuses.map((status, index) => one(status, { probe: `p${index}`, ...(status === "fail" && { defect: "swap" }) }));

describe("one defect on one target is one change", () => {
  test("however many probes show it", () => {
    const { kinds, changes } = days(swap("pass", "pass"), swap("fail", "fail"), swap("pass", "pass"));
    expect(kinds).toEqual(["", "regressed", "fixed"]);
    expect(changes[1]).toMatchObject([{ defect: "swap", cases: [{ probe: "p0" }, { probe: "p1" }] }]);
  });

  test("it comes with the first probe that shows it, and goes with the last", () => {
    const { kinds } = days(swap("fail", "pass"), swap("fail", "fail"), swap("pass", "fail"), swap("pass", "pass"));
    expect(kinds).toEqual(["new", "", "", "fixed"]);
  });

  test("a warn that becomes a fail is a change", () =>
    expect(days(one("warn"), one("fail")).kinds).toEqual(["new", "changed"]));

  test("tools that are now refused are one change", () => {
    const refused = swap("untestable", "untestable").map((each) => ({ ...each, outcome: "unsupported" }));
    expect(days(swap("pass", "pass"), refused, swap("pass", "pass")).kinds).toEqual(["", "changed", "changed"]);
  });
});

test.each(["no-tool-call", "no-parallel-calls", "unsigned", "replay-refused", "not-applicable", "blocked"])(
  "%s is no verdict",
  (outcome) => {
    const untested = one("untestable", { outcome });
    expect(days(one("pass"), untested, one("pass"), untested).kinds.join("")).toBe("");
  },
);

describe("runs that knew no history end a fault only when their trials exclude its rate", () => {
  const daysUntilFixed = (fault, clean) => days(fault, ...Array(60).fill(clean)).kinds.indexOf("fixed");

  test.each([
    [7, 7, 7, 1],
    [7, 7, 1, 7],
    [2, 2, 1, 30],
    [1, 1, 1, 30],
    [9, 28, 7, 5],
  ])("%i of %i, then %i clean trials a run: run %i", (wrong, total, each, day) =>
    expect(daysUntilFixed(counted("fail", wrong, total), counted("pass", 0, each))).toBe(day),
  );

  test("and so does a warn", () => expect(daysUntilFixed(counted("warn", 2, 2), counted("pass", 0, 7))).toBe(5));

  test("a new sighting starts the count again, at the rate of all trials so far", () => {
    const { history } = days(counted("fail", 2, 2), counted("pass", 0, 7), counted("fail", 2, 3));
    expect(history.cases[0].trials).toEqual({ seen: { wrong: 4, total: 12 } });
  });

  test("merging a run again adds no trials", () => {
    const { history, runs } = days(counted("fail", 2, 2), counted("pass", 0, 20));
    expect(fold(history, runs[1])).toEqual([]);
    expect(history.cases[0].trials.since).toEqual({ wrong: 0, total: 20 });
  });
});

test("a change that its run could not confirm counts once the next run finds it too", () => {
  const unconfirmed = one("fail", { unconfirmed: true });
  expect(days(one("pass"), unconfirmed, one("pass"), unconfirmed, unconfirmed).kinds).toEqual([
    "",
    "",
    "",
    "",
    "regressed",
  ]);
});

describe.each([{ endpoint: "2222" }, { endpoint: "1111", dialect: "anthropic" }])("under one name, %j", (other) => {
  const first = one("fail", { endpoint: "1111" });

  test("is no fix", () => expect(days(first, one("pass", other)).kinds).toEqual(["new", ""]));

  test("has faults of its own", () => {
    const { kinds, history } = days(first, one("fail", other));
    expect([kinds, datesOf(history.cases[0]).firstSeen]).toEqual([["new", "new"], onDay(2)]);
  });

  test("sets nothing aside while it cannot be reached", () =>
    expect(days(first, one("error", other), first).kinds).toEqual(["new", "", ""]));
});

test("a fault that returns keeps its first date", () => {
  const { history } = days(one("fail"), one("pass"), one("fail"));
  expect(datesOf(history.cases[0])).toEqual({ firstSeen: onDay(1), lastConfirmed: onDay(3) });
});

test("a verdict is old once a later run leaves it out or fails to confirm it, but not for a shard's few minutes", () => {
  const { history } = days([...swap("pass", "pass", "pass"), result("b", "pass")]);
  const old = () => history.cases.map((known) => isOld(known, history));
  expect(old()).toEqual([false, false, false, false]);
  fold(history, runOf(1, swap("pass", "error"), { startedAt: onDay(1).replace(":00:", ":05:"), fromConfig: false }));
  expect(old()).toEqual([false, true, true, false]);
  fold(history, runOf(2, swap("pass", "pass", "pass"), { fromConfig: false }));
  expect(old()).toEqual([false, false, false, true]);
});

test("a missing key is a gap only for a provider that was measured before", () => {
  const keyless = ["a", "b"].map((name) => result(name, "skipped", { outcome: "no-key", summary: "Set KEY." }));
  const { history, runs } = days(one("pass"), keyless, keyless);
  expect(lostKeys(history, runs[2])).toEqual([expect.stringMatching(/^a was measured before.*Set KEY/)]);
});
