import type { Counts, Tally } from "../schema/run.ts";
import { Arm, type Observation, type Sample } from "./arm.ts";
import { fisherP } from "./fisher.ts";
import { NoVerdict, type Target } from "./probe.ts";

export interface Experiment<Seen extends Observation = Observation> {
  trials: Arm<Seen>;
  controls?: Arm;
  /** A typical trial that went wrong, if the change was shown to do harm. */
  fault?: Seen;
}

export interface Comparison<Seen extends Observation> {
  /** Sends the request with one thing changed. */
  trial: Sample<Seen>;
  /** Sends its unchanged twin. */
  control: Sample;
  /** A model could give the right answer without having seen it, as when it picks one order out of two. */
  guessable?: boolean;
}

// docs/method.md has the error rates that these give. Most probes are unguessable, so their bar is higher:
// a whole run must be free of false accusations, not only each verdict.
const rules = {
  guessable: { trials: 7, controls: 1, forgivesOneMissAt: 4, significanceByLook: [0.0005, 0.001, 0.002, 0.005] },
  unguessable: { trials: 1, controls: 0, forgivesOneMissAt: 1, significanceByLook: [0.0003, 0.0003, 0.0003] },
};
/** Each look at the evidence adds this many to both arms. */
const batch = 7;

/** Decides whether a change does harm. Ends the probe when the control fails too or the evidence stays thin. */
export async function compare<Seen extends Observation>(
  target: Pick<Target, "trials"> & { exact?: boolean },
  { trial, control, guessable }: Comparison<Seen>,
): Promise<Experiment<Seen> & { controls: Arm }> {
  const rule = guessable ? rules.guessable : rules.unguessable;
  const trials = new Arm(trial);
  const controls = new Arm(control);
  const experiment = { trials, controls };
  if (target.exact) return compareExactly(experiment, Math.max(target.trials, guessable ? 2 : 1));
  await Promise.all([trials.fill(Math.max(rule.trials, target.trials)), controls.fill(rule.controls)]);
  if (trials.misses.length + controls.misses.length === 0) return experiment;

  const step = Math.max(batch, target.trials);
  for (const [earlierLooks, significance] of rule.significanceByLook.entries()) {
    const look = earlierLooks + 1;
    const size = look * step;
    // Two controls often show a weak model at once, and save the rest.
    for (const controlCount of [2, size]) {
      await controls.fill(controlCount);
      if (controls.misses.length > size / 4) throw controlFailed(experiment);
    }
    await trials.fill(size);
    if (fisherP(trials.tally, controls.tally) <= significance && trials.missesSpanOpenings) {
      return { ...experiment, fault: trials.typicalMiss };
    }
    if (trials.misses.length <= 1 && look >= rule.forgivesOneMissAt) return experiment;
  }
  const summary = `${trials.wrong()} trials and ${controls.wrong()} controls were wrong, which could be the model's noise.`;
  throw new NoVerdict("thin-evidence", summary, { counts: countsOf(experiment) });
}

/**
 * A short experiment on what an `earlier` one has shown beyond doubt: one trial where all of those were right, and two
 * with a control where all went wrong in one way. Gives nothing unless it agrees, and `compare` must then decide.
 */
export async function corroborate<Seen extends Observation>(
  target: Pick<Target, "trials">,
  { trial, control }: Comparison<Seen>,
  earlier: Experiment,
): Promise<Experiment<Seen> | undefined> {
  const expected = earlier.fault?.wrong;
  const agrees = ({ wrong, noEvidence, exchange }: Observation) =>
    wrong === expected && !noEvidence && !exchange.wasResent;
  if (target.trials > 1 || !earlier.trials.seen.every(agrees) || earlier.controls?.misses.length) return undefined;

  const openings = expected ? [0, 1] : [0];
  const [trials, twin] = await Promise.all([Promise.all(openings.map(trial)), expected ? control(0) : undefined]);
  return trials.every(agrees) && !twin?.wrong && !twin?.noEvidence ? observed(trials, twin && [twin]) : undefined;
}

/** A model that is known to be right has no noise to rule out, so two trials and two controls decide. */
async function compareExactly<Seen extends Observation>(
  experiment: Experiment<Seen> & { controls: Arm },
  size: number,
): Promise<Experiment<Seen> & { controls: Arm }> {
  const { trials, controls } = experiment;
  await trials.fill(size);
  if (trials.misses.length === 0) return experiment;
  await Promise.all([trials.fill(2), controls.fill(Math.max(size, 2))]);
  if (controls.misses.length > 0) throw controlFailed(experiment);
  return { ...experiment, fault: trials.typicalMiss };
}

function controlFailed(experiment: Experiment & { controls: Arm }): NoVerdict {
  const { controls } = experiment;
  const details = { counts: countsOf(experiment) };
  const refusal = controls.typicalMiss?.exchange.refusal;
  return refusal
    ? new NoVerdict("replay-refused", `${controls.wrong()} controls were refused too: ${refusal.message}`, details)
    : new NoVerdict(
        "weak-model",
        `${controls.wrong()} controls were wrong too, so the model may be the cause.`,
        details,
      );
}

/**
 * For a breach of the protocol, which no model can excuse and so needs no control. It must be seen on two openings.
 * `first` trials look for it; more than one finds a fault that comes and goes.
 */
export async function repeat<Seen extends Observation>(
  target: Pick<Target, "trials">,
  trial: Sample<Seen>,
  first = 1,
): Promise<Experiment<Seen>> {
  const trials = new Arm(trial);
  const start = Math.max(first, target.trials);
  await trials.fill(start);
  if (trials.seen.some(({ exchange }) => exchange.wasResent)) await trials.fill(start + 8);
  if (trials.misses.length === 0) return { trials };
  for (const size of [start, start + 1, start + 8, start + 16]) {
    await trials.fill(size);
    if (trials.missesSpanOpenings) return { trials, fault: trials.typicalMiss };
  }
  const summary = `${trials.wrong()} trials went wrong, and it did not happen again with another prompt.`;
  throw new NoVerdict("thin-evidence", summary, { counts: countsOf({ trials }) });
}

/** An experiment out of observations that were already made. */
export function observed<Seen extends Observation>(trials: Seen[], controls?: Observation[]): Experiment<Seen> {
  const closed = <Each extends Observation>(seen: Each[]) => new Arm(() => Promise.reject(new Error("closed")), seen);
  const arm = closed(trials);
  return { trials: arm, controls: controls && closed(controls), fault: arm.typicalMiss };
}

export function countsOf({ trials, controls }: Experiment): Counts {
  const upstreams = new Map<string, Tally>();
  for (const { exchange, wrong } of trials.seen) {
    const { upstream } = exchange.served;
    if (!upstream) continue;
    const tally = upstreams.get(upstream) ?? { total: 0, wrong: 0 };
    upstreams.set(upstream, { total: tally.total + 1, wrong: tally.wrong + (wrong ? 1 : 0) });
  }
  return {
    trials: trials.tally,
    controls: controls?.seen.length ? controls.tally : undefined,
    byUpstream: upstreams.size > 0 ? Object.fromEntries(upstreams) : undefined,
  };
}

/** More trials were right than the model's own noise would explain. */
export function isIntermittent({ trials, controls, fault }: Experiment): boolean {
  return fault !== undefined && trials.seen.length - trials.misses.length > (controls?.misses.length ?? 0);
}
