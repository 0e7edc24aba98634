// One defect is one finding: from raw verdicts to those that are published. Nothing here sends a request.

import { breakageIn, breaksAlike, isCrash } from "../conversation/crash.ts";
import { crashesOfRequests, crashesOfStreams } from "../defects/dependencies.ts";
import { type Case, caseName } from "../experiment/probe.ts";
import { defectOf } from "../schema/run.ts";
import { brokenRepliesOf, type Catalogue, causesOf, isGeneral } from "./causes.ts";
import { defectIn, type Finished, isAccusation, statusOf } from "./result.ts";

/** Raw verdicts, by the name of their case. */
export type Verdicts = ReadonlyMap<string, Finished>;

const blamesModel = ["weak-model", "no-tool-call", "replay-refused", "blocked"];

/** The cases that must still run before `finished` may accuse the endpoint or blame the model. */
export function missingWitnesses(finished: Finished, verdicts: Verdicts, catalogue: Catalogue): Case[] {
  const blames = isAccusation(finished) || blamesModel.includes(finished.verdict.outcome);
  if (!blames && brokenRepliesOf(finished).length === 0) return [];
  // Where the run streams everything, the basic case is the streamed one.
  const isNeeded = (each: Case) => isGeneral(each) && !(catalogue.stream && each.variant);
  return causesOf(finished, catalogue)
    .flatMap(({ witnesses }) => witnesses)
    .filter((each) => isNeeded(each) && !verdicts.has(caseName(each)));
}

/** The verdict as it is published: as it was, or blocked by the defect at the root of it. */
export function derive(finished: Finished, verdicts: Verdicts, catalogue: Catalogue): Finished {
  const root = rootCause(finished, verdicts, catalogue, []);
  if (!root) return withoutPassingCrash(finished);
  if (isAccusation(root)) return blockedBy(root, finished);
  // An outage kept a possible cause from being checked, so the accusation cannot be made yet.
  const { outcome, summary } = root.verdict;
  return { ...finished, counts: undefined, verdict: { outcome, summary } };
}

export function blockedBy(cause: Finished, finished: Finished): Finished {
  const { id } = cause.case.probe;
  const { outcome, summary } = cause.verdict;
  const verdict = {
    outcome: "blocked",
    blockedBy: id,
    blockedByDefect: defectIn(cause),
    summary: `Cannot be judged while ${id} ends in ${outcome}: ${summary}`,
  };
  return { ...finished, counts: undefined, verdict };
}

/** A crash that its own probe could not repeat was an outage, and no refusal. */
function withoutPassingCrash(finished: Finished): Finished {
  const crash = statusOf(finished) === "untestable" && brokenRepliesOf(finished).find(isCrash);
  if (!crash) return finished;
  const outcome = crash.http.status >= 500 ? "overloaded" : "bad-response";
  const summary = `A request kept failing, and was not shown to be the cause: ${crash.refusal?.message}`;
  return { ...finished, counts: undefined, verdict: { outcome, summary } };
}

/** The accusation that gives this crash a more exact name. A crash of streams has none, unless they are only empty. */
function moreExact(finished: Finished, verdicts: Verdicts): Finished | undefined {
  const fault = finished.verdict.experiment?.fault?.exchange;
  const names = (each: Finished, defects: string[]) =>
    defects.includes(defectOf(each.case.probe, each.verdict.outcome) ?? "");
  const all = [...crashesOfRequests, ...crashesOfStreams];
  if (!fault || !names(finished, breakageIn(fault) === "empty" ? all : crashesOfRequests)) return undefined;
  return [...verdicts.values()]
    .sort((one, other) => caseName(one.case).localeCompare(caseName(other.case)))
    .find((other) => {
      const theirs = other.verdict.experiment?.fault?.exchange;
      return theirs && isAccusation(other) && !names(other, all) && breaksAlike(fault, theirs);
    });
}

/** `path` holds the cases that this one may be the cause of, since users' probes can depend on each other in a circle. */
function rootCause(
  finished: Finished,
  verdicts: Verdicts,
  catalogue: Catalogue,
  path: Finished[],
): Finished | undefined {
  const exact = moreExact(finished, verdicts);
  if (exact && !path.includes(exact)) return rootCause(exact, verdicts, catalogue, [...path, finished]) ?? exact;
  let unchecked: Finished | undefined;
  for (const { defect, witnesses } of causesOf(finished, catalogue)) {
    for (const witness of witnesses.flatMap((each) => verdicts.get(caseName(each)) ?? [])) {
      if (isOutage(witness)) unchecked ??= witness;
      if (defectOf(witness.case.probe, witness.verdict.outcome) !== defect) continue;
      const root = path.includes(witness) ? witness : rootCause(witness, verdicts, catalogue, [...path, finished]);
      if (root !== finished && witness !== finished) return root ?? witness;
    }
  }
  return isAccusation(finished) ? unchecked : undefined;
}

const isOutage = (finished: Finished): boolean =>
  statusOf(finished) === "error" && finished.verdict.outcome !== "probe-crashed";
