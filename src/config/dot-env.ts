import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { variablesOf } from "../secrets/provider-secrets.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { readVariable } from "../variables.ts";
import type { Config } from "./config.ts";

const maxBytes = 1_000_000;

/** `env`, and from the config's `.env` the variables that its providers name and `env` lacks. */
export function withDotEnv({ providers, dotEnv }: Config, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // A proxy would apply to every provider, and not only to the one that names it.
  const lacking = providers.flatMap(variablesOf).filter((name) => !readVariable(env, name) && !/_proxy$/i.test(name));
  if (dotEnv === undefined || lacking.length === 0) return env;
  const stored = readDotEnv(dotEnv);
  const supplied = lacking.filter((name) => Object.hasOwn(stored, name)).map((name) => [name, stored[name]]);
  return { ...env, ...Object.fromEntries(supplied) };
}

function readDotEnv(file: string): NodeJS.ProcessEnv {
  const refuse = (cause: string) => new UsageError(oneLine(`${file} ${cause}`));
  let text: string;
  try {
    const found = statSync(file, { throwIfNoEntry: false });
    // Python's virtual environments are often a folder of this name.
    if (!found?.isFile()) return {};
    if (found.size > maxBytes) throw refuse("is over 1 MB, the limit for a .env.");
    text = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw error instanceof UsageError ? error : refuse(`cannot be read: ${(error as NodeJS.ErrnoException).code}.`);
  }
  if (text.includes("\0")) throw refuse("is not UTF-8 text. Save it as UTF-8.");
  // Node 20 takes a line with no "=", even one of spaces, as the start of the next line's name.
  const entries = Object.entries(parseEnv(text.replace(/\r\n?/g, "\n")));
  return Object.fromEntries(entries.map(([name, value]) => [name.split("\n").at(-1)?.trim(), value]));
}
