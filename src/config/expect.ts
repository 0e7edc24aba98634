import { commonOutcomes, errorOutcomes } from "../engine/outcomes.ts";
import { caseName, casesOf, type Probe } from "../engine/probe.ts";
import type { Result } from "../results/run.ts";
import { didYouMean } from "../suggest.ts";
import { Mistake } from "./mistake.ts";

/** `key` is a probe, or `probe:variant`. */
export function checkExpectation(key: string, outcomes: string[], probes: Probe[]): void {
  const probe = probes.find((known) => known.id === key || casesOf(known).some((each) => caseName(each) === key));
  if (!probe) {
    const names = [...probes.map(({ id }) => id), ...probes.flatMap(casesOf).map(caseName)];
    throw new Mistake(["expect", key], `is not a probe. ${didYouMean(key, names)}`);
  }
  const valid = [...Object.keys(probe.outcomes), ...Object.keys(commonOutcomes)];
  const unknown = outcomes.find((outcome) => !valid.includes(outcome));
  if (unknown) throw new Mistake(["expect", key], `has no outcome "${unknown}". ${didYouMean(unknown, valid)}`);
}

/** An error stops a whole target, so one that is expected of any probe is expected of all. */
export function isExpected(expect: Record<string, string[]>, { probe, variant, outcome }: Result): boolean {
  const keys = Object.hasOwn(errorOutcomes, outcome) ? Object.keys(expect) : [probe, `${probe}:${variant ?? "basic"}`];
  return keys.some((key) => Object.hasOwn(expect, key) && expect[key]?.includes(outcome));
}
