import { familyWith } from "../conversation/models.ts";
import type { Omission } from "../experiment/omissions.ts";
import type { Target, Verdict } from "../experiment/probe.ts";

/** Documented behaviour is no `fail`: where a source says that `omission` is lacking, a `verdict` against it cites that. */
export function unlessDocumented<Outcome extends string>(
  target: Target,
  omission: Omission,
  verdict: Verdict<Outcome>,
): Verdict<Outcome | "documented"> {
  const lost = verdict.experiment?.fault?.exchange.relay?.differences.find(({ subject }) => subject === omission);
  // The upstream's protocol is known, so the model's name need not stand in for it.
  if (lost && !lost.lacking) return verdict;
  if (lost) {
    const cause = "The upstream's protocol lacks it.";
    return { ...verdict, outcome: "documented", summary: `${verdict.summary} ${cause}`, cause };
  }
  const family = omission === "parallel-switch" ? familyWith("no-parallel-switch", target.model) : undefined;
  const source = target.omissions[omission] ?? family?.source;
  if (!source) return verdict;
  const cause = target.omissions[omission] ? "The vendor does not offer it" : `${family?.name}'s own protocol lacks it`;
  return { ...verdict, outcome: "documented", summary: `${verdict.summary} ${cause}: ${source}`, cause: `${cause}.` };
}
