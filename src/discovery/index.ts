// Turns a config's patterns and `hosts` into targets, by asking each endpoint what it serves.

import PQueue from "p-queue";
import type { Config } from "../config/config.ts";
import type { Host } from "../config/host.ts";
import { presets } from "../config/presets.ts";
import type { Provider, Unlisted } from "../config/provider.ts";
import { versionedRoute } from "../config/routes.ts";
import { chooseProviders, type Selection } from "../engine/plan.ts";
import { isPattern, matcher } from "../pattern.ts";
import { publicModel } from "../secrets/accounts.ts";
import { didYouMean } from "../suggest.ts";
import { accessTo } from "../transport/access.ts";
import { Failure, mayBeWrongPath } from "../transport/failure.ts";
import { Network, type NetworkOptions } from "../transport/network.ts";
import { listHosts, type Offer, offersNamed } from "./hosts.ts";
import type { Listed } from "./lookup.ts";
import { listModels } from "./models.ts";

export interface DiscoveryOptions extends Selection, Pick<NetworkOptions, "env" | "signal"> {
  /** Called with a sentence for each host or model that is left out of a sweep. */
  onSkip?(sentence: string): void;
}

const needsListing = ({ models, entry }: Provider): boolean => Boolean(entry.hosts) || models.some(isPattern);

/**
 * The config with a provider for each host, and only real model ids. What could not be listed, or was not selected,
 * stays as an `unlisted` provider, so that history keeps the targets that it stands for.
 */
export async function discover(config: Config, options: DiscoveryOptions): Promise<Config> {
  if (!config.providers.some(needsListing)) return config;
  const network = new Network(config.providers, options);
  const selected = new Set(chooseProviders(config, options).flatMap(({ name, failoverTo }) => [name, ...failoverTo]));
  const expand = async (provider: Provider) => {
    if (!needsListing(provider)) return [provider];
    if (!selected.has(provider.name)) return standIns(provider, provider.models, notListed);
    const access = accessTo(provider, options.env);
    if ("missing" in access) {
      return standIns(provider, provider.models, { outcome: "no-key", summary: `Set ${access.missing}.` });
    }
    return targetsOf({ provider, access, network }, options);
  };
  const tasks = config.providers.map((provider) => () => expand(provider));
  return { ...config, providers: (await new PQueue({ concurrency: 32 }).addAll(tasks)).flat() };
}

const notListed: Unlisted = { outcome: "not-run", summary: "Not run: nothing was listed." };

const standIns = (provider: Provider, models: string[], unlisted: Unlisted): Provider[] =>
  models.map((model) => ({ ...provider, models: [model], unlisted }));

const noMatch = (summary: string): Unlisted => ({ outcome: "model-unavailable", summary, isMistake: true });

async function targetsOf(listed: Listed, options: DiscoveryOptions): Promise<Provider[]> {
  const { provider } = listed;
  const served = provider.models.some(isPattern) ? await tryListing(listed, listModels) : [];
  const gaps: Provider[] = [];
  const modelsOf = (typed: string) => {
    if (!isPattern(typed)) return [typed];
    const found = Array.isArray(served) ? served.filter(matcher(typed)) : [];
    if (found.length === 0)
      gaps.push(...standIns(provider, [typed], Array.isArray(served) ? unmatched(typed, served) : served));
    return found;
  };
  const models = [...new Set(provider.models.flatMap(modelsOf))];
  if (models.length === 0) return gaps;
  return [...(provider.entry.hosts ? await sweep(listed, models, options) : [{ ...provider, models }]), ...gaps];
}

function unmatched(pattern: string, served: string[]): Unlisted {
  const wider = `*${pattern.replace(/^\*+|\*+$/g, "")}*`;
  const hint = served.some(matcher(wider)) ? `Did you mean "${wider}"?` : didYouMean(pattern, served.map(publicModel));
  return noMatch(`No model matches "${publicModel(pattern)}". ${hint || "The endpoint lists none."}`);
}

/** One provider for each host that is wanted, with those of `models` that it serves. */
async function sweep(listed: Listed, models: string[], { onSkip }: DiscoveryOptions): Promise<Provider[]> {
  const { provider } = listed;
  const wanted = provider.entry.hosts ?? [];
  const lists = await new PQueue({ concurrency: provider.concurrency }).addAll(
    models.map((model) => async () => ({ model, offers: await tryListing(listed, (at) => listHosts(at, model)) })),
  );
  const known = lists.flatMap(({ offers }) => (Array.isArray(offers) ? offers : []));
  const unknown = wanted.find((name) => known.length > 0 && offersNamed(name, known).length === 0);
  const pinned: { host: Host; model: string }[] = [];
  const gaps: Provider[] = [];
  const unserved: string[] = [];

  for (const { model, offers } of lists) {
    if (!Array.isArray(offers)) {
      gaps.push(...standIns(provider, [model], offers));
      continue;
    }
    const chosen = [...new Set(wanted.flatMap((name) => offersNamed(name, offers)))];
    for (const { host, takesTools } of chosen) {
      if (takesTools) pinned.push({ host, model });
      else onSkip?.(`${provider.name} ${publicModel(model)}: skipped ${host.id}, which takes no tools.`);
    }
    if (unknown !== undefined) gaps.push(...standIns(provider, [model], unknownHost(unknown, known)));
    else if (!chosen.some(({ takesTools }) => takesTools)) unserved.push(model);
  }

  const reason = `No host${wanted.includes("all") ? "" : " of those named"} serves the model with tools.`;
  for (const model of unserved) {
    // A pattern is bound to find some such models.
    if (pinned.length > 0 && !provider.models.includes(model))
      onSkip?.(`${provider.name} ${publicModel(model)}: ${reason}`);
    else gaps.push(...standIns(provider, [model], noMatch(reason)));
  }
  return [...byHost(provider, pinned), ...gaps];
}

function byHost(provider: Provider, pinned: { host: Host; model: string }[]): Provider[] {
  const providers = new Map<string, Provider>();
  // A router that lists hosts in this form drops options in the same way, whatever it is called.
  const { insistOnOptions = {} } = presets.openrouter;
  for (const { host, model } of pinned) {
    const key = JSON.stringify(host);
    const entry = { ...provider.entry, hosts: [host.id] };
    const models = [...(providers.get(key)?.models ?? []), model];
    providers.set(key, { ...provider, entry, models, host, insistOnOptions });
  }
  return [...providers.values()];
}

function unknownHost(name: string, known: Offer[]): Unlisted {
  return noMatch(`There is no host "${name}". ${didYouMean(name, [...new Set(known.map(({ host }) => host.id))])}`);
}

/** A list, from under the version path if the base URL lacks that, or the reason why there is none. */
async function tryListing<Item>(listed: Listed, list: (at: Listed) => Promise<Item[]>): Promise<Item[] | Unlisted> {
  const { network } = listed;
  const again = (first: unknown) => {
    const provider = mayBeWrongPath(first) ? versionedRoute(listed.provider) : undefined;
    const access = provider && accessTo(provider, network.options.env);
    if (!provider || !access || "missing" in access) throw first;
    return list({ provider, access, network });
  };
  try {
    return await list(listed).catch(again);
  } catch (error) {
    if (network.signal.aborted) return notListed;
    if (error instanceof Failure) return { outcome: error.outcome, summary: error.message };
    throw error;
  }
}
