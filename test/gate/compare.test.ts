import { expect, test } from "vitest";
import { compare } from "../../src/gate/compare.ts";
import { comparisonMarkdown } from "../../src/gate/wording.ts";
import { exitCode } from "../../src/results/exit-code.ts";
import { result, runOf, runSaying } from "../results/runs.ts";

function judge(before, now, more = {}) {
  const comparison = compare(runOf(1, before), runOf(2, now, more));
  const code = exitCode(now, { changes: [], gaps: [], comparison }, "fail");
  return { code, kinds: comparison.differences.map(({ kind }) => kind).join(), notes: comparison.notes.join(" ") };
}
const one = (status, more?) => (status ? [result("lab", status, more)] : []);
const steady = result("lab", "pass", { probe: "cutoff" });
const rotated = (status) =>
  result("lab", status, { probe: "rotated", ...(status === "fail" && { defect: "tool-order" }) });

test.each([
  ["pass", "pass", 0, ""],
  ["pass", "fail", 1, "new"],
  ["pass", "warn", 1, "new"],
  ["pass", "inconclusive", 1, "undecided"],
  ["pass", "untestable", 1, "undecided"],
  ["pass", "error", 3, "undecided"],
  ["pass", "skipped", 3, "undecided"],
  ["pass", undefined, 0, ""],
  ["fail", "fail", 0, "known"],
  ["fail", "pass", 0, "fixed"],
  ["fail", "warn", 0, "improved"],
  ["fail", "untestable", 0, "undecided"],
  ["warn", "warn", 0, "known"],
  ["warn", "fail", 1, "new"],
  ["untestable", "fail", 1, "new"],
  ["untestable", "warn", 0, "new"],
  ["untestable", "inconclusive", 0, ""],
  ["untestable", "pass", 0, "decided"],
  [undefined, "fail", 1, "new"],
])("from %s to %s gives %i", (from, to, code, kinds) => {
  expect(judge([steady, ...one(from)], [steady, ...one(to)])).toMatchObject({ code, kinds });
});

test("a regression beats an error, and expect: excuses it", () => {
  const outage = result("lab", "error", { probe: "cutoff" });
  expect(judge([steady, ...one("pass")], [outage, ...one("fail")]).code).toBe(1);
  expect(judge(one("pass"), one("fail", { expected: true }))).toMatchObject({ code: 0, kinds: "new" });
});

test("another defect in a case that already failed is new", () => {
  expect(judge(one("fail"), one("fail", { outcome: "scrambled", defect: "scrambled" }))).toMatchObject({ code: 1 });
});

test("a known defect fails the gate where it takes a pass, or reaches another target", () => {
  const known = one("fail");
  expect(judge([...known, rotated("pass")], [...known, rotated("fail")])).toMatchObject({
    code: 1,
    kinds: "spread,known",
  });
  expect(judge(known, [...known, rotated("fail")])).toMatchObject({ code: 0, kinds: "spread,known" });
  expect(judge(known, [...known, ...one("fail", { model: "other" })])).toMatchObject({ code: 1, kinds: "new,known" });
  expect(judge([...known, rotated("fail")], [...known, rotated("pass")]).kinds).toBe("improved,known");
});

test("a known loss that relay reports, since the run leaves out its own probe, is not new", () => {
  const relay = (status, more) => result("lab", status, { probe: "relay", ...more });
  const before = [...one("fail"), relay("untestable", { outcome: "blocked", blockedBy: "tool-order" })];
  expect(judge(before, [steady, relay("fail")]).code).toBe(0);
  expect(judge(before, [...one("pass"), relay("fail")]).code).toBe(1);
});

test("a gateway on another port is the same gateway, and another model is not the same target", () => {
  const at = (port, status, model = "m") => [result(`127.0.0.1:${port}`, status, { model })];
  expect(judge(at(1, "fail"), at(2, "fail"))).toMatchObject({ code: 0, notes: expect.stringContaining("Compared") });
  expect(judge(at(1, "pass"), at(2, "untestable")).code).toBe(1);
  expect(judge(at(1, "fail", "google/gemma-4-31B-it"), at(2, "fail", "gemma4:31b")).code).toBe(0);
  expect(judge(at(1, "fail", "gemini"), at(1, "fail", "claude")).code).toBe(1);
  expect(judge(at(1, "pass", "gemini"), at(1, "untestable", "claude")).code).toBe(3);
});

test("a provider that takes another's place in a config inherits its faults only at the same host", () => {
  const config = (name, endpoint) => [steady, result(name, "fail", { endpoint })];
  expect(judge(config("a", "1111"), config("b", "1111")).code).toBe(0);
  expect(judge(config("a", "1111"), config("b", "2222")).code).toBe(1);
});

test("what a narrowed run or a smaller config leaves out is named, and fails nothing", () => {
  const { code, notes } = judge([steady, ...one("pass"), result("gone", "pass")], [steady]);
  expect([code, notes]).toEqual([0, expect.stringMatching(/left out: gone \/ m.*left out: tool-order/)]);
  expect(judge([steady], [steady], { interrupted: true }).code).toBe(3);
});

test("the Markdown keeps outside text as text, and fits a pull request", () => {
  const markdown = comparisonMarkdown(compare(runOf(1, [steady]), runSaying("<img> @team [a](b)\n# x")), 1);
  expect(markdown).not.toMatch(/<img|@team|[^\\]\[a\]|^# x/m);
  const many = Array.from({ length: 500 }, (_, at) =>
    result("lab", "fail", { probe: `p${at}`, summary: "x".repeat(400) }),
  );
  const long = comparisonMarkdown(compare(runOf(1, [steady]), runOf(2, many)), 1);
  expect([long.length < 65_536, long]).toEqual([true, expect.stringContaining("500 regressions")]);
});
