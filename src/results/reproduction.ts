import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { isOfClient, plainSchemas } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { defectInFormat1 } from "./migrate.ts";

const identity = { provider: true, model: true, host: true, probe: true, variant: true, streamed: true } as const;
/** What a replay needs. Format 1 has it all but `defect` and `allTrials`, which are optional. */
const stored = plainSchemas.result
  .pick({ ...identity, status: true, outcome: true, defect: true, counts: true, allTrials: true })
  .extend({
    evidence: z
      .object({ setup: z.record(z.string(), z.record(z.string(), z.unknown())), earlierReply: z.string().optional() })
      .optional(),
  });
const reproFile = z.object({
  simulated: z.boolean(),
  simulatedPeer: z.string().optional(),
  result: stored.optional(),
  results: z.array(stored).optional(),
});
export type StoredFinding = z.output<typeof stored> & { simulated: boolean; simulatedPeer?: string };

export async function findingsAt(path: string): Promise<StoredFinding[]> {
  const findings = (await Promise.all(filesAt(path).map(readFindings))).flat();
  if (findings.length === 0) throw new UsageError(oneLine(`${path} holds no finding to replay.`));
  if (findings.some(isOfClient))
    throw new UsageError(oneLine(`${path} is about a client. Run canary client with its command again.`));
  return findings;
}

/** People name a reproduction's folder, any file in it, a folder of them, or a finding in either format. */
function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new UsageError(oneLine(`${path} does not exist.`));
  if (found.isDirectory()) {
    const names = readdirSync(path, { recursive: true, encoding: "utf8" });
    return names.filter((name) => basename(name) === "repro.json").map((name) => join(path, name));
  }
  const beside = join(dirname(path), "repro.json");
  return [existsSync(beside) ? beside : path.replace(/\.md$/, ".json")];
}

async function readFindings(file: string): Promise<StoredFinding[]> {
  const refuse = (cause: string) =>
    new UsageError(oneLine(`${file} is not a reproduction or finding of canary's: ${cause}`));
  const parsed = await readFile(file)
    .then((bytes) => reproFile.safeParse(JSON.parse(new TextDecoder().decode(bytes))))
    .catch((error: Error) => Promise.reject(refuse(error.message.replace(/, .*is not valid JSON/s, ""))));
  const { data, error } = parsed;
  if (!data) throw refuse(`${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
  const results = data.results ?? (data.result ? [data.result] : []);
  return results
    .filter(({ evidence }) => evidence)
    .map((result) => ({
      defect: defectInFormat1(result),
      ...result,
      simulated: data.simulated,
      simulatedPeer: data.simulatedPeer,
    }));
}
