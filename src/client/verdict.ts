// One verdict for each probe, from what all scenarios showed.

import { gravityOf, type Result } from "../schema/run.ts";
import { clip } from "../text.ts";
import { evidenceOf } from "./evidence.ts";
import { defectOf, type Fault, type ScenarioJudgement } from "./fault.ts";
import type { ClientProbeId, clientProbes } from "./probes.ts";

type ClientProbe = (typeof clientProbes)[number];
export type ClientVerdict = Pick<
  Result,
  "outcome" | "summary" | "defect" | "cause" | "evidence" | "blockedBy" | "blockedByDefect"
>;

export function verdictOn(probe: ClientProbe, judgements: ScenarioJudgement[]): ClientVerdict {
  const all = judgements.flatMap(({ faults }) => faults);
  const gravity = ({ outcome }: Fault) => gravityOf(probe.outcomes[outcome]);
  const [worst, ...others] = all.filter((fault) => concerns(fault, probe.id)).sort((a, b) => gravity(b) - gravity(a));
  if (worst) return accusation(worst, others);

  const trouble = judgements.find((each) => each.trouble)?.trouble;
  if (trouble) return trouble;
  const isExercised = judgements.some(({ exercised }) => exercised.has(probe.id));
  const blocker = all.find((fault) => blocks(fault, probe.id, isExercised));
  if (blocker)
    return {
      outcome: "blocked",
      summary: blocker.summary,
      blockedBy: blocker.probe,
      blockedByDefect: defectOf(blocker),
    };
  const status = isExercised ? "pass" : "untestable";
  const [outcome = "", text] = Object.entries(probe.outcomes).find(([, each]) => each.status === status) ?? [];
  return { outcome, summary: `${text?.title}.` };
}

function blocks({ probe, withReasoning, round, source }: Fault, id: ClientProbeId, isExercised: boolean): boolean {
  // Claude's readable reasoning stands or falls with its signed block.
  if (id === "client-reasoning" && withReasoning) return true;
  if (isExercised || id === "client-model-switch") return false;
  // A request that breaks the protocol's schema cannot be compared, and one result has no order.
  return !round.request || (id === "client-order" && probe === "client-calls" && source.lookups.length > 1);
}

/** What is lost from a streamed turn did not survive the stream. It stays one defect, and so one finding. */
function concerns({ probe, inTurn, source }: Fault, id: ClientProbeId): boolean {
  return probe === id || (id === "client-stream" && Boolean(inTurn && source.request?.stream));
}

function accusation(worst: Fault, others: Fault[]): ClientVerdict {
  const { outcome, summary, scenario, path, advice } = worst;
  const defect = defectOf(worst);
  const more = new Set(others.map((fault) => fault.summary).filter((other) => other !== summary));
  const where = `(${[path, `scenario ${scenario}`].filter(Boolean).join(", ")})`;
  const also = more.size > 0 ? `Also: ${[...more].slice(0, 3).join(" ")}` : "";
  const sentences = [summary.replace(/\.?$/, ` ${where}.`), consequence(worst), also];
  return { outcome, defect, summary: sentences.filter(Boolean).join(" "), cause: advice, evidence: evidenceOf(worst) };
}

function consequence({ outcome, effect, round: { refusal } }: Fault): string {
  if (outcome !== "refused") return effect ? `The vendor accepts the request, and ${effect}.` : "";
  if (!refusal) return "The vendor refuses that with a 400.";
  return `The vendor answers ${refusal.status}: "${clip(refusal.message, 200)}"`;
}
