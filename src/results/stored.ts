// Reads and serialises latest.json and history.json.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import type { History } from "./history.ts";
import type { Run } from "./run.ts";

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

  let value: { schemaVersion?: unknown } | null;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw refusal(`is damaged or unreadable: ${(error as Error).message}`);
  }
  if (typeof value?.schemaVersion === "number" && value.schemaVersion > 1)
    throw refusal(`has format ${value.schemaVersion}, from a newer canary`, "Upgrade canary, or use another --out.");
  const { formats } = await import("./formats.ts");
  const issue = formats[name].safeParse(value).error?.issues[0];
  if (issue) throw refusal(`is damaged at ${issue.path.join(".") || "the top level"}: ${issue.message}`);
  // Not zod's copy, which would lose the fields that a later version added.
  return value as Stored[Name];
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
