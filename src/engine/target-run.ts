import type { Provider } from "../config/provider.ts";
import { versionedRoute } from "../config/routes.ts";
import { type Case, isStreamed } from "../experiment/probe.ts";
import type { Result } from "../schema/run.ts";
import { Endpoint } from "../transport/endpoint.ts";
import { greet } from "./greeting.ts";
import { type PlannedTarget, withRelayCases } from "./plan.ts";
import { recheck } from "./recheck.ts";
import { settle } from "./relayed.ts";
import { type Finished, isAccusation, measuredOn, toResult } from "./result.ts";
import { onEveryRoute, trialsForRoutes } from "./routes.ts";
import { runCase, toEnding } from "./run-case.ts";
import { runCases, type ScheduleOptions } from "./schedule.ts";
import { Session, type Setting } from "./session.ts";

export interface TargetRunOptions extends Omit<Setting, "budget" | "pending" | "planned">, ScheduleOptions {
  /** Plans the same model and selection on another route, whose dialect may have other cases. */
  replan(route: Provider, model: string): PlannedTarget;
  onResult(result: Result): void;
}

const leastForRepeats = 400;

/** Runs one target's cases and returns their results in catalogue order. After Ctrl-C, those that were reached. */
export async function runTarget(planned: PlannedTarget, options: TargetRunOptions): Promise<Result[]> {
  const { network, stream } = options;
  const { provider, model } = planned;
  const endAll = (ending: Pick<Finished, "verdict">) =>
    planned.cases.map((each) => publish(planned, { case: each, log: [], ...ending }, [], options));
  const endpoint = network.endpoint(provider, model);
  if (!(endpoint instanceof Endpoint))
    return endAll({ verdict: { outcome: "no-key", summary: `Set ${endpoint.missing}.` } });

  const setting: Setting = { ...options, planned: planned.cases, budget: { left: planned.budget }, pending: new Set() };
  // Another route has the same variables, and those are set.
  const sessionOn = (route: Provider) => new Session(network.endpoint(route, model) as Endpoint, setting);
  const session = await greet(sessionOn(provider), stream, sessionOn).catch(toEnding);
  if (!(session instanceof Session)) return network.signal.aborted ? [] : endAll(session);

  const { provider: route, writer } = session.endpoint;
  const target = route === provider ? planned : options.replan(route, model);
  const moved = route === provider ? [] : [noteOnMove(provider, route)];
  // Repeats have a budget of their own, so that they take no other case's requests.
  const budget = { left: Math.max(planned.budget, leastForRepeats) };
  const newSession = (trials: number) =>
    new Session(session.endpoint, { ...setting, budget, planned: [], trials: Math.max(trials, setting.trials) });
  const attemptIn =
    (used: Session, routeTrials = 1) =>
    async (each: Case) => {
      const streamed = isStreamed(each, stream);
      const first = await onEveryRoute(routeTrials, () => runCase(used, each, streamed));
      const stored = options.standing?.(measuredOn(target, each, options));
      return stored ? recheck(first, stored, { streamed, session: used, newSession }) : first;
    };
  const published = new Map<Case, Result>();
  const publishOnce = (finished: Finished) => {
    const result = published.get(finished.case) ?? publish(target, finished, [...moved, ...writer.notes], options);
    published.set(finished.case, result);
    return result;
  };

  let verdicts: Finished[];
  if (network.upstream) {
    const cases = withRelayCases(target, options.probes);
    verdicts = await runCases({ ...target, cases }, attemptIn(session), options);
    const trials = await trialsForRoutes(session, stream);
    if (trials > 1 && !network.signal.aborted) {
      budget.left *= trials;
      verdicts = await runCases({ ...target, cases }, attemptIn(newSession(trials), trials), options);
    }
    verdicts = settle(verdicts);
  } else {
    // Nothing can explain a pass away, so it need not wait for the other cases.
    verdicts = await runCases(target, attemptIn(session), options, publishOnce);
  }
  // A case that ran unasked is reported if it found something.
  const results = verdicts.filter((each) => target.cases.includes(each.case) || isAccusation(each)).map(publishOnce);
  setting.budget.left = budget.left = 0;
  await Promise.allSettled(setting.pending);
  return results;
}

function noteOnMove(from: Provider, to: Provider): string {
  return to.baseUrl === versionedRoute(from)?.baseUrl
    ? "added the version path that the base URL lacks"
    : `used ${to.dialect} on another route, as the endpoint asked`;
}

function publish(target: PlannedTarget, finished: Finished, adaptations: string[], options: TargetRunOptions): Result {
  const result = toResult(target, finished, adaptations, options);
  options.onResult(result);
  return result;
}
