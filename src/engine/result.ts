import { isExpected } from "../config/expect.ts";
import type { Provider } from "../config/provider.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Counts, Evidence, Result, Status } from "../results/run.ts";
import { oneLine } from "../text.ts";
import { publicModel, scrubAll } from "../transport/scrub.ts";
import { shown } from "../transport/secrets.ts";
import { countsOf, isIntermittent } from "./experiment.ts";
import { commonOutcomes } from "./outcomes.ts";
import type { PlannedTarget } from "./plan.ts";
import type { Case, Probe, Verdict } from "./probe.ts";
import type { Setting } from "./session.ts";
import { transcribe } from "./transcript.ts";

/** A case that has run. */
export interface Finished {
  case: Case;
  verdict: Verdict;
  /** For a verdict that has no experiment. */
  counts?: Counts;
  log: Exchange[];
}

type Context = Pick<Setting, "network" | "providers"> & { stream: boolean };

export function statusOf({ case: { probe }, verdict }: Finished): Status | undefined {
  const common: Probe["outcomes"] = commonOutcomes;
  return (probe.outcomes[verdict.outcome] ?? common[verdict.outcome])?.status;
}

export const isAccusation = (finished: Finished): boolean => ["fail", "warn"].includes(statusOf(finished) ?? "");

/** The one door from what was received to what is kept, so all of it is scrubbed here. */
export function toResult(target: PlannedTarget, finished: Finished, adaptations: string[], context: Context): Result {
  const { verdict, log } = finished;
  const { experiment } = verdict;
  const status = statusOf(finished) ?? "error";
  const deviations = [...new Set(log.flatMap((exchange) => exchange.deviations))];
  const received = {
    summary: oneLine(String(verdict.summary)),
    cause: verdict.cause,
    counts: experiment ? countsOf(experiment) : finished.counts,
    turns: log.length > 0 ? log.map(({ served }) => served) : undefined,
    evidence: isAccusation(finished) ? evidenceFor(target, finished, context) : undefined,
  };
  const result: Result = {
    provider: target.provider.name,
    model: publicModel(target.model),
    dialect: target.provider.dialect,
    probe: finished.case.probe.id,
    variant: finished.case.variant,
    streamed: context.stream || undefined,
    status,
    outcome: verdict.outcome,
    intermittent: experiment ? isIntermittent(experiment) : false,
    ...scrubAll(received, context.network.scrub),
    remedies: verdict.remedies ?? [],
    blockedBy: verdict.blockedBy,
    deviations: deviations.length > 0 ? deviations : undefined,
    adaptations: adaptations.length > 0 ? adaptations : undefined,
  };
  if (isExpected(target.provider.expect, result)) result.expected = true;
  return result;
}

function evidenceFor(
  { provider, model }: PlannedTarget,
  { verdict, log }: Finished,
  context: Context,
): Evidence | undefined {
  const trial = verdict.experiment?.fault?.exchange ?? log.at(-1);
  if (!trial) return undefined;
  // The best twin is one from the same opening.
  const twins = verdict.experiment?.controls?.seen.filter(({ wrong }) => !wrong).map(({ exchange }) => exchange) ?? [];
  const twin =
    twins.find(({ conversation }) => conversation.messages[0] === trial.conversation.messages[0]) ?? twins[0];
  const partners = provider.failoverTo.flatMap((name) => context.providers.get(name) ?? []);
  const setup = [
    [provider.name, storedEntry(provider, model, provider.failoverTo)],
    ...partners.filter((each) => each !== provider).map((each) => [each.name, storedEntry(each, model, [])]),
  ];
  return {
    trial: transcribe(trial, context.network.scrub),
    control: twin && transcribe(twin, context.network.scrub),
    pairs: verdict.pairs,

    setup: Object.fromEntries(setup),
  };
}

/** The entry as `canary replay` needs it: this model and the next few, which the cross probes choose from. */
function storedEntry({ entry, models }: Provider, model: string, failoverTo: string[]) {
  const from = Math.max(models.indexOf(model), 0);
  const headers = Object.entries(entry.headers ?? {}).map(([name, value]) => [name, shown(name, value)]);
  return {
    ...entry,
    models: [...models.slice(from, from + 8), ...models.slice(0, Math.min(from, 8))].slice(0, 8),
    headers: entry.headers && Object.fromEntries(headers),
    failoverTo: failoverTo.length > 0 ? failoverTo : undefined,
    expect: undefined,
  };
}
