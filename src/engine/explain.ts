import { type Case, isStreamed, type Probe } from "./probe.ts";
import { type Finished, isAccusation } from "./result.ts";

const failedControl = ["weak-model", "thin-evidence", "not-shown", "replay-refused"];
const failedOpening = ["no-tool-call", "no-parallel-calls"];

/** Whether a fault found by `suspect` would account for how `finished` ended. */
export function couldExplain(suspect: Case, finished: Finished, run: { stream: boolean; probes: Probe[] }): boolean {
  const { probe } = finished.case;
  const { undermines } = suspect.probe;
  if (!undermines || suspect.probe === probe) return false;
  const suspectStreams = isStreamed(suspect, run.stream);
  if (suspectStreams && !isStreamed(finished.case, run.stream)) return false;
  const ofStreams = undermines.withdraws === "streamed";
  if (ofStreams && !suspectStreams) return false;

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
