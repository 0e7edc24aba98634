import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { changeText } from "../report/wording.ts";
import { exitCode, type FailOn } from "../results/exit-code.ts";
import type { Run } from "../results/run.ts";
import { mergeShards } from "../results/shards.ts";
import { readStored } from "../results/stored.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { publish, rebuild } from "./publish.ts";

export async function run(folders: string[], { out, failOn }: { out: string; failOn: FailOn }): Promise<number> {
  if (folders.length === 0 && !existsSync(out))
    throw new UsageError(`${out} does not exist. Run canary probe first, or name the folder with --out.`);
  const { results, changes, site, missing } =
    folders.length > 0 ? await merge(folders, out) : { ...(await rebuild(out)), missing: [] };

  for (const change of changes) console.log(oneLine(changeText(change)));
  for (const shard of missing)
    console.error(`canary: warning: shard ${shard} is missing; its providers keep their last verdicts.`);
  console.log(`Site: ${pathToFileURL(resolve(site))}`);
  return exitCode(results, changes, failOn) || (missing.length > 0 && failOn !== "never" ? 3 : 0);
}

async function merge(folders: string[], out: string) {
  const shards: Run[] = [];
  for (const folder of folders) {
    const shard = await readStored(folder, "latest.json");
    if (!shard) throw new UsageError(`${folder} holds no latest.json. Name the --out folder of each shard.`);
    shards.push(shard);
  }
  const { run, parts, missing } = mergeShards(shards);
  return { ...(await publish(run, out, process.env, parts)), results: run.results, missing };
}
