import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { configOf } from "../../src/config/config.ts";
import { judgeExpected, outdatedExpectations } from "../../src/config/expect.ts";
import { exitCode } from "../../src/results/exit-code.ts";
import { result, runOf } from "../results/runs.ts";

const providers = (entries) =>
  configOf({ lab: { baseUrl: "http://127.0.0.1:1", models: ["m", "n"], expect: entries } }, builtInProbes, "test")
    .providers;
const scripted = { probe: "tool-order-scripted", defect: "tool-order" };

test.each([
  [0, { "tool-order": "swapped" }, "fail", scripted],
  [0, { "tool-order": "fail" }, "fail", scripted],
  [1, { "tool-order:basic": "swapped" }, "fail", scripted],
  [1, { "tool-order": "swapped", "tool-order-scripted": "pass" }, "fail", scripted],
  [
    0,
    { "signature-stripped": "stripped" },
    "fail",
    { probe: "signature-replay", outcome: "stripped", defect: "signature-stripped" },
  ],
  [0, { m: { "tool-order": "swapped" } }, "fail", {}],
  [1, { n: { "tool-order": "swapped" } }, "fail", {}],
  [3, { n: { "tool-order": "unreachable" } }, "error", {}],
  [1, { "tool-order": "swapped", m: { "tool-order": "pass" } }, "fail", {}],
  [0, { "tool-order": "pass", m: { "tool-order": "swapped" } }, "fail", {}],
  [0, { "tool-order": "pass" }, "pass", {}],
  [1, { "tool-order": "pass" }, "warn", {}],
  [1, { "tool-order": "pairs-by-id" }, "untestable", {}],
  [0, { "tool-order": ["pairs-by-id", "no-parallel-calls"] }, "untestable", {}],
  [3, { "tool-order": "pass" }, "skipped", {}],
  [0, { "tool-order": "swapped" }, "untestable", {}],
])("%i for %j and a %s %j", (code, entries, status, more) => {
  const found = result("lab", status, more);
  const probe = builtInProbes.find(({ id }) => id === found.probe);
  const judged = { ...found, ...judgeExpected(providers(entries)[0], found, probe) };
  expect(exitCode([judged], { changes: [], gaps: [] }, "fail")).toBe(code);
});

test.each([
  [{ x: { "tool-order": "swapped" } }, "expect.x is not one of the provider's models"],
  [{ m: { "tool-order": "swaped" } }, 'expect.m.tool-order has no outcome "swaped"'],
  [{ "signature-striped": "fail" }, 'Did you mean "signature-stripped"?'],
])("%j is a mistake", (entries, message) => {
  expect(() => providers(entries)).toThrow(message);
});

test("an entry is outdated for a target whose cases were all decided otherwise", () => {
  const outdated = (entries, ...results) => outdatedExpectations(providers(entries), runOf(1, results));
  const known = { "tool-order": "swapped" };
  expect(outdated(known, result("lab", "fail"), result("lab", "pass", { model: "n" }))).toEqual([
    expect.stringContaining('"tool-order: swapped" no longer applies to lab / n'),
  ]);
  expect(outdated(known, result("lab", "pass"), result("lab", "fail", scripted))).toEqual([]);
  expect(outdated(known, result("lab", "error"))).toEqual([]);
  expect(outdated(known, result("lab", "pass", { probe: "cutoff" }))).toEqual([]);
  expect(outdated({ "tool-order": "pass" }, result("lab", "pass"))).toEqual([]);
});

test("an entry is not outdated while one of a router's hosts needs it", () => {
  const outdated = (...statuses) =>
    outdatedExpectations(
      providers({ "tool-order": "swapped" }),
      runOf(
        1,
        [...statuses.entries()].map(([at, status]) => result("lab", status, { host: `host-${at}` })),
      ),
    );
  expect([outdated("pass", "fail").length, outdated("pass", "pass").length]).toEqual([0, 1]);
});
