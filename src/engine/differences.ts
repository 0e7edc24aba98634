import type { Exchange } from "../conversation/exchange.ts";
import { type Difference, type Subject, unseenByModel } from "../conversation/relay.ts";
import { isKnownAs } from "../defects/subjects.ts";
import type { Verdict } from "../experiment/probe.ts";

/** Of all that a gateway changed in a faulty trial, what the accusation is about. */
export function differencesBehind(
  defect: string | undefined,
  verdict: Verdict,
  trial: Exchange,
  twin?: Exchange,
): Difference[] {
  if (verdict.differences) return verdict.differences;
  const all = trial.relay?.differences ?? [];
  const known = all.filter(({ subject }) => isKnownAs(subject, defect));
  if (known.length > 0) return known;
  // Otherwise the field that the upstream refused, or whatever sets the trial apart from its control.
  const inTwin = twin?.relay?.differences.map(({ subject }) => subject);
  const isApart = (subject: Subject) => inTwin && !inTwin.includes(subject) && !unseenByModel.includes(subject);
  const refused = all.filter(({ subject }) => subject === "refusal");
  return refused.length > 0 ? refused : all.filter(({ subject }) => isApart(subject));
}
