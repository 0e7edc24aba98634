// Which defects could account for the way that a case ended, and which cases would show them.

import { breakageIn } from "../conversation/crash.ts";
import { type Exchange, isUnended } from "../conversation/exchange.ts";
import {
  crashesOfRequests,
  crashesOfStreams,
  spoilControls,
  spoilOpenings,
  spoilStreams,
} from "../defects/dependencies.ts";
import { type Case, casesOf, isStreamed, type Probe } from "../experiment/probe.ts";
import { defectOf } from "../schema/run.ts";
import { type Finished, isAccusation, statusOf } from "./result.ts";

export interface Catalogue {
  probes: Probe[];
  /** The run streams every request. */
  stream: boolean;
}

export interface PossibleCause {
  defect: string;
  witnesses: Case[];
}

const failedControl = ["weak-model", "thin-evidence", "not-shown", "replay-refused"];
const unconcerned = ["not-applicable", "unsigned"];
const failedOpening = ["no-tool-call", "no-parallel-calls"];

/** In order of precedence, which the order of the probes has no part in. */
export function causesOf(finished: Finished, catalogue: Catalogue): PossibleCause[] {
  const broken = brokenRepliesOf(finished);
  const crashes = (defects: string[]): PossibleCause[] =>
    defects.map((defect) => ({
      defect,
      witnesses: casesShowing(defect, catalogue.probes).filter(
        // A probe that provokes refusals says nothing about those of valid requests.
        ({ probe }) => probe !== finished.case.probe && !probe.provokes,
      ),
    }));
  return [
    ...crashes(broken.some(({ streamed }) => streamed) ? crashesOfStreams : []),
    ...otherCausesOf(finished, catalogue),
    // An accusation names its own kind of crash more exactly.
    ...crashes(broken.length > 0 && !isAccusation(finished) ? crashesOfRequests : []),
  ];
}

/** The broken replies that may have kept a case from its verdict, or that its accusation rests on. */
export function brokenRepliesOf(finished: Finished): Exchange[] {
  const { verdict, log } = finished;
  const fault = verdict.experiment?.fault?.exchange;
  if (isAccusation(finished)) return fault && ![undefined, "empty"].includes(breakageIn(fault)) ? [fault] : [];
  if (verdict.outcome === "bad-response") return log.filter(isUnended);
  const lacksVerdict = ["untestable", "inconclusive"].includes(statusOf(finished) ?? "");
  return lacksVerdict && !unconcerned.includes(verdict.outcome) ? log.filter(breakageIn) : [];
}

function otherCausesOf(finished: Finished, catalogue: Catalogue): PossibleCause[] {
  const { case: own, verdict } = finished;
  const { probes, stream } = catalogue;
  const streamed = isStreamed(own, stream);
  const shownBy = (defects: string[], counts: (witness: Case) => boolean = () => true): PossibleCause[] =>
    defects.map((defect) => ({
      defect,
      witnesses: casesShowing(defect, probes)
        // What goes wrong in a stream says nothing of an unstreamed request.
        .filter((witness) => (streamed || !isStreamed(witness, stream)) && counts(witness)),
    }));
  const inStreams = (witness: Case) => isStreamed(witness, stream);
  const ofStreams = [...spoilStreams, ...declared(probes, (withdraws) => withdraws === "streamed")];

  if (isAccusation(finished)) {
    const rank = ofStreams.indexOf(defectOf(own.probe, verdict.outcome) ?? "");
    // A passive probe's proof is on the wire, so only a defect that it names itself can account for it.
    if (own.probe.passive && rank < 0) return shownBy(own.probe.dependsOn ?? [], isGeneral);
    const dependsOn = [
      ...(own.probe.dependsOn ?? []),
      ...declared(probes, (withdraws) => Array.isArray(withdraws) && withdraws.includes(own.probe.id)),
    ];
    return [
      ...shownBy(
        rank < 0 ? ofStreams : ofStreams.slice(0, rank),
        (each) => inStreams(each) && each.probe !== own.probe,
      ),
      // A defect that only one variant shows is too narrow to discredit another probe.
      ...shownBy(dependsOn, isGeneral),
    ];
  }
  if (verdict.blockedBy) return shownBy(probes.filter(({ id }) => id === verdict.blockedBy).flatMap(defectsOf));
  if (failedOpening.includes(verdict.outcome)) return [...shownBy(ofStreams, inStreams), ...shownBy(spoilOpenings)];
  if (!failedControl.includes(verdict.outcome)) return [];
  const ofControls = [...spoilControls, ...declared(probes, (withdraws) => withdraws !== "streamed")];
  return [...shownBy(ofStreams, inStreams), ...shownBy(ofControls), ...shownBy(own.probe.dependsOn ?? [], isGeneral)];
}

/** A probe's plainest case, streamed or not. */
export const isGeneral = ({ variant }: Case): boolean => variant === undefined || variant === "streamed";

const casesShowing = (defect: string, probes: Probe[]): Case[] =>
  probes.filter((probe) => defectsOf(probe).includes(defect)).flatMap(casesOf);

const defectsOf = (probe: Probe): string[] => Object.keys(probe.outcomes).flatMap((id) => defectOf(probe, id) ?? []);

/** A user's probe cannot add to the built-in probes' `dependsOn`, so it declares what it `undermines`. */
function declared(probes: Probe[], applies: (withdraws: string[] | "streamed" | undefined) => boolean): string[] {
  const defects = probes.flatMap((probe) => {
    const { undermines } = probe;
    return undermines && applies(undermines.withdraws) ? undermines.outcomes.map((id) => defectOf(probe, id)) : [];
  });
  return defects.filter((defect) => defect !== undefined).sort();
}
