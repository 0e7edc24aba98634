// What a client can do about a finding, from the remedies that were tried on the endpoints themselves.

import { targetKey } from "../results/history.ts";
import { isOfClient, type Remedy, type Result } from "../schema/run.ts";
import { groupsOf, type Some } from "./cases.ts";
import type { Finding } from "./findings.ts";
import { firstFew, targetName } from "./wording.ts";

export interface Workaround {
  id: string;
  advice: string;
  /** The share of its tries that worked, from 0 to 1. */
  rate: number;
  dependable: boolean;
  /** Where it was tried, and how that went. */
  record: string;
}

type Trial = Remedy & { result: Result };

/** A request that goes through when sent again was refused the first time, so `resend` is always a matter of luck. */
export const isDependable = ({ id, worked, tries }: Remedy): boolean => worked && !tries?.wrong && id !== "resend";

/** The most dependable first. */
export function workaroundsFor({ cases }: Finding): Workaround[] {
  const trials = cases.flatMap(({ result }) => result.remedies.map((remedy) => ({ ...remedy, result })));
  return groupsOf(trials, ({ id }) => id)
    .map((alike) => {
      const { worked, total } = count(alike);
      const [{ id, advice }] = alike;
      return { id, advice, rate: worked / total, dependable: alike.every(isDependable), record: recordOf(alike) };
    })
    .sort((a, b) => Number(b.dependable) - Number(a.dependable) || b.rate - a.rate);
}

function count(trials: Trial[]): { worked: number; total: number } {
  const tallies = trials.map(({ tries, worked }) => tries ?? { total: 1, wrong: worked ? 0 : 1 });
  const total = tallies.reduce((sum, tally) => sum + tally.total, 0);
  return { total, worked: tallies.reduce((left, tally) => left - tally.wrong, total) };
}

function recordOf(trials: Trial[]): string {
  const how = (onTarget: Some<Trial>) => {
    const { worked, total } = count(onTarget);
    if (onTarget.some(({ tries }) => tries) || (worked > 0 && worked < total))
      return `Worked in ${worked} of ${total} tries`;
    return worked > 0 ? "Worked" : "Did not work";
  };
  const targets = groupsOf(trials, ({ result }) => targetKey(result));
  return groupsOf(targets, how)
    .slice(0, 8)
    .map((alike) => `${how(alike[0])} on ${firstFew(alike.map(([{ result }]) => targetName(result)))}.`)
    .join(" ");
}

export const noWorkaround = "No workaround is known.";

/** The best one in a sentence or two. One that works only at times says so. */
export function bestWorkaround(finding: Finding): string {
  // A client's owner has the fix at hand.
  if (isOfClient(finding.cases[0].result)) return "";
  const [best] = workaroundsFor(finding);
  if (!best?.rate) return noWorkaround;
  if (best.dependable) return best.advice;
  return `${best.advice} That ${best.rate < 1 ? `worked in ${Math.floor(best.rate * 100)}% of tries` : "works only at times"}.`;
}
