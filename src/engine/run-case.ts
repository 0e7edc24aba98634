import { isUnended } from "../conversation/exchange.ts";
import { Failure } from "../transport/failure.ts";
import { canRun } from "./plan.ts";
import { type Case, mayBeCut, NoVerdict } from "./probe.ts";
import { type Finished, statusOf } from "./result.ts";
import { newView, type Session } from "./session.ts";

export async function runCase(session: Session, each: Case, streamed: boolean): Promise<Finished> {
  const view = newView(streamed);
  try {
    const { provider } = session.endpoint;
    if (!canRun(provider, each)) throw new NoVerdict("not-applicable", `Does not apply to ${provider.dialect}.`);
    const verdict = await each.run(session.target(view));
    const finished = { case: each, verdict, log: [...view.log] };
    const status = statusOf(finished);
    if (!status) throw new Error(`it returned the unknown outcome ${JSON.stringify(verdict.outcome)}`);
    // A probe that went on without a request may have reached a milder verdict for lack of it.
    const [failure] = view.failures;
    if (failure && status !== "fail") throw failure;
    // What is missing from such a stream may have been cut off, so it is no ground for an accusation.
    const fault = verdict.experiment?.fault?.exchange;
    if (fault && isUnended(fault) && status === "fail" && !each.probe.passive) throw mayBeCut();
    return finished;
  } catch (error) {
    return { case: each, log: [...view.log], ...toEnding(error) };
  }
}

export function toEnding(error: unknown): Pick<Finished, "verdict" | "counts"> {
  if (error instanceof Failure) return { verdict: { outcome: error.outcome, summary: error.message } };
  if (!(error instanceof NoVerdict))
    return { verdict: { outcome: "probe-crashed", summary: `The probe threw ${error}` } };
  const { counts, blockedBy } = error.details;
  return { verdict: { outcome: error.outcome, summary: error.message, blockedBy }, counts };
}
