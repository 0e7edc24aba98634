import {
  type Calls,
  citiesOf,
  defineProbe,
  deliver,
  NoVerdict,
  openOrScript,
  recalls,
  replay,
  type Scenario,
  type Target,
  withLabels,
} from "../../src/kit.ts";
import { code, json, log, short, slots, type Values } from "./long-results.ts";
import { judgeShortening, seemsShort } from "./shortening.ts";

const threeWithLabels: Scenario = { ...withLabels, name: "three with labels", cityCount: 3, callCount: 3 };

export default defineProbe({
  id: "long-input",
  group: "tools",
  severity: "high",
  requirement: "Long tool results reach the model whole, or the request is openly refused.",
  method:
    "Nine values are spread through three results that look like a log, JSON and code, of under 6,000 tokens in all, or 32,000 in the opt-in variant 32k. The control has short results. Poor recall looks the same as a cut, so only reported input tokens count as proof. If a value is missed or the count is low, each text is also counted as a result and as a user message.",
  impact: "The model answers from part of a file or a search result, and nothing says that the rest was cut.",
  outcomes: {
    whole: { status: "pass", title: "Long input arrives whole" },
    "refused-openly": { status: "pass", title: "Input that does not fit is refused" },
    truncated: { status: "fail", defect: "long-input", title: "Long input is cut without an error" },
    shortened: { status: "fail", defect: "long-input", title: "Long results are compressed without an error" },
  },
  dependsOn: ["response-cache", "tool-result", "history-result-lost"],
  run: (target) => judge(target, 1),
  variants: { "32k": { optIn: true, run: (target) => judge(target, 5.5) } },
});

/** Gateways choose how to shorten a result by its looks, so each kind gets its own where three are accepted. */
async function openFor(target: Target, which: number): Promise<Calls & { inputTokens?: number }> {
  return openOrScript(target, threeWithLabels, which).catch((error) => {
    if (error instanceof NoVerdict && error.outcome !== "not-run") return openOrScript(target, withLabels, which);
    throw error;
  });
}

async function judge(target: Target, size: number) {
  let firstValues: Values | undefined;
  const withResults = (each: number) => async (values: Values, which: number) => {
    firstValues ??= values;
    const opening = await openFor(target, which);
    const texts = [log, json, code].map((write) => write(values, each));
    return replay(opening, citiesOf(opening).length === texts.length ? texts : [texts.join("\n\n")]);
  };
  const verdict = await deliver(target, {
    slots,
    trial: withResults(size),
    twin: withResults(short),
    twinIs: "with short results",
    remedy: "shorter-input",
    needsProof: true,
    arrived: "whole",
    lost: "truncated",
    tooLong: "refused-openly",
  });

  const first = verdict.experiment?.trials.seen[0];
  if (!first || !firstValues || ["truncated", "refused-openly"].includes(verdict.outcome)) return verdict;
  if (verdict.outcome === "whole" && !seemsShort(first.exchange, (await openFor(target, 0)).inputTokens))
    return verdict;
  const missedJson = ![firstValues.Fern, firstValues.Gorse].every((value) => recalls(first.exchange, value));
  return (await judgeShortening(target, size, missedJson)) ?? verdict;
}
