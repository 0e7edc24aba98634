import type { DefectId } from "../defects/index.ts";
import type { ClientProbeId, troubles } from "./probes.ts";
import type { Round } from "./stage.ts";

/** One way in which a request differs from the reply that it replays, or breaks the vendor's rules. */
export interface ReplayDifference {
  probe: ClientProbeId;
  /** Default: the probe's id. */
  defect?: DefectId;
  outcome: "tolerated" | "refused" | "wrong-result" | "completion-order" | "swapped" | "unread";
  summary: string;
  /** The place in the request. */
  path?: string;
  sent: string;
  returned: string;
  /** What the vendor makes of it, if it accepts the request. */
  effect?: string;
  /** The likely cause, and what to change. */
  advice?: string;
  /** It is in the model's own turn, so assembling a stream may have caused it. */
  inTurn?: boolean;
  /** It is in a signed block whose text is readable reasoning. */
  withReasoning?: boolean;
}

export const defectOf = ({ defect, probe }: ReplayDifference): DefectId => defect ?? probe;

export interface Fault extends ReplayDifference {
  scenario: string;
  round: Round;
  /** The round whose reply did not come back as it was sent. */
  source: Round;
}

/** Why a scenario was not played to its end. */
export interface ScenarioTrouble {
  outcome: keyof typeof troubles;
  summary: string;
}

/** What one scenario showed. */
export interface ScenarioJudgement {
  faults: Fault[];
  /** The probes whose situation arose. */
  exercised: Set<ClientProbeId>;
  trouble?: ScenarioTrouble;
}
