import { inspect } from "node:util";
import { type Exchange, isUnended } from "../conversation/exchange.ts";
import { type Case, mayBeCut, NoVerdict, type Target, type Verdict } from "../experiment/probe.ts";
import { checkVerdict, ProbeMistake } from "../experiment/probe-mistakes.ts";
import { pool } from "../results/rate.ts";
import { Failure } from "../transport/failure.ts";
import { canRun } from "./plan.ts";
import { type Finished, statusOf, trialsIn } from "./result.ts";
import { newView, type Session } from "./session.ts";

export async function runCase(session: Session, each: Case, streamed: boolean): Promise<Finished> {
  const view = { ...newView(streamed), provokes: each.probe.provokes };
  try {
    const { provider } = session.endpoint;
    if (!canRun(provider, each)) throw new NoVerdict("not-applicable", `Does not apply to ${provider.dialect}.`);
    const verdict = await runProbe(each, session.target(view));
    const finished = { case: each, verdict, log: [...view.log] };
    const status = statusOf(finished);
    // A probe that went on without a request may have reached a milder verdict for lack of it.
    const [failure] = view.failures;
    if (failure && status !== "fail") throw failure;
    // What is missing from such a stream may have been cut off, so it is no ground for an accusation.
    const fault = verdict.experiment?.fault?.exchange;
    if (fault && isUnended(fault) && !isKnownWhole(fault) && status === "fail" && !each.probe.passive) throw mayBeCut();
    // The transport resends a refused request, and drops the refusal if it does not come again. That is no ground for
    // an accusation, but neither is it a clean trial, which would count towards the fix of a fault that comes and goes.
    if (status === "pass" && finished.log.some(({ wasResent }) => wasResent))
      return { ...finished, allTrials: pool(trialsIn(finished), { total: 1, wrong: 1 }) };
    return finished;
  } catch (error) {
    return { case: each, log: [...view.log], ...toEnding(error) };
  }
}

const isKnownWhole = ({ relay }: Exchange): boolean =>
  relay?.differences.every(({ subject }) => subject !== "reply-text" && subject !== "reply-calls") ?? false;

async function runProbe({ probe, run }: Case, target: Target): Promise<Verdict> {
  let verdict: Verdict;
  try {
    verdict = await run(target);
  } catch (error) {
    if (error instanceof NoVerdict) checkVerdict(probe, toEnding(error).verdict, error.details.counts);
    throw error;
  }
  checkVerdict(probe, verdict);
  return verdict;
}

export function toEnding(error: unknown): Pick<Finished, "verdict" | "counts"> {
  if (error instanceof Failure) return { verdict: { outcome: error.outcome, summary: error.message } };
  if (!(error instanceof NoVerdict)) {
    const what =
      error instanceof ProbeMistake ? error.message : `threw ${error instanceof Error ? error : inspect(error)}`;
    return { verdict: { outcome: "probe-crashed", summary: `The probe ${what}` } };
  }
  const { counts, blockedBy } = error.details;
  return { verdict: { outcome: error.outcome, summary: error.message, blockedBy }, counts };
}
