// Two faults at once give two findings, or one that names the other as blocked.

import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { defineProbe } from "../../src/kit.ts";
import { caseOf, probe, simulate, verdicts } from "../support/probing.ts";

const run = async (faults, options) =>
  probe({ baseUrl: await simulate(...faults), models: "gemini-3.8-flash" }, options);

/** Google's compatible endpoint, which the simulator follows, does ask clients to echo a field. */
const defectsIn = ({ results }) =>
  [...new Set(results.flatMap(({ defect }) => defect ?? []))].filter((id) => id !== "signature-echo-required").sort();

const blockers = ({ results }) =>
  Object.fromEntries(results.flatMap((each) => (each.blockedBy ? [[caseOf(each), each.blockedByDefect]] : [])));

test.each([
  ["pair-by-position", "shared-stream-index", ["stream-assembly", "tool-order"]],
  ["pair-by-position", "reject-null-content", ["tool-order", "valid-history"]],
  ["pair-by-position", "lose-streamed-arguments", ["stream-arguments-lost", "tool-order"]],
  // A fault of streams says nothing of unstreamed requests.
  ["lose-streamed-calls", "hide-cutoff", ["cutoff", "stream-calls-lost"]],
  ["strip-streamed-signatures", "require-all-signatures", ["signature-optional", "signature-stripped"]],
  // What a passive probe reads on the wire stands, whatever else is broken.
  ["lose-streamed-calls", "no-finish-reason", ["finish-reason-missing", "stream-calls-lost"]],
  // A scripted turn needs no signature of the endpoint's.
  ["strip-signatures", "pair-by-position", ["signature-stripped", "tool-order"]],
  ["stale-cache", "rename-tools", ["response-cache", "tool-renamed"]],
])("%s and %s are two findings", async (one, other, defects) => {
  expect(defectsIn(await run([one, other]))).toEqual(defects);
});

test.each([
  ["leak-markup", "lose-streamed-calls", "markup-leak", "stream-assembly"],
  ["cross-streams", "mangle-streamed-unicode", "concurrent-streams", "arguments:streamed"],
  ["lose-streamed-arguments", "mangle-streamed-unicode", "stream-arguments-lost", "arguments:streamed"],
  ["reject-own-ids", "reject-own-signatures", "call-ids-refused", "signature-replay"],
  ["reject-own-signatures", "require-all-signatures", "signature-replay", "signature-optional"],
  ["mixed-up-store", "reject-ref-in-result", "signature-store", "valid-history:ref-in-result"],
  ["stale-cache", "ignore-tool-choice", "response-cache", "tool-choice"],
  ["drop-results", "drop-result-parts", "tool-result", "tool-result:parts"],
  ["drop-results", "pair-by-position", "tool-result", "tool-order"],
])("%s hides %s, and is named as the cause", async (one, other, defect, hidden) => {
  const found = await run([one, other]);
  expect([defectsIn(found), blockers(found)[hidden]]).toEqual([[defect], defect]);
});

test.each([
  [["leak-markup", "cross-streams", "lose-streamed-calls"]],
  [["cross-streams", "lose-streamed-calls"]],
  [["reject-own-ids", "stale-cache"]],
])("the order of the catalogue changes no verdict: %j", async (faults) => {
  const [usual, reversed] = [await run(faults), await run(faults, { probes: builtInProbes.toReversed() })];
  const judged = (each) => [verdicts(each, ["fail", "warn"]), new Set(Object.values(blockers(each)))];
  expect(judged(reversed)).toEqual(judged(usual));
});

test.each([
  ["reject-own-ids", "signature-replay", "call-ids", "call-ids-refused"],
  ["drop-results", "tool-order", "tool-result", "tool-result"],
  ["duplicate-call-ids", "tool-order", "call-ids", "call-ids"],
])("%s is reported when only %s was asked for", async (fault, asked, cause, defect) => {
  const found = await run([fault], { probe: [asked] });
  expect(blockers(found)[asked]).toBe(defect);
  expect(Object.keys(verdicts(found, ["fail"]))).toEqual([cause]);
  expect(found.probes.map(({ id }) => id)).toContain(cause);
});

test("a case that ran only to look for a cause is not reported if it found none", async () => {
  expect(Object.keys(verdicts(await run(["ignore-tool-choice"], { probe: ["tool-choice:required"] })))).toEqual([
    "tool-choice:required",
  ]);
});

const failing = (id, more) =>
  defineProbe({
    id,
    severity: "low",
    requirement: "r",
    method: "m",
    impact: "i",
    outcomes: { broken: { status: "fail", title: "Broken" } },
    run: async () => ({ outcome: "broken", summary: "It is." }),
    ...more,
  });

test("a user's probe can explain a built-in one", async () => {
  const own = failing("own", { undermines: { outcomes: ["broken"], withdraws: ["tool-order"] } });
  const found = await run(["pair-by-position"], { probes: [...builtInProbes, own], probe: ["tool-order"] });
  expect([defectsIn(found), blockers(found)]).toEqual([["own"], { "tool-order": "own" }]);
});

test("probes that depend on each other do not hide each other", async () => {
  const probes = [failing("one", { dependsOn: ["two"] }), failing("two", { dependsOn: ["one"] })];
  expect(defectsIn(await run([], { probes }))).toEqual(["one", "two"]);
});
