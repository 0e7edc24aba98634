import PQueue from "p-queue";
import type { Config } from "../config/config.ts";
import type { Provider } from "../config/provider.ts";
import { catalogueFor } from "../defects/index.ts";
import { groupBy } from "../group.ts";
import { defectTexts } from "../results/defects.ts";
import type { Measured, Standing } from "../results/standing.ts";
import { type Result, type Run, schemaVersion, type TargetId, timeNow } from "../schema/run.ts";
import { publicModel } from "../secrets/accounts.ts";
import { Network, type NetworkOptions } from "../transport/network.ts";
import type { Upstream } from "../transport/upstream.ts";
import { type PlannedTarget, plan, type Selection } from "./plan.ts";
import { recordRun } from "./record.ts";
import { runTarget } from "./target-run.ts";

export interface RunOptions extends Selection, NetworkOptions {
  /** Shown on every report. */
  note?: string;
  /** What is stored for a case. A verdict that differs from it is confirmed by repeating the case. */
  standing?(measured: Measured): Standing | undefined;
  onResult?(result: Result): void;
  /** Called when a target is done, with all its results. */
  onTarget?(results: Result[]): void;
}

/** Each target holds its replies until it is done, so this bounds memory. */
const providersAtOnce = 32;

/** `upstream` is served at the config's `simulateUpstream`, if it has one. */
export async function execute(config: Config, options: RunOptions, upstream?: Upstream): Promise<Run> {
  const startedAt = timeNow();
  const planned = plan(config, options);
  const network = new Network(config.providers, options, upstream);
  const setting = {
    network,
    providers: new Map(config.providers.flatMap((provider) => (provider.unlisted ? [] : [[provider.name, provider]]))),
    probes: config.probes,
    trials: options.trials ?? 1,
    stream: options.stream ?? false,
    standing: options.standing,
    onResult: options.onResult ?? (() => {}),
    replan: (route: Provider, model: string) => {
      const alone = { ...config, providers: [route] };
      return plan(alone, { ...options, provider: [], model: [model], shard: undefined })[0] as PlannedTarget;
    },
  };

  const byProvider = groupBy(planned, ({ provider }) => provider);
  // A mistake in a variable must stop the run before anything is sent.
  for (const [provider, [first]] of byProvider) network.endpoint(provider, first?.model ?? "");

  const nested = await mapLimited([...byProvider], providersAtOnce, ([provider, targets]) =>
    mapLimited(targets, provider.concurrency, async (target) => {
      const done = await runTarget(target, setting);
      options.onTarget?.(done);
      return done;
    }),
  );
  const results = nested.flat(2);
  // A probe that was not asked for has a result where it found the cause of another's trouble.
  const planning = planned.flatMap(({ cases }) => cases.map(({ probe }) => probe.id));
  const ran = new Set([...planning, ...results.map(({ probe }) => probe)]);
  const unlisted = config.providers.filter((provider) => provider.unlisted).flatMap(targetsOf);
  const draft = {
    schemaVersion,
    note: options.note,
    startedAt,
    simulated: false,
    simulatedPeer: upstream && "upstream",
    interrupted: network.signal.aborted || undefined,
    shard: options.shard,
    usage: network.usage,
    targets: config.providers.flatMap(targetsOf),
    unlisted: unlisted.length > 0 ? unlisted : undefined,
    siteUrl: config.siteUrl,
    sameModel:
      config.sameModel &&
      Object.fromEntries(Object.entries(config.sameModel).map(([name, ids]) => [name, ids.map(publicModel)])),
    fromConfig: true,
    catalogue: config.probes.filter(({ readsRelays }) => !readsRelays || network.upstream).map(({ id }) => id),
    probes: config.probes.filter(({ id }) => ran.has(id)),
    defects: defectTexts(results, config.probes, catalogueFor(config.probes)),
    results,
  } as const;
  return recordRun(draft, network);
}

const targetsOf = ({ name, models, host }: Provider): TargetId[] =>
  models.map((model) => ({ provider: name, model: publicModel(model), host: host?.id }));

function mapLimited<Item, Value>(items: Item[], concurrency: number, work: (item: Item) => Promise<Value>) {
  return new PQueue({ concurrency }).addAll(items.map((item) => () => work(item)));
}
