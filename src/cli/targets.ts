// From what was typed to the targets of a run: patterns and sweeps are listed, and a large one is agreed to.

import { createInterface } from "node:readline/promises";
import { type Config, withHosts } from "../config/config.ts";
import { withDotEnv } from "../config/dot-env.ts";
import { discover } from "../discovery/index.ts";
import { chooseProviders, type PlannedTarget, plan, splitList } from "../engine/plan.ts";
import { isPattern } from "../pattern.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import type { Options } from "./probe.ts";

export interface Targets {
  config: Config;
  planned: PlannedTarget[];
  /** The environment, with what the config's `.env` adds. */
  env: NodeJS.ProcessEnv;
}

const mostUnasked = 10;

const isSweep = ({ hosts, model }: Options) => hosts !== undefined || (model ?? []).some(isPattern);

export async function findTargets(given: Config, options: Options): Promise<Targets> {
  const env = withDotEnv(given, process.env);
  const hosts = options.hosts?.flatMap(splitList);
  if (hosts?.length === 0) throw new UsageError("--hosts was given without a name.");
  const names = chooseProviders(given, options).map(({ name }) => name);
  const onSkip = (sentence: string) => console.error(oneLine(sentence));
  const config = await discover(hosts ? withHosts(given, names, hosts) : given, { ...options, env, onSkip });
  const planned = plan(config, options);

  // In a config, one pattern that has stopped matching must not keep the other targets from being measured.
  const mistaken = planned.filter(({ provider }) => provider.unlisted?.isMistake);
  if (mistaken.length > 0 && !options.shard && (isSweep(options) || mistaken.length === planned.length)) {
    const lines = mistaken.map(({ provider }) => oneLine(`${provider.name}: ${provider.unlisted?.summary}`));
    throw new UsageError([...new Set(lines)].join("\n"));
  }
  return { config, planned, env };
}

/** A pattern or sweep can come to far more targets than was meant. One in a config is meant, and runs unattended. */
export async function confirmCost(targets: Targets, options: Options): Promise<void> {
  const count = targets.planned.filter(({ provider }) => !provider.unlisted).length;
  if (count <= mostUnasked || !isSweep(options) || options.demo) return;
  console.error(await (await import("./dry-run.ts")).costText(targets, options));
  if (options.yes) return;
  if (!process.stdin.isTTY) throw new UsageError(`This comes to ${count} targets. Give --yes to probe them all.`);

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it without an answer.
    terminal.once("close", () => resolve(""));
    terminal.question(`Probe these ${count} targets? [y/N] `).then(resolve, () => resolve(""));
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UsageError("Nothing was probed.");
}
