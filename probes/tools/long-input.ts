import { defineProbe, deliver, label, newCode, openOrScript, replay, type Target, withLabels } from "../../src/kit.ts";

const slots = {
  Amber: "the head",
  Birch: "the first quarter",
  Cedar: "the middle",
  Daisy: "the last quarter",
  Elder: "the tail",
};
type Values = Record<keyof typeof slots, string>;

export default defineProbe({
  id: "long-input",
  group: "tools",
  severity: "high",
  requirement: "A long tool result reaches the model whole, or the request is openly refused.",
  method:
    "Five values are spread through a result of about 6,000 tokens, or 32,000 in the opt-in variant 32k. The control is a short result. Poor recall looks the same as a cut, so only reported input tokens that stop growing count as proof.",
  impact: "The model answers from part of a file or a search result, and nothing says that the rest was cut.",
  outcomes: {
    whole: { status: "pass", title: "Long input arrives whole" },
    "refused-openly": { status: "pass", title: "Input that does not fit is refused" },
    truncated: { status: "fail", defect: "long-input", title: "Long input is cut without an error" },
  },
  dependsOn: ["response-cache"],
  run: (target) => judge(target, 520),
  variants: { "32k": { optIn: true, run: (target) => judge(target, 2800) } },
});

function judge(target: Target, lineCount: number) {
  const withLog = (lines: number) => async (values: Values, which: number) =>
    replay(await openOrScript(target, withLabels, which), [log(values, lines)]);
  return deliver(target, {
    slots,
    trial: withLog(lineCount),
    twin: withLog(12),
    twinIs: "with a short result",
    remedy: "shorter-input",
    needsProof: true,
    arrived: "whole",
    lost: "truncated",
    tooLong: "refused-openly",
  });
}

/** Some lines repeat, which tempts a gateway that compresses results. */
function log(values: Values, lineCount: number): string {
  const block = (from: number) =>
    Array.from({ length: lineCount / 4 }, (_, at) =>
      at % 5 > 2
        ? "all sensors report normal readings this hour"
        : `sensor ${from + at} reports nothing unusual this hour`,
    );
  const labels = Object.entries(values).map(([name, value]) => label(name, value));
  return [newCode(), ...labels.flatMap((line, at) => (at === 0 ? [line] : [...block(at * lineCount), line]))].join(
    "\n",
  );
}
