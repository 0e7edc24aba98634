import { plural } from "../text.ts";
import { gapsIn } from "./cases.ts";
import type { Report, Row } from "./model.ts";
import { coverageDoubt } from "./ranking.ts";
import { day, gapReason } from "./wording.ts";

/** What kept a target from being measured in full, in a visitor's words. Nothing, if it was. */
export function shortfall({ cases, coverage }: Row): string | undefined {
  if (cases.length === 0) return "Not run yet.";
  const gaps = gapsIn(cases);
  const outage = gaps.find(({ status, outcome }) => status === "error" || outcome === "no-key");
  if (coverage.state === "measured" && !outage) return undefined;

  const doubt = coverage.state === "measured" ? "" : `${coverageDoubt(coverage)}. `;
  if (!outage)
    return `${doubt}${coverage.state === "lapsed" ? "Later runs did not recheck it." : gaps.slice(0, 1).map(gapReason)}`;
  const when = day(outage.cases[0].checkedAt);
  if (outage.outcome === "no-key") return `${doubt}${gapReason(outage)}`;
  const checks = plural(outage.cases.length, "check");
  return `${doubt}${checks} ended in an error on ${when} (${outage.outcome}). ${outage.summary}`;
}

export function unmeasured({ rows, unprobed }: Report): { row: Row; reason: string }[] {
  return [...rows, ...unprobed].flatMap((row) => {
    const reason = shortfall(row);
    return reason ? [{ row, reason }] : [];
  });
}
