import type { Tally } from "../schema/run.ts";

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= k; i++) sum += Math.log((n - k + i) / i);
  return sum;
}

/** One-sided Fisher test: the chance that the trials get this many of the wrong answers, or more, by luck. */
export function fisherP(trials: Tally, controls: Tally): number {
  const wrong = trials.wrong + controls.wrong;
  const all = logChoose(trials.total + controls.total, wrong);
  let chance = 0;
  for (let k = trials.wrong; k <= Math.min(wrong, trials.total); k++) {
    chance += Math.exp(logChoose(trials.total, k) + logChoose(controls.total, wrong - k) - all);
  }
  return chance;
}
