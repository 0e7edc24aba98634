import type { Config } from "../config/config.ts";
import type { Provider } from "../config/provider.ts";
import { signsByName } from "../conversation/models.ts";
import { defaultMaxTokens } from "../dialects/dialect.ts";
import { dialects } from "../dialects/index.ts";
import type { PlannedTarget } from "../engine/plan.ts";
import { execute } from "../engine/run.ts";
import { caseName } from "../experiment/probe.ts";
import { number } from "../json.ts";
import { valueAt } from "../json-path.ts";
import { wrap } from "../report/terminal.ts";
import { hostName } from "../report/wording.ts";
import type { Usage } from "../schema/run.ts";
import { publicModel } from "../secrets/accounts.ts";
import { familyOf, startSimulator } from "../simulator/index.ts";
import { oneLine, plural } from "../text.ts";
import { accessTo } from "../transport/access.ts";
import { startUpstream } from "../upstream/start.ts";
import type { Options } from "./probe.ts";
import type { Targets } from "./targets.ts";

interface Rehearsal {
  expected: Usage;
  largestInput: number;
}

const nothing: Usage = { requests: 0, inputTokens: 0, outputTokens: 0 };

/** Sends nothing to any provider. What a healthy one would cost is measured on the simulator. */
async function costOf({ config, planned, env }: Targets, options: Options) {
  const simulator = await startSimulator({ allowedTools: "all" });
  const rehearsals = new Map<string, Promise<Rehearsal>>();
  const estimate = async (target: PlannedTarget) => {
    const { provider, model, budget } = target;
    const described = {
      provider: provider.name,
      model: publicModel(model),
      host: provider.host?.id,
      dialect: provider.dialect,
    };
    const access = accessTo(provider, env);
    const shape = shapeOf(target);
    const rehearsal = rehearsals.get(shape) ?? rehearse(config, target, simulator.url, options);
    rehearsals.set(shape, rehearsal);
    const { expected, largestInput } = await rehearsal;
    const worstCase = { requests: budget, inputTokens: budget * largestInput, outputTokens: budget * capOf(provider) };
    const missing = "missing" in access ? access.missing : undefined;
    return { ...described, missing, unlisted: missing ? undefined : provider.unlisted?.summary, expected, worstCase };
  };
  const targets = await Promise.all(planned.map(estimate)).finally(simulator.close);

  const ready = targets.filter(({ missing, unlisted }) => !missing && !unlisted);
  const [expected, worstCase] = (["expected", "worstCase"] as const).map((kind) =>
    capped(ready.map((target) => target[kind]).reduce(sum, nothing), options.maxRequests),
  ) as [Usage, Usage];
  const probes = [...new Set(planned.flatMap(({ cases }) => cases.map(caseName)))];
  return { probes, targets, expected, worstCase };
}

type Cost = Awaited<ReturnType<typeof costOf>>;

function costLines({ probes, targets, expected, worstCase }: Cost): string[] {
  const lines = targets.map((target) => {
    const { model, dialect, missing, unlisted } = target;
    const cost = `about ${inWords(target.expected)}`;
    return `${hostName(target)} ${model} (${dialect}): ${missing ? `skipped until ${missing} is set, then ${cost}` : (unlisted ?? cost)}`;
  });
  return [
    ...lines.map(oneLine),
    `Probes: ${[...new Set(probes.map((name) => name.split(":")[0]))].join(", ")}`,
    `Expected: ${inWords(expected)}. That is for healthy endpoints, and leaves out the model's own reasoning.`,
    `Worst case: ${inWords(worstCase)}. That is if every experiment runs to its limit and every reply to the token cap. Retries and repeated cases come on top; --max-requests caps them all.`,
  ];
}

const wrapped = (lines: string[]) => lines.map((line) => wrap(line, "")).join("\n");

export async function costText(targets: Targets, options: Options): Promise<string> {
  return wrapped(costLines(await costOf(targets, options)));
}

export async function dryRun(targets: Targets, options: Options): Promise<number> {
  const cost = await costOf(targets, options);
  if (options.json) {
    console.log(JSON.stringify({ dryRun: true, ...cost }, null, 2));
    return 0;
  }
  console.log(wrapped([...costLines(cost), "Nothing was sent to any model."]));
  return 0;
}

/** Targets of one shape cost the same, so a long config needs few rehearsals. */
function shapeOf({ provider, model }: PlannedTarget): string {
  const partners = [provider.models.length > 1, provider.apiKeyEnv.length > 1, provider.failoverTo.length > 0];
  return JSON.stringify([
    provider.dialect,
    familyOf({ dialect: provider.dialect, model }),
    signsByName(model),
    partners,
    provider.concurrency > 1,
  ]);
}

async function rehearse(config: Config, target: PlannedTarget, url: string, options: Options): Promise<Rehearsal> {
  const { provider, model } = target;
  // With a simulated upstream a run takes other trials. Its rehearsal asks that upstream itself, on a free port.
  const upstream = config.simulateUpstream === undefined ? undefined : await startUpstream("0");
  const standIn = (real: Provider): Provider => ({
    ...real,
    baseUrl: upstream?.url ?? url,
    auth: "bearer",
    apiKeyEnv: real.apiKeyEnv.map(() => "KEY"),
    headers: {},
    body: {},
    host: undefined,
    unlisted: undefined,
    requestsPerMinute: undefined,
    timeoutMs: 60_000,
  });
  const providers = config.providers.filter(
    (each) =>
      each === provider || (each.name !== provider.name && !each.unlisted && provider.failoverTo.includes(each.name)),
  );
  const { probe, stream, trials } = options;
  let largestInput = 0;
  const { usage } = await execute(
    { ...config, providers: providers.map(standIn) },
    {
      probe,
      stream,
      trials,
      provider: [provider.name],
      model: [model],
      env: { KEY: "rehearsal" },
      onExchange: ({ inputTokens = 0 }) => {
        largestInput = Math.max(largestInput, inputTokens);
      },
    },
    upstream,
  ).finally(upstream?.close);
  return { expected: usage, largestInput };
}

function capOf({ body, dialect }: Provider): number {
  return dialects[dialect].capFields.map((path) => number(valueAt(body, path))).find(Boolean) ?? defaultMaxTokens;
}

const sum = (one: Usage, other: Usage): Usage => ({
  requests: one.requests + other.requests,
  inputTokens: one.inputTokens + other.inputTokens,
  outputTokens: one.outputTokens + other.outputTokens,
});

function capped(usage: Usage, maxRequests = Infinity): Usage {
  if (usage.requests <= maxRequests) return usage;
  const scaled = (tokens: number) => Math.ceil((tokens * maxRequests) / usage.requests);
  return { requests: maxRequests, inputTokens: scaled(usage.inputTokens), outputTokens: scaled(usage.outputTokens) };
}

const inWords = ({ requests, inputTokens, outputTokens }: Usage): string =>
  `${plural(requests, "request")}, ${inputTokens} input and ${outputTokens} output tokens`;
