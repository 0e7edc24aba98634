// Reads and serialises latest.json and history.json.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Run, runSchemas, schemaVersion } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { replaceFile } from "./folder.ts";
import { type History, historySchema } from "./history.ts";
import { migrateHistory, migrateRun } from "./migrate.ts";

interface Stored {
  "latest.json": Run;
  "history.json": History;
}

/** Undefined if the file does not exist. One that cannot be trusted is refused. */
export async function readStored<Name extends keyof Stored>(
  folder: string,
  name: Name,
): Promise<Stored[Name] | undefined> {
  const path = join(folder, name);
  if (!existsSync(path)) return undefined;
  const refusal = (reason: string, advice = "Restore it from a backup, or move it away to start afresh.") =>
    new UsageError(`${path} ${oneLine(reason)}. It was left untouched. ${advice}`);

  const bytes = await readFile(path).catch((error: Error) => {
    throw refusal(`is damaged or unreadable: ${error.message}`);
  });
  return parseStored(new TextDecoder().decode(bytes), name, path, refusal);
}

/** `refusal` makes the error for a text that cannot be trusted, with advice of its own where none is given. */
export function parseStored<Name extends keyof Stored>(
  text: string,
  name: Name,
  path: string,
  refusal: (reason: string, advice?: string) => Error,
): Stored[Name] {
  let value: { schemaVersion?: unknown; cases?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (/^<{7} /m.test(text)) throw refusal("holds an unresolved git conflict", conflictAdvice(path));
    throw refusal(`is damaged or unreadable: ${(error as Error).message}`);
  }
  if (name === "latest.json" && value?.cases) throw refusal("holds a history, and not one run");
  if (typeof value?.schemaVersion === "number" && value.schemaVersion > schemaVersion)
    throw refusal(`has format ${value.schemaVersion}, from a newer canary`, "Upgrade canary to read it.");
  const isOld = value?.schemaVersion === 1;
  if (isOld) value = { ...value, schemaVersion, defects: [] } as typeof value;
  const flaw = flawIn(name, value);
  if (flaw) throw refusal(`is damaged at ${flaw}`);
  // Not zod's copy, which would lose the fields that a later version added.
  const stored = value as Stored[Name];
  if (!isOld) return stored;
  return (name === "history.json" ? migrateHistory(stored as History) : migrateRun(stored as Run)) as Stored[Name];
}

const conflictAdvice = (path: string) =>
  `Keep one side whole, with git checkout --ours or --theirs on ${path}, and run canary again.`;

/** Writes nothing that `readStored` would refuse. */
export function writeStored<Name extends keyof Stored>(folder: string, name: Name, value: Stored[Name]): void {
  const flaw = flawIn(name, value);
  if (flaw) throw new Error(`${name} was not written, since it would be damaged at ${flaw}`);
  replaceFile(join(folder, name), jsonLines(value), name === "history.json");
}

function flawIn(name: keyof Stored, value: unknown): string | undefined {
  const schema = name === "history.json" ? historySchema() : runSchemas().run;
  const issue = schema.safeParse(value).error?.issues[0];
  return issue && `${issue.path.join(".") || "the top level"}: ${issue.message}`;
}

/** JSON with one line for each item of a top-level list: diffs stay readable, and no huge string is built. */
export function* jsonLines(document: object): Generator<string> {
  let separator = "{";
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue;
    yield `${separator}\n  ${JSON.stringify(key)}: `;
    separator = ",";
    if (Array.isArray(value) && value.length > 0) {
      for (const [index, item] of value.entries()) yield `${index ? "," : "["}\n    ${JSON.stringify(item)}`;
      yield "\n  ]";
    } else yield JSON.stringify(value);
  }
  yield "\n}\n";
}
