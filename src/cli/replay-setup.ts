import { builtInProbes } from "../../probes/index.ts";
import { withScheme } from "../config/base-url.ts";
import { type Config, configOf } from "../config/config.ts";
import type { Provider } from "../config/provider.ts";
import { splitList } from "../engine/plan.ts";
import { matcher } from "../pattern.ts";
import type { StoredFinding } from "../results/reproduction.ts";
import { isStoredAs, withAccountPlaceholder } from "../secrets/accounts.ts";
import { redacted } from "../secrets/key-like.ts";
import { isPlaceholderName, placeholders } from "../secrets/placeholders.ts";
import { publicUrl } from "../secrets/public-entry.ts";
import { listed, oneLine } from "../text.ts";
import { isLoopback } from "../url.ts";
import { UsageError } from "../usage-error.ts";
import { expand, readVariable, variablesIn } from "../variables.ts";
import { localConfig, readConfig, type SourceOptions } from "./source.ts";

type StoredEntry = Record<string, unknown>;

/** The key that --api-key-env names belongs to one host, and a finding may list many. */
export function checkOneHost(findings: StoredFinding[], { apiKeyEnv, baseUrl }: SourceOptions): void {
  if (!apiKeyEnv || baseUrl) return;
  const hosts = findings.map(({ provider, evidence }) => {
    const { baseUrl, preset, dialect } = evidence?.setup[provider] ?? {};
    const { providers } = configOf({ [provider]: { baseUrl, preset, dialect, models: "any" } }, [], "the stored setup");
    return /^(\w+:\/\/)?[^/?]*/.exec(providers[0]?.baseUrl ?? "")?.[0];
  });
  if (new Set(hosts).size <= 1) return;
  const names = listed([...new Set(findings.map(({ provider }) => provider))]);
  throw new UsageError(
    oneLine(
      `A key goes to one host, but this finding has several, of ${names}. Choose one with --provider or --model.`,
    ),
  );
}

/** The user's own config if it has the target, and otherwise the setup that was stored with the finding. */
export async function configFor(
  { provider: name, model, evidence }: StoredFinding,
  options: SourceOptions,
): Promise<Config> {
  const { apiKeyEnv } = options;
  const baseUrl = options.baseUrl && withScheme(options.baseUrl);
  const file = options.config ?? localConfig();
  const local = file === undefined ? undefined : await readConfig(file);
  const isListed = local?.providers.some(
    (each) => each.name === name && each.models.some((id) => isStoredAs(id, model) || matcher(id)(model)),
  );
  if (local && isListed && !baseUrl && !apiKeyEnv) return local;

  const { [name]: own = {}, ...partners } = evidence?.setup ?? {};
  // The stored key belongs to the stored address.
  const moved = baseUrl ? { baseUrl, apiKeyEnv: undefined } : {};
  const entry = { ...own, ...moved, ...(apiKeyEnv && { apiKeyEnv: apiKeyEnv.flatMap(splitList) }) };
  if (JSON.stringify(entry).includes(redacted)) {
    throw new UsageError(oneLine(`The stored setup of ${name} had a secret in it. Give --config with that provider.`));
  }
  const entries = Object.entries({ [name]: entry, ...partners });
  const resolve = (prepare: (entry: StoredEntry, provider: string) => StoredEntry) =>
    configOf(
      Object.fromEntries(entries.map(([provider, stored]) => [provider, prepare(stored, provider)])),
      local?.probes ?? builtInProbes,
      "the stored setup",
    );

  const unfilled = resolve(withAccountPlaceholders);
  for (const provider of unfilled.providers) checkConsent(provider, provider.name === name ? options : {});
  const needed = JSON.stringify(withAccountPlaceholders({ ...entry, models: [model] }));
  const unset = [...new Set(variablesIn(needed))].filter(
    (each) => isPlaceholderName(each) && !readVariable(process.env, each),
  );
  if (unset.length > 0) {
    throw new UsageError(
      oneLine(`Private values of ${name} were not stored. Set ${listed(unset)}, or give --config with that provider.`),
    );
  }
  return resolve((stored) => filledIn(withAccountPlaceholders(stored)));
}

function withAccountPlaceholders(entry: StoredEntry): StoredEntry {
  return { ...entry, models: [entry.models ?? []].flat().map((model) => withAccountPlaceholder(String(model))) };
}

/** A config reads no variable in `body` or `models`, so their placeholders are filled in here. */
function filledIn(entry: StoredEntry): StoredEntry {
  const fill = (_: string, value: unknown) =>
    typeof value === "string"
      ? value.replace(placeholders, (whole, name: string) => readVariable(process.env, name) ?? whole)
      : value;
  return { ...entry, ...JSON.parse(JSON.stringify({ body: entry.body, models: entry.models }), fill) };
}

/** A finding may come from anyone, so it cannot choose both a variable to read and a host to send it to. */
function checkConsent({ name, entry, baseUrl }: Provider, options: SourceOptions): void {
  const address = expand(baseUrl, (variable, fallback) => readVariable(process.env, variable) ?? fallback ?? "");
  if (URL.canParse(address) && isLoopback(address)) return;

  // The variables of an address that the user typed are the user's own choice.
  const inUrl = options.baseUrl ? [] : variablesIn(entry.baseUrl ?? "");
  const inRest = [
    ...variablesIn(JSON.stringify(entry.headers ?? {})),
    ...variablesIn(JSON.stringify([entry.body, entry.models])).filter(isPlaceholderName),
  ];
  const wholeUrl = /^\$\{(\w+)\}(?=$|\/)/.exec(entry.baseUrl ?? "")?.[1];
  if (wholeUrl && !readVariable(process.env, wholeUrl)) throw new UsageError(oneLine(`Set ${wholeUrl} for ${name}.`));
  const acceptsHost = Boolean(options.apiKeyEnv ?? options.baseUrl);
  const isAllowed = (variable: string) => acceptsHost && (isPlaceholderName(variable) || variable === wholeUrl);
  const refused = [...inUrl, ...inRest].filter((variable) => !isAllowed(variable));
  const keys = options.apiKeyEnv
    ? []
    : [...(entry.apiKeyEnv ?? []), ...(entry.auth === "sigv4" ? ["the AWS keys"] : [])];
  if (refused.length + keys.length === 0) return;

  const needsConfig = refused.some((variable) => !isPlaceholderName(variable) && variable !== wholeUrl);
  const ways = needsConfig ? "" : `${keys.length > 0 ? "--api-key-env" : "--base-url"}, or `;
  const sent = listed([...new Set([...keys, ...refused])]);
  throw new UsageError(
    oneLine(
      `This finding would send ${sent} to ${publicUrl(name, baseUrl)}. To allow that, give ${ways}--config with ${name}.`,
    ),
  );
}
