import { expect, test } from "vitest";
import { buildReport, reportOfRun } from "../../src/report/model.ts";
import { modelNamer } from "../../src/report/same-model.ts";
import { terminalReport } from "../../src/report/terminal.ts";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { result, runOf } from "../results/runs.ts";
import { caseOf, probe, simulate } from "../support/probing.ts";

/** A host's results on eight probes. Those that `statuses` does not name pass. */
const host = (name, statuses = {}, more = {}) =>
  ["critical", "high", "medium", "d", "e", "f", "g", "h"].map((id) =>
    result(name, statuses[id] ?? statuses.all ?? "pass", { probe: id, ...more }),
  );

function places(...days) {
  const runs = days.map(([day, ...hosts]) => runOf(day, hosts.flat(), { fromConfig: false }));
  for (const defect of runs.flatMap(({ defects }) => defects))
    defect.severity = ["critical", "high"].includes(defect.id) ? defect.id : "medium";
  const history = emptyHistory(runs[0]);
  for (const run of runs) fold(history, run);
  const [{ hosts }] = buildReport(history, "").rankings;
  return hosts.map(({ row, place = "-" }) => `${place} ${row.provider}`);
}

test("hosts rank by their worst defect, and many lesser ones never outweigh it", () => {
  const ranked = places([
    1,
    host("one-critical", { critical: "fail" }),
    host("many", { high: "fail", medium: "fail", d: "fail", e: "fail" }),
    host("one-high", { high: "fail" }),
    host("warned", { critical: "warn" }),
    host("clean"),
    host("also-clean"),
  ]);
  expect(ranked).toEqual(["1 clean", "1 also-clean", "3 warned", "4 one-high", "5 many", "6 one-critical"]);
});

test.each([
  ["is down", host("it", { all: "error" })],
  ["has a model too weak for most probes", host("it", { all: "inconclusive", critical: "pass", d: "pass" })],
  ["has only a warn and little else", host("it", { all: "inconclusive", critical: "warn" })],
  ["was run on one probe", host("it").slice(0, 1)],
  ["was not tested for another's critical defect", host("it", { critical: "untestable" })],
])("a host that %s gets no place", (_, results) => {
  expect(places([1, results, host("bad", { critical: "fail" })])).toEqual(["1 bad", "- it"]);
});

test("a clean host keeps its place through a narrow run, and loses it after an outage or a week", () => {
  const first = [1, host("clean"), host("bad", { high: "fail" })];
  expect(places(first, [2, host("bad", { high: "fail" })])).toEqual(["1 clean", "2 bad"]);
  expect(places(first, [9, host("bad", { high: "fail" })])).toEqual(["1 bad", "- clean"]);
  expect(places(first, [2, host("clean", { all: "error" })])).toEqual(["1 bad", "- clean"]);
});

test("a router's hosts rank beside other hosts of the model", () => {
  const results = [
    ...host("router", { critical: "fail" }, { host: "Swapper", model: "google/gemma-4-31b-it" }),
    ...host("router", {}, { host: "Sound", model: "google/gemma-4-31b-it" }),
    ...host("direct", { d: "warn" }, { model: "gemma-4-31b" }),
  ];
  const targets = results.map(({ provider, model, host }) => ({ provider, model, host }));
  const printed = terminalReport(runOf(1, results, { targets }));
  expect(printed).toMatch(
    /^gemma-4-31b, measured on .*\n1\. Sound via router: No defect.*\n2\. direct: .*3\. Swapper via router/s,
  );
});

test.each([
  [true, "google/gemma-4-31B-it", "gemma4:31b"],
  [true, "google.gemma-4-31b", "lightning-ai/gemma-4-31B-it:free"],
  [true, "us.anthropic.claude-haiku-4-5-v1:0", "anthropic/claude-haiku-4.5"],
  [true, "models/gemini-3.8-flash", "gemini-3.8-flash"],
  [false, "gpt-4o", "gpt-4o-mini"],
  [false, "gpt-4.1", "gpt-41"],
  [false, "llama3.1", "llama2.1"],
  [false, "gemma4:31b", "gemma4:12b"],
  [false, "qwen3-32b", "qwen3-32b-fp8"],
  [false, "qwen3-30b-instruct", "qwen3-30b-thinking"],
  [false, "模型", "型"],
])("one model: %s, for %s and %s", (same, one, other) => {
  const namer = modelNamer();
  expect(namer(one).key === namer(other).key).toBe(same);
});

test("the config joins ids, and parts them", () => {
  const namer = modelNamer({ "gemma-4-31b": ["prod"], ours: ["us/chat"], theirs: ["them/chat"] });
  const names = ["prod", "google/gemma-4-31B-it", "us/chat", "them/chat"].map((id) => namer(id).name);
  expect(names).toEqual(["gemma-4-31b", "gemma-4-31b", "ours", "theirs"]);
});

test("the terminal gives a reason for every case without a verdict, and the matrix only when asked", async () => {
  const run = await probe({ baseUrl: await simulate("single-call", "lose-streamed-arguments") });
  const printed = terminalReport(run).replace(/\s+/g, " ");
  const undecided = run.results.filter(({ status }) => !["pass", "fail", "warn"].includes(status));
  for (const { status, outcome } of undecided) {
    const alike = undecided.filter((each) => each.outcome === outcome);
    expect(printed).toMatch(new RegExp(`${alike.length} ${status} \\(${outcome}\\): \\w+ \\w+`));
  }
  const { blocked } = reportOfRun(run).findings.find(({ defect }) => defect.id === "stream-arguments-lost");
  expect(blocked.map(({ result }) => caseOf(result))).toEqual(
    undecided.filter(({ outcome }) => outcome === "blocked").map(caseOf),
  );
  expect(printed).toMatch(/Blocks: [\w-]+ \(streamed\)/);
  expect(printed).not.toContain("pairs-by-id");
  expect(terminalReport(run, true)).toMatch(/^system-messages +pass +delivered$/m);
});
