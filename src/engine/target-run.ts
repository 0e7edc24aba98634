import PQueue from "p-queue";
import type { Provider } from "../config/provider.ts";
import type { Result } from "../results/run.ts";
import type { Measured, Standing } from "../results/standing.ts";
import { Endpoint } from "../transport/endpoint.ts";
import type { Catalogue } from "./causes.ts";
import { derive, missingWitnesses } from "./derive.ts";
import { greet } from "./greeting.ts";
import type { PlannedTarget } from "./plan.ts";
import { type Case, caseName, isStreamed } from "./probe.ts";
import { recheck } from "./recheck.ts";
import { type Finished, isAccusation, measuredOn, statusOf, toResult } from "./result.ts";
import { runCase, toEnding } from "./run-case.ts";
import { Session, type Setting } from "./session.ts";

export interface TargetRunOptions extends Omit<Setting, "budget" | "pending">, Catalogue {
  /** Plans the same model and selection on another route, whose dialect may have other cases. */
  replan(route: Provider, model: string): PlannedTarget;
  standing?(measured: Measured): Standing | undefined;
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

  const setting: Setting = { ...options, budget: { left: planned.budget }, pending: new Set() };
  // Another route has the same variables, and those are set.
  const sessionOn = (route: Provider) => new Session(network.endpoint(route, model) as Endpoint, setting);
  const session = await greet(sessionOn(provider), stream, sessionOn).catch(toEnding);
  if (!(session instanceof Session)) return network.signal.aborted ? [] : endAll(session);

  const { provider: route, writer } = session.endpoint;
  const target = route === provider ? planned : options.replan(route, model);
  const moved = route === provider ? [] : [`used ${route.dialect} on another route, as the endpoint asked`];
  // Repeats have a budget of their own, so that they take no other case's requests.
  const budget = { left: Math.max(planned.budget, leastForRepeats) };
  const newSession = (trials: number) =>
    new Session(session.endpoint, { ...setting, budget, trials: Math.max(trials, setting.trials) });
  const attempt = async (each: Case) => {
    const streamed = isStreamed(each, stream);
    const first = await runCase(session, each, streamed);
    const stored = options.standing?.(measuredOn(target, each, options));
    return stored ? recheck(first, stored, { streamed, session, newSession }) : first;
  };
  const results = await measure(target, attempt, options, (finished) =>
    publish(target, finished, [...moved, ...writer.notes], options),
  );
  setting.budget.left = budget.left = 0;
  await Promise.allSettled(setting.pending);
  return results;
}

function publish(target: PlannedTarget, finished: Finished, adaptations: string[], options: TargetRunOptions): Result {
  const result = toResult(target, finished, adaptations, options);
  options.onResult(result);
  return result;
}

async function measure(
  { cases, provider }: PlannedTarget,
  attempt: (each: Case) => Promise<Finished>,
  options: TargetRunOptions,
  publish: (finished: Finished) => Result,
): Promise<Result[]> {
  const verdicts = new Map<string, Finished>();
  const passes = new Map<Case, Result>();
  const run = async (each: Case) => {
    const finished = await attempt(each);
    if (options.network.signal.aborted) return;
    verdicts.set(caseName(each), finished);
    // Nothing can explain a pass away, so it need not wait for the other cases.
    if (statusOf(finished) === "pass" && cases.includes(each)) passes.set(each, publish(finished));
  };
  const missing = (finished: Finished) => missingWitnesses(finished, verdicts, options);

  // A few cases at a time keep the connections busy, and leave whole verdicts behind if the run is cut short.
  const pool = new PQueue({ concurrency: provider.concurrency * 2 });
  for (let due = cases; due.length > 0 && !options.network.signal.aborted; ) {
    for (const phase of inPhases(due)) await pool.addAll(phase.map((each) => () => run(each)));
    due = [...new Map([...verdicts.values()].flatMap(missing).map((each) => [caseName(each), each])).values()];
  }

  const reached = [...verdicts.values()].filter((finished) => missing(finished).length === 0);
  const rank = ({ case: each }: Finished) => options.probes.indexOf(each.probe) * cases.length + cases.indexOf(each);
  return reached
    .sort((one, other) => rank(one) - rank(other))
    .flatMap((raw) => {
      const finished = derive(raw, verdicts, options);
      // A case that ran only as a witness is reported if it found something.
      if (!cases.includes(raw.case) && !isAccusation(finished)) return [];
      return passes.get(raw.case) ?? publish(finished);
    });
}

function inPhases(cases: Case[]): Case[][] {
  const phaseOf = ({ probe }: Case) => (probe.provokes ? 2 : probe.passive ? 1 : 0);
  return [0, 1, 2].map((phase) => cases.filter((each) => phaseOf(each) === phase));
}
