import type * as z from "zod";
import { checkProbes } from "../experiment/check-probes.ts";
import type { Probe } from "../experiment/probe.ts";
import { isObject } from "../json.ts";
import { maskKeys } from "../secrets/key-like.ts";
import { didYouMean } from "../suggest.ts";
import { clip, oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { checkExpectations } from "./expect.ts";
import { Mistake, type Path } from "./mistake.ts";
import { type Provider, resolveProvider } from "./provider.ts";
import { configSchema, providerSchema } from "./schema.ts";

export interface Config extends Pick<Parsed, "siteUrl" | "sameModel" | "simulateUpstream"> {
  providers: Provider[];
  probes: Probe[];
  /** Where a file of variables may lie. */
  dotEnv?: string;
}

/** Says where a path lies in the user's input, such as "providers.yaml:12". */
export type Locate = (path: Path) => string;
type Parsed = z.output<typeof configSchema>;

export function parseConfig(input: unknown, locate: Locate): Parsed {
  const parsed = configSchema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  // A misspelt key is the cause of whatever then seems to be missing.
  const issues = parsed.error.issues.toSorted(
    (a, b) => +(b.code === "unrecognized_keys") - +(a.code === "unrecognized_keys"),
  );
  throw report(issues.flatMap(explain), locate);
}

/** Fills in presets and checks every name that one part of the config uses for another. */
export function resolveConfig(parsed: Parsed, probes: Probe[], locate: Locate): Config {
  const names = Object.keys(parsed.providers);
  const mistakes: Mistake[] = [];
  const providers = Object.entries(parsed.providers).flatMap(([name, entry]) => {
    try {
      const provider = resolveProvider(name, entry);
      const unknown = provider.failoverTo.find((partner) => !Object.hasOwn(parsed.providers, partner));
      if (unknown) throw new Mistake(["failoverTo"], `names no provider "${unknown}". ${didYouMean(unknown, names)}`);
      checkExpectations(provider, probes);
      return [provider];
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      mistakes.push(new Mistake(["providers", name, ...error.path], error.message));
      return [];
    }
  });
  if (mistakes.length > 0) throw report(mistakes, locate);
  return {
    providers,
    probes,
    siteUrl: parsed.siteUrl,
    sameModel: parsed.sameModel,
    simulateUpstream: parsed.simulateUpstream,
  };
}

/** A config that comes from no file. `source` names it in messages. */
export function configOf(providers: unknown, probes: Probe[], source: string): Config {
  checkProbes(probes);
  return resolveConfig(
    parseConfig({ providers }, () => source),
    probes,
    () => source,
  );
}

/** A flag or a library option takes the place of the file's `simulateUpstream`. */
export function withUpstreamAt(config: Config, address: string | number | undefined): Config {
  return address === undefined ? config : { ...config, simulateUpstream: String(address) };
}

/** Sets or removes `hosts` for the providers that `names` has. */
export function withHosts(config: Config, names: string[], hosts: string[] | undefined): Config {
  const providers = config.providers.map((provider) =>
    names.includes(provider.name) ? { ...provider, entry: { ...provider.entry, hosts } } : provider,
  );
  return { ...config, providers };
}

function report(mistakes: Mistake[], locate: Locate): UsageError {
  const lines = mistakes.slice(0, 10).map(({ path, message }) => {
    const place = path.slice(path.length > 1 && path[0] === "providers" ? 1 : 0).join(".") || "the config";
    return oneLine(`${locate(path)}: ${clip(maskKeys(place), 100)} ${maskKeys(message)}`);
  });
  return new UsageError(lines.join("\n"));
}

function explain(issue: z.core.$ZodIssue): Mistake[] {
  const path = issue.path.map((key) => (typeof key === "number" ? key : String(key)));
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(path, key));
  if (issue.input === undefined) return [new Mistake(path, "is missing.")];
  if (issue.input === null) return [new Mistake(path, `is empty${path.length === 2 ? ": it needs models" : ""}.`)];
  if (issue.code === "invalid_value") {
    const typed = clip(maskKeys(String(issue.input)), 40);
    return [new Mistake(path, `cannot be "${typed}". ${didYouMean(typed, issue.values.map(String))}`)];
  }
  if (issue.code === "invalid_type" && (issue.expected === "object" || issue.expected === "record")) {
    return [new Mistake(path, `must be lines of "name: value"${Array.isArray(issue.input) ? ", not a list" : ""}.`)];
  }
  const needsQuotes = [issue.input].flat().some(isObject);
  return [new Mistake(path, `${issue.message}.${needsQuotes ? ' Put a value that holds ": " in quotes.' : ""}`)];
}

function unknownKey(path: Path, key: string): Mistake {
  const valid = Object.keys(path.length === 0 ? configSchema.shape : providerSchema.shape);
  const bare = key.toLowerCase().replace(/[\s_-]/g, "");
  const meant = /^(api|env)*key(env|var|variable|name)*$/.test(bare)
    ? "apiKeyEnv"
    : valid.find((each) => each.toLowerCase() === bare);
  return new Mistake(
    [...path, key],
    `is not a setting. ${meant ? `Did you mean "${meant}"?` : didYouMean(key, valid)}`,
  );
}
