// The one comparison behind `--baseline` and `canary diff`: by defect, what is new, fixed, or no longer decided.

import { groupsOf, isDecided, type Some } from "../report/cases.ts";
import { defectText } from "../report/findings.ts";
import { wasMeasured } from "../results/exit-code.ts";
import { isSameReading } from "../results/standing.ts";
import { type DefectText, gravityOf, isProblem, type Result, type Run, type TargetId } from "../schema/run.ts";
import { caseIn, pairTargets, type TargetPairs } from "./pair-targets.ts";
import { gapsOf, notesOn } from "./uncompared.ts";

/** In the order in which reports give them. */
export const kinds = ["new", "spread", "undecided", "fixed", "improved", "decided", "known"] as const;
export type Kind = (typeof kinds)[number];

export interface ComparedCase {
  /** Absent if the old run did not have this case. */
  before?: Result;
  now: Result;
}

/** What became of one defect on one target. Cases that involve no defect are grouped by their outcome. */
export interface DefectDifference {
  kind: Kind;
  defect?: DefectText;
  target: TargetId;
  /** It holds a new `fail` or a lost `pass` that `expect:` does not name. */
  regression: boolean;
  /** Regressions first. */
  cases: Some<ComparedCase>;
}

export interface RunComparison {
  old: Run;
  run: Run;
  /** Regressions first, then by kind. */
  differences: DefectDifference[];
  /** One sentence for each thing that the old run promised and the new one could not check. */
  gaps: string[];
  /** One sentence for each thing that a reader should know, such as a target that only one run has. */
  notes: string[];
}

export function compare(old: Run, run: Run, pairing: TargetPairs = pairTargets(old, run)): RunComparison {
  const defects = new Map([...old.defects, ...run.defects].map((defect) => [defect.id, defect]));
  const targets = [...pairing.pairs, ...pairing.added.map((now) => ({ now, before: undefined }))];
  const differences = targets
    .flatMap(({ before, now }) =>
      differencesOn(before?.results ?? [], now.results).map(({ defect, ...rest }) => ({
        ...rest,
        target: now.id,
        defect: defect === undefined ? undefined : defectText(defect, { defects }),
      })),
    )
    .sort((a, b) => Number(b.regression) - Number(a.regression) || kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  return { old, run, differences, gaps: gapsOf(old, run, pairing), notes: notesOn(old, run, pairing) };
}

/** The run, with what the comparison makes of each case noted on its result. */
export function markedBy({ run, differences }: RunComparison): Run {
  const regressions = new Set(
    differences.flatMap(({ kind, cases }) => cases.filter((each) => isRegression(each, kind)).map(({ now }) => now)),
  );
  const results = run.results.map((result): Result => {
    if (regressions.has(result)) return { ...result, againstBaseline: "regression" };
    return result.status === "fail" && !result.expected ? { ...result, againstBaseline: "known" } : result;
  });
  return { ...run, results };
}

function differencesOn(earlier: Result[], results: Result[]) {
  const byCase = new Map(earlier.map((result) => [caseIn(result), result]));
  const gravity = { before: gravityByDefect(earlier), now: gravityByDefect(results) };
  const judged = results.flatMap((now) => {
    const compared = { before: byCase.get(caseIn(now)), now };
    const kind = standsInForKnown(compared, results) ? "spread" : kindOf(compared, gravity);
    if (!kind) return [];
    const defect = now.defect ?? compared.before?.defect ?? now.blockedByDefect;
    return [{ compared, kind, defect, regression: isRegression(compared, kind) }];
  });
  const regressionsFirst = judged.toSorted((a, b) => Number(b.regression) - Number(a.regression));
  const subject = ({ kind, defect, compared }: (typeof judged)[number]) =>
    JSON.stringify([kind, defect, kind === "undecided" && compared.now.outcome]);
  return groupsOf(regressionsFirst, subject).map((alike) => {
    const { kind, defect, regression } = alike[0];
    return { kind, defect, regression, cases: alike.map(({ compared }) => compared) as Some<ComparedCase> };
  });
}

/** `relay` leaves a loss to the probe that tests for it, and reports it itself in a run that leaves that probe out. */
function standsInForKnown({ before, now }: ComparedCase, results: Result[]): boolean {
  if (now.probe !== "relay" || !isProblem(now) || !before?.blockedBy) return false;
  return !results.some(({ probe }) => probe === before.blockedBy);
}

/** The worst that each defect does to a target. */
type Gravities = Map<string | undefined, number>;

function gravityByDefect(results: Result[]): Gravities {
  const byDefect = groupsOf(results.filter(isProblem), ({ defect }) => defect);
  return new Map(byDefect.map((shown) => [shown[0].defect, Math.max(...shown.map(gravityOf))]));
}

function kindOf({ before, now }: ComparedCase, gravity: Record<"before" | "now", Gravities>): Kind | undefined {
  if (isProblem(now)) {
    const hadIt = isSameReading(now, before) || before?.defect === now.defect;
    if (hadIt && gravityOf(before) === gravityOf(now)) return "known";
    if (hadIt && gravityOf(before) > gravityOf(now)) return "improved";
    return (gravity.before.get(now.defect) ?? 0) >= gravityOf(now) ? "spread" : "new";
  }
  if (!before) return undefined;
  if (now.status !== "pass") return isDecided(before) ? "undecided" : undefined;
  if (isProblem(before)) return gravity.now.has(before.defect) ? "improved" : "fixed";
  return before.status === "pass" ? undefined : "decided";
}

function isRegression({ before, now }: ComparedCase, kind: Kind): boolean {
  if (now.expected) return false;
  if (before?.status === "pass") return wasMeasured(now);
  // A known defect in a case that had no verdict may have been there all along.
  return now.status === "fail" && (kind === "new" || (kind === "spread" && before?.status === "warn"));
}
