import { builtInProbes } from "../../probes/index.ts";
import { type Config, configOf } from "../config/config.ts";
import { splitList } from "../engine/plan.ts";
import type { Finding } from "../results/reproduction.ts";
import { oneLine } from "../text.ts";
import { isLoopback } from "../transport/proxy.ts";
import { publicModel, redacted } from "../transport/scrub.ts";
import { UsageError } from "../usage-error.ts";
import { localConfig, readConfig, type SourceOptions } from "./source.ts";

/** The user's own config if it has the target, and otherwise the setup that was stored with the finding. */
export async function configFor({ provider: name, model, evidence }: Finding, options: SourceOptions): Promise<Config> {
  const { baseUrl, apiKeyEnv } = options;
  const file = options.config ?? localConfig();
  const local = file === undefined ? undefined : await readConfig(file);
  const isListed = local?.providers.some((each) => each.name === name && each.models.map(publicModel).includes(model));
  if (local && isListed && !baseUrl && !apiKeyEnv) return local;

  const { [name]: own = {}, ...partners } = evidence?.setup ?? {};
  // The stored key belongs to the stored address.
  const moved = baseUrl ? { baseUrl, apiKeyEnv: undefined } : {};
  const entry = { ...own, ...moved, ...(apiKeyEnv && { apiKeyEnv: apiKeyEnv.flatMap(splitList) }) };
  if (JSON.stringify(entry).includes(redacted)) {
    throw new UsageError(oneLine(`The stored setup of ${name} had a secret in it. Give --config with that provider.`));
  }
  const config = configOf({ [name]: entry, ...partners }, local?.probes ?? builtInProbes, "the stored setup");

  // A finding may come from anyone, so it cannot choose both a variable to read and a host to send it to.
  for (const { name: other, entry, baseUrl: address } of config.providers) {
    const namesKey = (entry.apiKeyEnv || entry.auth === "sigv4") && !(other === name && apiKeyEnv);
    const readsVariable = namesKey || JSON.stringify([entry.baseUrl, entry.headers]).includes("${");
    if (!readsVariable || (!address.includes("${") && isLoopback(address))) continue;
    throw new UsageError(
      oneLine(
        `This finding would send a variable's value to ${address}. To allow that, give --api-key-env, or --config with ${other}.`,
      ),
    );
  }
  return config;
}
