// Brings files of format 1 up to date.

import { catalogue } from "../defects/index.ts";
import { isProblem, type ProbeText, type Result, type Run, type TargetId } from "../schema/run.ts";
import { storedScrubber } from "../secrets/stored.ts";
import { defectTexts } from "./defects.ts";
import { type History, type StoredCase, targetKey } from "./history.ts";
import { recent, trialsOf } from "./rate.ts";

const ofPairing = {
  swapped: "tool-order",
  "positional-by-design": "tool-order",
  scrambled: "tool-order-scrambled",
  "order-rejected": "tool-order-refused",
};

/** Format 1 had one finding a probe. By probe and outcome, these now belong to a defect with another id. */
export const movedOutcomes: Record<string, Record<string, string>> = {
  "tool-order": ofPairing,
  "tool-order-rotated": ofPairing,
  "tool-order-scripted": ofPairing,
  "signature-replay": { stripped: "signature-stripped", "single-use": "signature-single-use" },
  "signature-missing": { "echo-required": "signature-echo-required" },
  arguments: { rounded: "arguments-rounded" },
  "tool-result": { "part-lost": "result-parts-lost", "flag-lost": "error-flag-lost" },
  "tool-schema": { "strict-forced": "strict-forced", renamed: "tool-renamed" },
  "tool-choice": { "tools-disabled": "json-format-disables-tools" },
  "stream-assembly": {
    "missing-index": "stream-index-missing",
    "repeated-start": "stream-start-repeated",
    "arguments-lost": "stream-arguments-lost",
    "arguments-garbled": "stream-arguments-garbled",
    "calls-lost": "stream-calls-lost",
    "orphan-delta": "stream-orphan-delta",
    "final-disagrees": "stream-final-disagrees",
  },
  "finish-reason": { missing: "finish-reason-missing", "calls-without-call": "finish-reason-without-call" },
  "call-ids": {
    empty: "call-ids-empty",
    refused: "call-ids-refused",
    "too-long": "call-ids-too-long",
    "odd-characters": "call-ids-odd-characters",
    reused: "call-ids-reused",
  },
  "no-arguments": { "replay-rejected": "no-arguments-refused", "empty-string": "no-arguments-empty-string" },
  "markup-leak": { unparsed: "markup-unparsed" },
  "valid-history": { "result-lost": "history-result-lost" },
  "stored-response": { "not-found": "stored-response-not-found", "id-changed": "stream-response-id-changed" },
};

export function defectInFormat1({ probe, outcome }: Pick<Result, "probe" | "outcome">): string {
  return new Map(Object.entries(movedOutcomes[probe] ?? {})).get(outcome) ?? probe;
}

export function migrateRun(run: Run): Run {
  const results = run.results.map(resultMigrator(run.results));
  return { ...run, ...textsFor(results, run.probes), results, migrated: true };
}

export function migrateHistory(history: History): History {
  const migrateResult = resultMigrator(history.cases.map(({ result }) => result));
  const cases = history.cases.map((known): StoredCase => {
    const result = migrateResult(known.result);
    const verdicts = known.verdicts.map((verdict) => ({
      ...verdict,
      defect: isProblem(verdict) ? defectInFormat1({ ...result, ...verdict }) : undefined,
    }));
    // A lapse quotes the endpoint just as a result does.
    const lapse = known.lapse && { ...known.lapse, summary: migrateResult({ ...result, ...known.lapse }).summary };
    const trials = isProblem(result) && result.counts ? { seen: recent(trialsOf(result)) } : undefined;
    return { ...known, verdicts, lapse, trials, migrated: true, result };
  });
  const named = cases.flatMap(({ result, verdicts }) => [result, ...verdicts]);
  return { ...history, ...textsFor(named, history.probes), cases };
}

function resultMigrator(all: Result[]): (result: Result) => Result {
  const scrub = storedScrubber(all);
  const caseOf = (result: Result, probe: string | undefined) => `${targetKey(result)} ${result.streamed} ${probe}`;
  const faults = new Map(all.filter(isProblem).map((result) => [caseOf(result, result.probe), result]));
  return (result) => {
    const blocker = faults.get(caseOf(result, result.blockedBy));
    return {
      ...scrub(result),
      defect: isProblem(result) ? defectInFormat1(result) : undefined,
      blockedByDefect: blocker && defectInFormat1(blocker),
    };
  };
}

function textsFor(named: Pick<Result, "defect" | "blockedByDefect">[], stored: ProbeText[]) {
  const probes = stored.map((probe) => {
    const outcomes = Object.entries(probe.outcomes).map(([outcome, text]) => {
      const defect = isProblem(text) ? defectInFormat1({ probe: probe.id, outcome }) : undefined;
      return [outcome, { ...text, defect }] as const;
    });
    return { ...probe, outcomes: Object.fromEntries(outcomes) };
  });
  // A user's probe may have the id of one of today's defects, and keeps its own text.
  const custom = new Set(stored.filter(({ group }) => group === "custom").map(({ id }) => id));
  const builtIn = catalogue.filter(({ id }) => !custom.has(id));
  return { probes, defects: defectTexts(named, probes, builtIn) };
}

/** Format 1 hid more of a model's name. Gives such a target today's name, where only one of `targets` fits it. */
export function restoreModelNames(history: History, targets: TargetId[]): void {
  const hidden = "[redacted]";
  for (const stored of history.targets.filter(({ model }) => model.includes(hidden))) {
    const parts = stored.model.split(hidden).map((part) => part.replace(/\W/g, "\\$&"));
    const pattern = new RegExp(`^${parts.join(".+")}$`);
    const known = new Set(history.targets.map(targetKey));
    const fitting = targets.filter(
      (target) => target.provider === stored.provider && pattern.test(target.model) && !known.has(targetKey(target)),
    );
    const [only] = fitting;
    if (!only || fitting.length > 1) continue;
    const results = history.cases.map(({ result }) => result).filter((each) => targetKey(each) === targetKey(stored));
    for (const each of [...results, stored]) each.model = only.model;
  }
}
