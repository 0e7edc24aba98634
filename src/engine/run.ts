import PQueue from "p-queue";
import type { Config } from "../config/config.ts";
import { groupBy } from "../group.ts";
import type { ProbeText, Result, Run } from "../results/run.ts";
import { Network, type NetworkOptions } from "../transport/network.ts";
import { publicModel } from "../transport/scrub.ts";
import { plan, type Selection } from "./plan.ts";
import type { Probe } from "./probe.ts";
import { runTarget } from "./target-run.ts";

export interface RunOptions extends Selection, NetworkOptions {
  onResult?(result: Result): void;
  /** Called when a target is done, with all its results. */
  onTarget?(results: Result[]): void;
}

/** Each target holds its replies until it is done, so this bounds memory. */
const providersAtOnce = 32;

export async function execute(config: Config, options: RunOptions): Promise<Run> {
  const startedAt = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const planned = plan(config, options);
  const network = new Network(config.providers, options);
  const setting = {
    network,
    providers: new Map(config.providers.map((provider) => [provider.name, provider])),
    probes: config.probes,
    trials: options.trials ?? 1,
    stream: options.stream ?? false,
    onResult: options.onResult ?? (() => {}),
  };

  const byProvider = groupBy(planned, ({ provider }) => provider);
  // A mistake in a variable must stop the run before anything is sent.
  for (const [provider, [first]] of byProvider) network.endpoint(provider, first?.model ?? "");

  const results = await mapLimited([...byProvider], providersAtOnce, ([provider, targets]) =>
    mapLimited(targets, provider.concurrency, async (target) => {
      const done = await runTarget(target, setting);
      options.onTarget?.(done);
      return done;
    }),
  );
  const probes = new Set(planned.flatMap(({ cases }) => cases.map(({ probe }) => probe)));
  return {
    schemaVersion: 1,
    startedAt,
    simulated: false,
    interrupted: network.signal.aborted || undefined,
    shard: options.shard,
    usage: network.usage,
    targets: config.providers.flatMap(({ name, models }) =>
      models.map((model) => ({ provider: name, model: publicModel(model) })),
    ),
    fromConfig: true,
    catalogue: config.probes.map(({ id }) => id),
    probes: config.probes.filter((probe) => probes.has(probe)).map(textOf),
    results: results.flat(2),
  };
}

function mapLimited<Item, Value>(items: Item[], concurrency: number, work: (item: Item) => Promise<Value>) {
  return new PQueue({ concurrency }).addAll(items.map((item) => () => work(item)));
}

function textOf({ id, group, requirement, method, impact, severity, outcomes }: Probe): ProbeText {
  return { id, group, requirement, method, impact, severity, outcomes };
}
