import type { Config } from "../config/config.ts";
import type { Provider } from "../config/provider.ts";
import { dialects } from "../dialects/index.ts";
import { type Case, caseName, casesOf, type Probe } from "../experiment/probe.ts";
import { matcher } from "../pattern.ts";
import { publicModel } from "../secrets/accounts.ts";
import { didYouMean } from "../suggest.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";

/** Which part of a config to run. An empty or absent list means all, and a name may be a pattern. */
export interface Selection {
  provider?: string[];
  model?: string[];
  /** Probe ids, groups, or `probe:variant`. */
  probe?: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  /** Streams every request. */
  stream?: boolean;
  /** At least this many trials in each experiment. */
  trials?: number;
}

export interface PlannedTarget {
  provider: Provider;
  model: string;
  cases: Case[];
  /** The most requests that it may be sent, retries aside. */
  budget: number;
}

const requestsPerCase = 80;
/** For cases that run unasked, to find what spoiled another. */
const requestsForCauses = 120;
const requestsPerTarget = 1000;

export function plan(config: Config, selection: Selection): PlannedTarget[] {
  const providers = chooseProviders(config, { provider: selection.provider });
  const targets = providers.flatMap((provider) => provider.models.map((model) => ({ provider, model })));
  const inShard = new Set(chooseProviders(config, selection));
  const cases = chooseCases(config, selection);
  const scale = Math.ceil((selection.trials ?? 1) / 5);

  const asked = selection.model?.flatMap(splitList) ?? [];
  const namesOf = ({ provider, model }: (typeof targets)[number]) => [
    model,
    publicModel(model),
    // A pattern that could not be listed answers for the models that it might have found.
    ...(provider.unlisted ? asked.filter(matcher(model)) : []),
  ];

  return choose(targets, selection.model, "model", namesOf)
    .filter(({ provider }) => inShard.has(provider))
    .map((target) => {
      const applicable = cases.filter((each) => !each.variant || canRun(target.provider, each));
      const running = config.simulateUpstream
        ? withRelayCases({ ...target, cases: applicable }, config.probes)
        : applicable;
      const budget = Math.min(running.length * requestsPerCase + requestsForCauses, requestsPerTarget) * scale;
      return { ...target, cases: applicable, budget };
    });
}

export function chooseProviders({ providers }: Config, { provider, shard }: Selection): Provider[] {
  const inShard = shard && deal(providers, shard);
  return choose(providers, provider, "provider", ({ name }) => [name]).filter(({ name }) => inShard?.has(name) ?? true);
}

/** With a simulated upstream, the cases that read relays always run. Asked for alone, they need the others' requests. */
export function withRelayCases(
  { provider, cases }: Pick<PlannedTarget, "provider" | "cases">,
  probes: Probe[],
): Case[] {
  const needsRequests = cases.every(({ probe }) => probe.readsRelays);
  const planned = cases.map(caseName);
  const isAdded = (each: Case) =>
    (needsRequests || each.probe.readsRelays) &&
    !each.optIn &&
    canRun(provider, each) &&
    !planned.includes(caseName(each));
  return [...cases, ...probes.flatMap(casesOf).filter(isAdded)];
}

export function canRun({ dialect }: Provider, { probe, needs }: Case): boolean {
  return [probe.needs, needs].every((feature) => !feature || dialects[dialect].features.includes(feature));
}

function chooseCases({ probes, simulateUpstream }: Config, { probe: wanted, stream }: Selection): Case[] {
  const namesOf = (each: Case) => (each.optIn ? [caseName(each)] : [each.probe.id, each.probe.group, caseName(each)]);
  const asked = (each: Case) => wanted?.includes(caseName(each));
  // With --stream, the basic case already is the streamed one.
  const isExtra = (each: Case) => each.optIn || (stream && each.variant === "streamed");
  const chosen = choose(probes.flatMap(casesOf), wanted, "probe", namesOf).filter(
    (each) => !isExtra(each) || asked(each),
  );
  const runnable = chosen.filter(({ probe }) => !probe.readsRelays || simulateUpstream !== undefined);
  if (runnable.length === 0 && chosen[0])
    throw new UsageError(`The probe ${chosen[0].probe.id} needs --simulate-upstream.`);
  return runnable;
}

/** The items that `wanted` names, or all of them if it is empty. */
export function choose<Item>(
  all: Item[],
  wanted: string[] | undefined,
  noun: string,
  namesOf: (item: Item) => string[],
) {
  if (!wanted?.length) return all;
  const valid = [...new Set(all.flatMap(namesOf))];
  // A model's id may itself hold a comma.
  const names = wanted.flatMap((name) => (valid.includes(name) ? name : splitList(name)));
  if (names.length === 0) throw new UsageError(`--${noun} was given without a name.`);
  const unknown = names.find((name) => !valid.some(matcher(name)));
  if (unknown !== undefined)
    throw new UsageError(oneLine(`There is no ${noun} "${unknown}". ${didYouMean(unknown, valid)}`));
  const tests = names.map(matcher);
  return all.filter((item) => tests.some((fits) => namesOf(item).some(fits)));
}

/** `\,` is a comma within a name. */
export const splitList = (list: string): string[] =>
  list.split(/(?<!\\),/).flatMap((name) => name.replaceAll("\\,", ",").trim() || []);

/** A name as `splitList` reads it back. */
export const asListItem = (name: string): string => name.replaceAll(",", "\\,");

/** Deals providers out in turn, keeping those linked by `failoverTo` together, and returns one shard's names. */
function deal(providers: Provider[], { index, count }: NonNullable<Selection["shard"]>): Set<string> {
  const groupOf = new Map(providers.map(({ name }) => [name, [name]]));
  for (const { name, failoverTo } of providers) {
    for (const partner of failoverTo) {
      const joined = [...new Set([name, partner].flatMap((each) => groupOf.get(each) ?? []))];
      for (const member of joined) groupOf.set(member, joined);
    }
  }
  return new Set([...new Set(groupOf.values())].filter((_, turn) => turn % count === index - 1).flat());
}
