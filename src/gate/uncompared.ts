// What a comparison leaves out, said aloud, so that a green gate promises no more than was compared.

import { isDecided } from "../report/cases.ts";
import { caseName, firstFew, targetName } from "../report/wording.ts";
import { targetKey } from "../results/history.ts";
import type { Result, Run } from "../schema/run.ts";
import { plural } from "../text.ts";
import { caseIn, type TargetPairs, type TargetResults } from "./pair-targets.ts";

const sentences = (...all: (string | false | undefined)[]): string[] => all.filter((each) => typeof each === "string");

const names = (targets: TargetResults[]) => firstFew(targets.map(({ id }) => targetName(id)));

const hasVerdict = ({ results }: TargetResults) => results.some(isDecided);

/** These give exit 3. */
export function gapsOf(old: Run, run: Run, { pairs, removed }: TargetPairs): string[] {
  const unchecked = pairs.flatMap(({ before, now }) => {
    const passed = new Set(before.results.filter(({ status }) => status === "pass").map(caseIn));
    const skipped = now.results.filter((result) => wasCutOff(result) && passed.has(caseIn(result)));
    const [first] = skipped;
    if (!first) return [];
    return `${targetName(now.id)}: ${plural(skipped.length, "case")} that passed before did not run. ${first.summary}`;
  });
  return sentences(
    pairs.length === 0 &&
      `The two runs have no target in common, so no lost pass could show. The old one has ${names(removed) || "none"}.`,
    old.simulated !== run.simulated && "One run is of simulated providers, and the other of real ones.",
    run.interrupted && "The new run was interrupted.",
    ...unchecked,
  );
}

const wasCutOff = ({ outcome, expected }: Result) => !expected && (outcome === "no-key" || outcome === "not-run");

export function notesOn(old: Run, run: Run, { pairs, removed, added }: TargetPairs): string[] {
  const ran = pairs.filter(({ now }) => now.results.length > 0);
  const renamed = ran
    .filter(({ before, now }) => targetKey(before.id) !== targetKey(now.id))
    .map(({ before, now }) => `${targetName(now.id)} with ${targetName(before.id)}`);
  const unasked = pairs.filter(({ now }) => now.results.length === 0).map(({ before }) => before);
  const absent = [...removed, ...unasked].filter(hasVerdict);
  const unknown = [...added, ...ran.filter(({ before }) => !hasVerdict(before)).map(({ now }) => now)].filter(
    hasVerdict,
  );
  const leftOut = ran.flatMap(({ before, now }) => {
    const present = new Set(now.results.map(caseIn));
    return before.results.filter((result) => isDecided(result) && !present.has(caseIn(result))).map(caseName);
  });
  const isStreamed = ({ results }: Run) => results.some(({ streamed }) => streamed);
  return sentences(
    renamed.length > 0 && `Compared ${firstFew(renamed)}.`,
    absent.length > 0 && `Targets that the new run left out: ${names(absent)}.`,
    leftOut.length > 0 && `Cases that the new run left out: ${firstFew([...new Set(leftOut)], 6)}.`,
    unknown.length > 0 && `The old run has no verdict on ${names(unknown)}, so every fail there is new.`,
    old.interrupted && "The old run was interrupted.",
    old.migrated && !run.migrated && "The old run is from canary 0.1.0, which had fewer checks. Record it again.",
    old.simulatedPeer !== run.simulatedPeer && "Only one of the runs had its other side simulated.",
    ran.length > 0 && isStreamed(old) !== isStreamed(run) && "Only one of the runs was made with --stream.",
  );
}
