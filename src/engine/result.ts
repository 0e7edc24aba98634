import { judgeExpected } from "../config/expect.ts";
import type { Provider } from "../config/provider.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { countsOf, isIntermittent } from "../experiment/experiment.ts";
import { commonOutcomes } from "../experiment/outcomes.ts";
import type { Case, Probe, Verdict } from "../experiment/probe.ts";
import { endpointId } from "../results/endpoint.ts";
import { trialsOf } from "../results/rate.ts";
import type { Measured } from "../results/standing.ts";
import { type Counts, defectOf, type Evidence, type Result, type Status, type Tally } from "../schema/run.ts";
import { publicModel } from "../secrets/accounts.ts";
import { withPlaceholders } from "../secrets/evidence.ts";
import { oneLine } from "../text.ts";
import { accessTo } from "../transport/access.ts";
import type { Network } from "../transport/network.ts";
import { differencesBehind } from "./differences.ts";
import type { PlannedTarget } from "./plan.ts";
import { recordResult } from "./record.ts";
import type { Setting } from "./session.ts";
import { transcribe } from "./transcript.ts";

/** A case that has run. */
export interface Finished extends Pick<Result, "allTrials" | "unconfirmed"> {
  case: Case;
  verdict: Verdict;
  /** For a verdict that has no experiment. */
  counts?: Counts;
  log: Exchange[];
}

type ResultContext = Pick<Setting, "network" | "providers"> & { stream: boolean };

const common: Probe["outcomes"] = commonOutcomes;

export function statusOf({ case: { probe }, verdict }: Finished): Status | undefined {
  return (probe.outcomes[verdict.outcome] ?? common[verdict.outcome])?.status;
}

export const defectIn = ({ case: { probe }, verdict }: Finished): string | undefined =>
  defectOf(probe, verdict.outcome) ?? common[verdict.outcome]?.defect;

export const isAccusation = (finished: Finished): boolean => ["fail", "warn"].includes(statusOf(finished) ?? "");

export function trialsIn(finished: Finished): Tally {
  const { verdict, counts, allTrials } = finished;
  const status = statusOf(finished) ?? "error";
  return trialsOf({ status, allTrials, counts: verdict.experiment ? countsOf(verdict.experiment) : counts });
}

/** Every case of a provider asks, and reading its variables and hashing its host are slow. */
const endpointIds = new WeakMap<Network, Map<Provider, string | undefined>>();

function endpointOf(provider: Provider, network: Network): string | undefined {
  const known = endpointIds.get(network) ?? new Map<Provider, string | undefined>();
  endpointIds.set(network, known);
  if (!known.has(provider)) {
    const access = accessTo(provider, network.options.env);
    known.set(provider, "missing" in access ? undefined : endpointId(access.url("")));
  }
  return known.get(provider);
}

export function measuredOn(
  { provider, model }: PlannedTarget,
  each: Case,
  { network, stream }: ResultContext,
): Measured {
  return {
    provider: provider.name,
    model: publicModel(model),
    host: provider.host?.id,
    dialect: provider.dialect,
    endpoint: endpointOf(provider, network),
    probe: each.probe.id,
    variant: each.variant,
    streamed: stream || undefined,
  };
}

export function toResult(
  target: PlannedTarget,
  finished: Finished,
  adaptations: string[],
  context: ResultContext,
): Result {
  const { verdict, log } = finished;
  const { experiment } = verdict;
  const deviations = [...new Set(log.flatMap((exchange) => exchange.deviations))];
  const isBlocked = verdict.outcome === "blocked";
  const evidence = isAccusation(finished) ? evidenceFor(target, finished, context) : undefined;
  const [changed] = evidence?.changed ?? [];
  const draft = {
    ...measuredOn(target, finished.case, context),
    status: statusOf(finished) ?? "error",
    outcome: verdict.outcome,
    defect: defectIn(finished),
    intermittent: experiment ? isIntermittent(experiment) : false,
    summary: oneLine(String(verdict.summary)),
    cause: changed && statusOf(finished) === "fail" ? `The gateway, in ${changed.field}.` : verdict.cause,
    counts: experiment ? countsOf(experiment) : finished.counts,
    allTrials: isBlocked ? undefined : finished.allTrials,
    turns: log.length > 0 ? log.map(({ served }) => served) : undefined,
    evidence,
    remedies: verdict.remedies ?? [],
    blockedBy: verdict.blockedBy,
    blockedByDefect: verdict.blockedByDefect,
    deviations: deviations.length > 0 ? deviations : undefined,
    adaptations: adaptations.length > 0 ? adaptations : undefined,
    unconfirmed: isBlocked ? undefined : finished.unconfirmed,
  };
  return recordResult({ ...draft, ...judgeExpected(target.provider, draft, finished.case.probe) }, context.network);
}

function evidenceFor(
  { provider, model }: PlannedTarget,
  finished: Finished,
  context: ResultContext,
): Evidence | undefined {
  const { verdict, log } = finished;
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
  return withPlaceholders({
    trial: transcribe(trial, context.network.scrub),
    control: twin && transcribe(twin, context.network.scrub),
    contrast: verdict.contrast,
    changed: trial.relay && differencesBehind(defectIn(finished), verdict, trial, twin).slice(0, 8),
    simulateUpstream: context.network.upstream?.address,
    fromUrl: provider.fromUrl,
    pairs: verdict.pairs,
    setup: Object.fromEntries(setup),
  });
}

/** The entry as `canary replay` needs it: this model and the next few, which the cross probes choose from. */
function storedEntry({ entry, models }: Provider, model: string, failoverTo: string[]) {
  const from = Math.max(models.indexOf(model), 0);
  return {
    ...entry,
    models: [...models.slice(from, from + 8), ...models.slice(0, Math.min(from, 8))].slice(0, 8),
    failoverTo: failoverTo.length > 0 ? failoverTo : undefined,
    expect: undefined,
  };
}
