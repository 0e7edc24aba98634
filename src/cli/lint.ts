import { once } from "node:events";
import { createReadStream } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { explain } from "../diagnose/lint/explain.ts";
import { fix } from "../diagnose/lint/fix.ts";
import { examine, report } from "../diagnose/lint/lint.ts";
import type { Consent } from "../diagnose/lint/rules/finding.ts";
import { readText } from "../diagnose/lint/source/read.ts";
import { explanationLines, repairLines, reportLines } from "../diagnose/lint/wording.ts";
import { UsageError } from "../usage-error.ts";

interface Options extends Consent {
  model?: string;
  error?: string;
  fix?: boolean;
  json?: boolean;
}

const megabytes = { request: 128, error: 16 };

export async function run(file: string | undefined, options: Options): Promise<number> {
  if (!options.fix && (options.dummySignature || options.stripEarlierSignatures || options.mergeInterleaved))
    throw new UsageError("--dummy-signature, --strip-earlier-signatures and --merge-interleaved need --fix.");
  if (options.error === "-" && (file === "-" || (file === undefined && options.fix)))
    throw new UsageError("Standard input can hold the request or the error, not both.");

  const errorText = options.error === undefined ? undefined : await read(options.error, megabytes.error);
  const errorAlone = errorText !== undefined && file === undefined && !options.fix;
  const text = errorAlone && !(await isPiped()) ? undefined : await read(file ?? "-", megabytes.request);
  const found = text === undefined ? undefined : examine(text, options.model);
  const error = errorText === undefined ? undefined : explain(errorText, found?.history);
  const fixed = options.fix && found && text ? fix(text, found, options) : undefined;
  const result = fixed?.report ?? (found && report(found));

  const diagnostics = options.json
    ? harmless(JSON.stringify({ problems: [], warnings: [], ...result, repaired: fixed?.repaired, error }, null, 2))
    : [error ? explanationLines(error) : [], repairLines(fixed?.repaired ?? []), result ? reportLines(result) : []]
        .flat()
        .join("\n")
        .trimEnd();
  if (fixed) {
    // A reader such as `head` may leave early.
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
    process.stdout.write(process.stdout.isTTY ? `${harmless(fixed.text).trimEnd()}\n` : fixed.text);
    console.error(diagnostics);
  } else console.log(diagnostics);
  return result?.problems.length || (error && !fixed) ? 1 : 0;
}

function read(file: string, limit: number): Promise<string> {
  if (file !== "-") return readText(createReadStream(file, { highWaterMark: 2 ** 20 }), file, limit);
  if (process.stdin.isTTY) throw new UsageError("Name a file, or pipe one in: canary lint request.json");
  return readText(process.stdin, "Standard input", limit);
}

/** With --error the request is optional, and a pipe that a parent process left open must not hang the command. */
async function isPiped(): Promise<boolean> {
  const { stdin } = process;
  if (stdin.isTTY || stdin.readableEnded) return false;
  await Promise.race([once(stdin, "readable"), setTimeout(1000, undefined, { ref: false })]);
  if (stdin.readableLength === 0) stdin.destroy();
  return !stdin.destroyed;
}

/** JSON lets through some characters that terminals and CI logs act on. Escaping them keeps the value. */
function harmless(json: string): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]|#(?=#\w*\[)/gu, escaped);
}
