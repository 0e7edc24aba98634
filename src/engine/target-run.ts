import PQueue from "p-queue";
import { type Exchange, isUnended } from "../conversation/exchange.ts";
import type { Result } from "../results/run.ts";
import { attemptOpening, twoCalls } from "../scenario/opening.ts";
import { Endpoint } from "../transport/endpoint.ts";
import { Failure } from "../transport/failure.ts";
import { couldExplain } from "./explain.ts";
import { canRun, type PlannedTarget } from "./plan.ts";
import { type Case, caseName, casesOf, isStreamed, mayBeCut, NoVerdict, type Probe } from "./probe.ts";
import { type Finished, isAccusation, statusOf, toResult } from "./result.ts";
import { Session, type Setting } from "./session.ts";

export interface TargetRunOptions extends Omit<Setting, "budget" | "pending"> {
  /** The whole catalogue, since an unselected probe may explain a selected one's failure. */
  probes: Probe[];
  stream: boolean;
  onResult(result: Result): void;
}

/** Runs one target's cases and returns their results in catalogue order. After Ctrl-C, those that were reached. */
export async function runTarget(planned: PlannedTarget, options: TargetRunOptions): Promise<Result[]> {
  const { network, stream } = options;
  const endpoint = network.endpoint(planned.provider, planned.model);
  const publish = (finished: Finished): Result => {
    const adaptations = endpoint instanceof Endpoint ? endpoint.writer.notes : [];
    const result = toResult(planned, finished, adaptations, options);
    options.onResult(result);
    return result;
  };
  const endAll = (ending: Pick<Finished, "verdict">) =>
    planned.cases.map((each) => publish({ case: each, log: [], ...ending }));
  if (!(endpoint instanceof Endpoint))
    return endAll({ verdict: { outcome: "no-key", summary: `Set ${endpoint.missing}.` } });

  const setting: Setting = { ...options, budget: { left: planned.budget }, pending: new Set() };
  const session = new Session(endpoint, setting);
  const trouble = await greet(session, stream).catch(toEnding);
  if (trouble) return network.signal.aborted ? [] : endAll(trouble);

  // A few cases at a time keep the connections busy, and leave whole verdicts behind if the run is cut short.
  const pool = new PQueue({ concurrency: planned.provider.concurrency * 2 });
  const started = new Map<string, Promise<Finished>>();
  const start = (each: Case): Promise<Finished> => {
    const ready = () =>
      each.probe.passive ? Promise.all(planned.cases.filter(({ probe }) => !probe.passive).map(start)) : undefined;
    const finished =
      started.get(caseName(each)) ??
      Promise.resolve(ready()).then(() => pool.add(() => runCase(session, each, isStreamed(each, stream))));
    started.set(caseName(each), finished);
    return finished;
  };

  /** One fault gets one finding: a verdict that another probe's fault explains is withdrawn. */
  const withdrawIfExplained = async (finished: Finished): Promise<Finished> => {
    const candidates = isAccusation(finished) ? options.probes.flatMap(casesOf) : planned.cases;
    for (const suspect of candidates.filter((each) => couldExplain(each, finished, options))) {
      const { verdict } = await start(suspect);
      if (!suspect.probe.undermines?.outcomes.includes(verdict.outcome)) continue;
      const summary = `Cannot be judged while ${suspect.probe.id} ends in ${verdict.outcome}: ${verdict.summary}`;
      return { ...finished, counts: undefined, verdict: { outcome: "blocked", blockedBy: suspect.probe.id, summary } };
    }
    return finished;
  };

  const results = planned.cases.map(async (each) => {
    const finished = await withdrawIfExplained(await start(each));
    return network.signal.aborted ? [] : [publish(finished)];
  });
  const reached = (await Promise.all(results)).flat();
  setting.budget.left = 0;
  await Promise.allSettled(setting.pending);
  return reached;
}

/** One request goes first, so that a wrong key or address costs one request and not one a probe. */
async function greet(session: Session, streamed: boolean): Promise<undefined> {
  const { refusal } = await attemptOpening(session.target({ streamed, alone: false, log: new Set() }), twoCalls, 0);
  if (!refusal || refusal.kind === "bad-generation") return undefined;
  const aboutTools = /(not|n't|that) support\w* (tool|function)|(tool|function)[\w ]{0,12} (is|are) not supported/i;
  if (aboutTools.test(refusal.message)) throw new NoVerdict("unsupported", `Tools are refused: ${refusal.message}`);
  throw new NoVerdict(
    "request-refused",
    `The first request was refused: ${refusal.message} Check the model, dialect and body.`,
  );
}

async function runCase(session: Session, each: Case, streamed: boolean): Promise<Finished> {
  const log = new Set<Exchange>();
  try {
    const { provider } = session.endpoint;
    if (!canRun(provider, each)) throw new NoVerdict("not-applicable", `Does not apply to ${provider.dialect}.`);
    const verdict = await each.run(session.target({ streamed, alone: false, log }));
    const finished = { case: each, verdict, log: [...log] };
    if (!statusOf(finished)) throw new Error(`it returned the unknown outcome ${JSON.stringify(verdict.outcome)}`);
    // What is missing from such a stream may have been cut off, so it is no ground for an accusation.
    const fault = verdict.experiment?.fault?.exchange;
    if (fault && isUnended(fault) && statusOf(finished) === "fail" && !each.probe.passive) throw mayBeCut();
    return finished;
  } catch (error) {
    return { case: each, log: [...log], ...toEnding(error) };
  }
}

function toEnding(error: unknown): Pick<Finished, "verdict" | "counts"> {
  if (error instanceof Failure) return { verdict: { outcome: error.outcome, summary: error.message } };
  if (!(error instanceof NoVerdict))
    return { verdict: { outcome: "probe-crashed", summary: `The probe threw ${error}` } };
  const { counts, blockedBy } = error.details;
  return { verdict: { outcome: error.outcome, summary: error.message, blockedBy }, counts };
}
