import { choose, splitList } from "../engine/plan.ts";
import { readRun } from "../gate/baseline.ts";
import { compare } from "../gate/compare.ts";
import { type TargetPairs, targetsOf } from "../gate/pair-targets.ts";
import { comparisonJson, comparisonMarkdown, comparisonText } from "../gate/wording.ts";
import { exitCode } from "../results/exit-code.ts";
import { barelyDecided } from "../results/gaps.ts";
import { jsonLines } from "../results/stored.ts";
import type { Run, TargetId } from "../schema/run.ts";
import { UsageError } from "../usage-error.ts";

interface Options {
  provider?: string[];
  model?: string[];
  json?: boolean;
  markdown?: boolean;
}

export async function run(oldPath: string, newPath: string | undefined, options: Options): Promise<number> {
  const [providers = [], models = []] = [options.provider, options.model].map((names) => names?.flatMap(splitList));
  if (providers.length > 2 || models.length > 2)
    throw new UsageError("--provider and --model take one name, or two: the old and the new.");
  const namesBothSides = providers.length === 2 || models.length === 2;
  if (newPath === undefined && !namesBothSides)
    throw new UsageError("Name a second run, or two providers of this one: canary diff FILE --provider OLD,NEW");

  const first = await readRun(oldPath);
  const second = newPath === undefined ? first : await readRun(newPath);
  const old = narrowed(first, providers[0], models[0]);
  const current = narrowed(second, providers.at(-1), models.at(-1));
  const comparison = compare(old, current, namesBothSides ? onlyPair(old, current) : undefined);
  comparison.gaps.push(...barelyDecided(current));
  const code = exitCode(current.results, { changes: [], gaps: [], comparison }, "fail");

  if (options.json) process.stdout.write([...jsonLines(comparisonJson(comparison, code))].join(""));
  else if (options.markdown) process.stdout.write(comparisonMarkdown(comparison, code));
  else console.log(comparisonText(comparison, code));
  return code;
}

function narrowed(whole: Run, provider: string | undefined, model: string | undefined): Run {
  const only = <Item extends TargetId>(items: Item[], field: "provider" | "model", name: string | undefined) =>
    choose(items, name === undefined ? [] : [name], field, (item) => [item[field]]);
  const chosen = <Item extends TargetId>(items: Item[]) => only(only(items, "provider", provider), "model", model);
  return { ...whole, results: chosen(whole.results), targets: chosen(whole.targets) };
}

/** Two targets that were named are compared whatever their models are called. */
function onlyPair(old: Run, current: Run): TargetPairs | undefined {
  const [[before, ...others], [now, ...rivals]] = [targetsOf(old), targetsOf(current)];
  if (!before || !now || others.length + rivals.length > 0) return undefined;
  return { pairs: [{ before, now }], removed: [], added: [] };
}
