import { type Config, withHosts, withUpstreamAt } from "../config/config.ts";
import { withDotEnv } from "../config/dot-env.ts";
import { discover } from "../discovery/index.ts";
import { choose } from "../engine/plan.ts";
import { wrap } from "../report/terminal.ts";
import { hostName } from "../report/wording.ts";
import { trialsOf } from "../results/rate.ts";
import { findingsAt, type StoredFinding } from "../results/reproduction.ts";
import type { Measured } from "../results/standing.ts";
import { isProblem, type Result } from "../schema/run.ts";
import { isStoredAs, publicModel } from "../secrets/accounts.ts";
import { oneLine } from "../text.ts";
import { executeWithUpstream } from "../upstream/index.ts";
import { UsageError } from "../usage-error.ts";
import { withLimits } from "./probe.ts";
import { checkOneHost, configFor } from "./replay-setup.ts";
import { openSource, type Source } from "./source.ts";

interface Options {
  config?: string;
  provider?: string[];
  model?: string[];
  hosts?: string[];
  baseUrl?: string;
  apiKeyEnv?: string[];
  simulateUpstream?: string;
  timeout?: number;
  json?: boolean;
}

/** Exits with 1 if a finding still holds, 3 if one could not be decided, and 0 if all are gone. */
export async function run(path: string, options: Options): Promise<number> {
  const ofProviders = choose(await findingsAt(path), options.provider, "provider", ({ provider }) => [provider]);
  const ofModels = choose(ofProviders, options.model?.map(publicModel), "model", ({ model }) => [model]);
  const findings = choose(ofModels, options.hosts, "host", ({ host }) => (host ? [host, "all"] : []));
  checkOneHost(findings, options);
  // Every refusal comes before the first request.
  const configs = await Promise.all(
    findings.map(async (each) =>
      isDemo(each, options) ? undefined : asFound(each, await configFor(each, options), options),
    ),
  );

  const replays = [];
  for (const [at, finding] of findings.entries()) {
    const result = await replay(finding, configs[at], options);
    const holds = stillHolds(finding, result);
    replays.push({ ...result, was: { status: finding.status, outcome: finding.outcome }, holds });
    if (options.json) continue;
    const answer = holds === null ? "Could not be decided" : holds ? "Still holds" : "No longer holds";
    const what = `${hostName(finding)} ${result.model}, ${result.probe}${result.variant ? `:${result.variant}` : ""}`;
    const now = `was ${finding.status} ${finding.outcome}, now ${result.status} ${result.outcome}`;
    console.log(
      wrap(
        `${answer}${finding.simulated ? " (simulated)" : configs[at]?.simulateUpstream ? " (simulated upstream)" : ""}: ${what} ${now}.`,
        "",
      ),
    );
    console.log(wrap(result.summary, "  "));
  }
  const simulated = findings.some((each) => each.simulated);
  const simulatedPeer = configs.some((config) => config?.simulateUpstream) ? "upstream" : undefined;
  if (options.json) console.log(JSON.stringify({ simulated, simulatedPeer, results: replays }, null, 2));
  if (replays.some(({ holds, status }) => holds || status === "fail")) return 1;
  return replays.some(({ holds }) => holds === null) ? 3 : 0;
}

/** Without its simulated upstream, the gateway might send the replay to a paid vendor. */
function asFound({ simulatedPeer }: StoredFinding, stored: Config, { simulateUpstream }: Options): Config {
  const config = withUpstreamAt(stored, simulateUpstream);
  if (simulatedPeer !== "upstream" || config.simulateUpstream !== undefined) return config;
  throw new UsageError(
    "This finding needs a simulated upstream. Point the gateway at one, and give --simulate-upstream PORT.",
  );
}

function stillHolds(finding: StoredFinding, result: Result): boolean | null {
  if (result.status === "pass") return false;
  if (!isProblem(result)) return null;
  if (result.outcome === finding.outcome || result.defect === finding.defect) return true;
  return result.unconfirmed ? null : false;
}

const isDemo = ({ simulated, provider }: StoredFinding, { baseUrl }: Options) =>
  simulated && !baseUrl && provider.startsWith("sim-");

/** Pins the finding's provider to the host that showed it, or to none, whatever the config sweeps now. */
async function onHostOf({ provider, host }: StoredFinding, config: Config, env: NodeJS.ProcessEnv): Promise<Config> {
  // An id that is gone may still name the same company's other hosts.
  const found = await discover(withHosts(config, [provider], host ? [host] : undefined), { provider: [provider], env });
  const providers = found.providers.filter((each) => each.name !== provider || each.unlisted || each.host?.id === host);
  if (providers.some(({ name }) => name === provider)) return { ...found, providers };
  throw new UsageError(oneLine(`${provider} no longer lists the host ${host}.`));
}

/** With no config, the finding is the demo's. */
async function replay(finding: StoredFinding, given: Config | undefined, options: Options): Promise<Result> {
  const { provider, model, probe, variant, streamed } = finding;
  const source: Source = given ? { config: given } : await openSource({ demo: true });
  try {
    const env = withDotEnv(source.config, process.env);
    const config = await onHostOf(finding, withLimits(source.config, options), env);
    const models = config.providers.flatMap((each) => (each.name === provider ? each.models : []));
    const selection = {
      provider: [provider],
      model: [models.find((each) => isStoredAs(each, model)) ?? model],
      probe: [`${probe}:${variant ?? "basic"}`],
      stream: streamed,
    };
    const standing = (measured: Measured) =>
      measured.probe === probe && measured.variant === variant
        ? { status: finding.status, outcome: finding.outcome, trials: { seen: trialsOf(finding) } }
        : undefined;
    const { results } = await executeWithUpstream(config, { ...selection, standing, env });
    const result = results.find(standing);
    if (!result) throw new UsageError(oneLine(`${probe} does not apply to ${provider} as it is configured now.`));
    if (result.outcome === "no-key") throw new UsageError(result.summary);
    return result;
  } finally {
    await source.close?.();
  }
}
