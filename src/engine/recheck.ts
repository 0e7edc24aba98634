// A verdict that differs from the stored one is tried again within the run, so that luck is not announced as a change.

import type { Exchange } from "../conversation/exchange.ts";
import { excludesFault, looksMended, notYetFixed, oneSighting, pool } from "../results/rate.ts";
import { isSameReading, isVerdict, type Standing } from "../results/standing.ts";
import { gravityOf, isProblem } from "../schema/run.ts";
import { type Finished, statusOf, trialsIn } from "./result.ts";
import { runCase } from "./run-case.ts";
import { newView, type Session } from "./session.ts";

/** Each repeat asks for this many trials. A noisy model seldom passes an experiment with more. */
const trialsPerRepeat = 7;
/** Trials that share an opening share its luck, so a fix needs several fresh ones whatever its rate. */
const leastRepeats = 3;
/** What one run spends on one fix. Later runs go on counting where it stopped. */
const fixLimits = { repeats: 40, trials: 100 };

type Repeat = (trials?: number) => Promise<Finished>;

export interface Rechecking {
  streamed: boolean;
  /** The first attempt's. */
  session: Session;
  /** One that shares no opening with any other, and asks for at least this many trials. */
  newSession(trials: number): Session;
}

const readingOf = (finished: Finished) => ({
  status: statusOf(finished) ?? "error",
  outcome: finished.verdict.outcome,
});

export async function recheck(first: Finished, stored: Standing, context: Rechecking): Promise<Finished> {
  const { streamed } = context;
  const repeat: Repeat = async (trials = trialsPerRepeat) => {
    const session = context.newSession(trials);
    const target = session.target(newView(streamed));
    await Promise.allSettled(judgedBy(first, context).map(({ conversation }) => target.send(conversation)));
    return runCase(session, first.case, streamed);
  };
  const now = readingOf(first);
  if (isSameReading(now, stored)) return first;
  if (isProblem(stored) && (now.status === "pass" || now.status === "inconclusive"))
    return proveFix(first, stored, repeat);
  if (gravityOf(now) > gravityOf(stored)) return confirmFault(first, repeat);
  if (!isVerdict(stored)) return first;
  if (isVerdict(now)) return confirmOther(first, stored, repeat);
  if (stored.mustBeDecided && (now.status === "inconclusive" || now.status === "untestable"))
    return seekVerdict(first, repeat);
  // A slip in the controls can hide a new fault, which a second attempt then shows.
  const { wrong, total } = trialsIn(first);
  return now.status === "inconclusive" && wrong * 2 > total ? lookAgain(first, repeat) : first;
}

/** A passive probe judged other probes' replies, so a repeat needs them again: the faulty ones, or else all. */
function judgedBy(
  { case: { probe }, verdict: { experiment } }: Finished,
  { session, streamed }: Rechecking,
): Exchange[] {
  if (!probe.passive) return [];
  if (experiment?.fault) return experiment.trials.misses.slice(0, trialsPerRepeat).map(({ exchange }) => exchange);
  // These may rest on refused requests alone.
  if (probe.readsRelays) return experiment?.trials.seen.slice(0, trialsPerRepeat).map(({ exchange }) => exchange) ?? [];
  const received = session.target(newView(streamed)).received();
  return received.filter(({ refusal }) => !refusal).slice(0, 40);
}

/** A fault that is new or graver must show once more. It may come and go, so it gets two chances. */
async function confirmFault(first: Finished, repeat: Repeat): Promise<Finished> {
  let allTrials = trialsIn(first);
  for (let left = 2; left > 0; left--) {
    const attempt = await repeat();
    allTrials = pool(allTrials, trialsIn(attempt));
    if (gravityOf(readingOf(attempt)) >= gravityOf(readingOf(first))) return { ...first, allTrials };
  }
  return { ...first, allTrials, unconfirmed: true };
}

/** A model that declines once, or skips a call, has not lost a pass. */
async function seekVerdict(first: Finished, repeat: Repeat): Promise<Finished> {
  for (let left = 2; left > 0; left--) {
    const attempt = await repeat(1);
    if (isProblem(readingOf(attempt))) return confirmFault(attempt, repeat);
    if (statusOf(attempt) === "pass") return attempt;
  }
  return first;
}

async function lookAgain(first: Finished, repeat: Repeat): Promise<Finished> {
  const second = await repeat();
  return isProblem(readingOf(second)) ? confirmFault(second, repeat) : first;
}

/** An endpoint with several routes has several verdicts, so the stored one stands for as long as it still shows. */
async function confirmOther(first: Finished, stored: Standing, repeat: Repeat): Promise<Finished> {
  let cameAgain = false;
  for (let left = 5; left > 0; left--) {
    const attempt = await repeat(1);
    if (isSameReading(readingOf(attempt), stored)) return attempt;
    cameAgain ||= isSameReading(readingOf(attempt), readingOf(first));
  }
  return { ...first, unconfirmed: !cameAgain || undefined };
}

/** Repeats the case until the fault shows again, or it has passed and all its trials exclude the stored rate. */
async function proveFix(first: Finished, stored: Standing, repeat: Repeat): Promise<Finished> {
  const fault = stored.trials ?? oneSighting;
  let allTrials = trialsIn(first);
  // A fault in some of the other probes' replies may never show in the few that a narrow run has.
  const isOutOfReach =
    first.case.probe.passive && allTrials.total < trialsPerRepeat && fault.seen.wrong * 2 < fault.seen.total;
  let passed = statusOf(first) === "pass" ? first : undefined;

  for (let count = 1; count <= (isOutOfReach ? leastRepeats : fixLimits.repeats); count++) {
    if (allTrials.total >= 2 * trialsPerRepeat && !looksMended(fault.seen, allTrials)) break;
    const attempt = await repeat();
    const reading = readingOf(attempt);
    const added = trialsIn(attempt);
    allTrials = pool(allTrials, added);
    if (isProblem(reading)) return { ...attempt, allTrials, unconfirmed: !isSameReading(reading, stored) || undefined };
    if (reading.status === "pass") passed ??= attempt;
    const isLast = allTrials.total >= fixLimits.trials;
    if (passed && (count >= leastRepeats || isLast) && excludesFault(fault, allTrials)) return { ...passed, allTrials };
    // A model that skips a call now and then costs a repeat; an outage or a spent budget ends them.
    const isStuck = added.total === 0 && !(passed && reading.status === "untestable");
    if (isStuck || isLast) break;
  }
  if (!passed) return { ...first, allTrials };
  return { ...passed, allTrials, verdict: { outcome: "thin-evidence", summary: notYetFixed(fault, allTrials) } };
}
