// Reads and serialises latest.json and history.json.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ZodType } from "zod";
import { plainSchemas, type Result, type Run, schemaVersion } from "../schema/run.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { replaceFile } from "./folder.ts";
import { type History, historySchema } from "./history.ts";
import { migrateHistory, migrateRun } from "./migrate.ts";
import { readJsonLines } from "./read-lines.ts";

interface Stored {
  "latest.json": Run;
  "history.json": History;
}

/** Undefined if the file does not exist. One that cannot be trusted is refused. Its results may lack the `unwanted` fields. */
export async function readStored<Name extends keyof Stored>(
  folder: string,
  name: Name,
  unwanted?: (keyof Result)[],
): Promise<Stored[Name] | undefined> {
  const path = join(folder, name);
  if (!existsSync(path)) return undefined;
  const refusal = (reason: string, advice = "Restore it from a backup, or move it away to start afresh.") =>
    new UsageError(`${path} ${oneLine(reason)}. It was left untouched. ${advice}`);

  const unreadable = (error: Error) => {
    throw refusal(`is damaged or unreadable: ${error.message}`);
  };
  const value = await readJsonLines(path, unwanted).catch(unreadable);
  if (value) return checkStored(value, name, refusal);
  return parseStored(new TextDecoder().decode(await readFile(path).catch(unreadable)), name, path, refusal);
}

/** Makes the error for a file that cannot be trusted, with advice of its own where none is given. */
type Refuse = (reason: string, advice?: string) => Error;

export function parseStored<Name extends keyof Stored>(
  text: string,
  name: Name,
  path: string,
  refusal: Refuse,
): Stored[Name] {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (/^<{7} /m.test(text)) throw refusal("holds an unresolved git conflict", conflictAdvice(path));
    throw refusal(`is damaged or unreadable: ${(error as Error).message}`);
  }
  return checkStored(value, name, refusal);
}

function checkStored<Name extends keyof Stored>(parsed: unknown, name: Name, refusal: Refuse): Stored[Name] {
  let value = parsed as { schemaVersion?: unknown; cases?: unknown } | null;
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

/** The long list is checked item by item, since zod makes a copy of all that it checks. */
function flawIn(name: keyof Stored, value: unknown): string | undefined {
  const [list, schema] = name === "history.json" ? ["cases", historySchema()] : ["results", plainSchemas.run];
  const flaw = (part: unknown, of: ZodType, ...path: PropertyKey[]) => {
    const issue = of.safeParse(part).error?.issues[0];
    return issue && `${[...path, ...issue.path].join(".") || "the top level"}: ${issue.message}`;
  };
  const items = (value as Record<string, unknown> | null)?.[list];
  if (!Array.isArray(items)) return flaw(value, schema);
  const { element } = "cases" in schema.shape ? schema.shape.cases : schema.shape.results;
  const damaged = items.findIndex((item) => flaw(item, element));
  if (damaged >= 0) return flaw(items[damaged], element, list, damaged);
  return flaw({ ...(value as object), [list]: [] }, schema);
}

/** JSON with one line for each item of a top-level list: diffs stay readable, and no huge string is built. */
export function* jsonLines(document: object): Generator<string> {
  let separator = "{";
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue;
    yield `${separator}\n  ${JSON.stringify(key)}: `;
    separator = ",";
    if (typeof value === "object" && value?.[Symbol.iterator]) yield* listLines(value);
    else yield JSON.stringify(value);
  }
  yield "\n}\n";
}

function* listLines(items: Iterable<unknown>): Generator<string> {
  let count = 0;
  for (const item of items) yield `${count++ ? "," : "["}\n    ${JSON.stringify(item)}`;
  yield count ? "\n  ]" : "[]";
}
