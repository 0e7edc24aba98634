import type { Case, Probe } from "./probe.ts";
import { type Finished, isAccusation } from "./result.ts";

const failedControl = ["weak-model", "thin-evidence", "not-shown", "replay-refused"];
const failedOpening = ["no-tool-call", "no-parallel-calls"];

/** Whether a fault found by `suspect` would account for how `finished` ended. */
export function couldExplain(suspect: Case, finished: Finished, run: { stream: boolean; probes: Probe[] }): boolean {
  const { probe } = finished.case;
  const { undermines } = suspect.probe;
  if (!undermines || suspect.probe === probe) return false;
  const isStreamed = (each: Case) => each.streamed ?? run.stream;
  if (isStreamed(suspect) && !isStreamed(finished.case)) return false;
  const ofStreams = undermines.withdraws === "streamed";
  if (ofStreams && !isStreamed(suspect)) return false;

  const { outcome } = finished.verdict;
  if (!isAccusation(finished)) return failedControl.includes(outcome) || (ofStreams && failedOpening.includes(outcome));
  // A passive probe's proof is on the wire, whatever else is broken.
  if (probe.passive) return false;
  // Of two faults in streams, the later in the catalogue is the more basic.
  if (ofStreams)
    return probe.undermines?.withdraws !== "streamed" || run.probes.indexOf(probe) < run.probes.indexOf(suspect.probe);
  const isGeneral = suspect.variant === undefined || suspect.variant === "streamed";
  return isGeneral && (undermines.withdraws?.includes(probe.id) ?? false);
}
