import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { changeText } from "../report/wording.ts";
import { exitCode, type FailOn } from "../results/exit-code.ts";
import { refuseFutureDate } from "../results/gaps.ts";
import { mergeShards } from "../results/shards.ts";
import { readStored } from "../results/stored.ts";
import type { Run } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { prepareOutput, publish, rebuild } from "./publish.ts";
import { warn } from "./warn.ts";

export async function run(folders: string[], { out, failOn }: { out: string; failOn: FailOn }): Promise<number> {
  if (folders.length === 0 && !existsSync(out))
    throw new UsageError(`${out} does not exist. Run canary probe first, or name the folder with --out.`);
  const { results, site, ...news } = folders.length > 0 ? await merge(folders, out) : await rebuild(out);

  for (const change of news.changes) console.log(oneLine(changeText(change)));
  for (const gap of news.gaps) warn(gap);
  console.log(`Site: ${pathToFileURL(resolve(site))}`);
  return exitCode(results, news, failOn);
}

async function merge(folders: string[], out: string) {
  const shards: Run[] = [];
  for (const folder of folders) {
    const shard = await readStored(folder, "latest.json");
    if (!shard) throw new UsageError(`${folder} holds no latest.json. Name the --out folder of each shard.`);
    refuseFutureDate(join(folder, "latest.json"), [shard.startedAt], "run that shard again, with a right clock");
    shards.push(shard);
  }
  const { run, parts, gaps } = mergeShards(shards);
  await prepareOutput(out, run.simulated);
  const published = await publish(run, out, process.env, parts);
  return { ...published, results: run.results, gaps: [...gaps, ...published.gaps] };
}
