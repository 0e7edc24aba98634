import { once } from "node:events";
import { createReadStream } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { presetNames } from "../config/presets.ts";
import { explain } from "../diagnose/lint/errors/explain.ts";
import { type ProviderError, readError } from "../diagnose/lint/errors/read.ts";
import { harmless, jsonPieces } from "../diagnose/lint/json-output.ts";
import { type Paste, type PastedRequest, readPaste } from "../diagnose/lint/paste/index.ts";
import { type RequestReport, repair, review, withOptions } from "../diagnose/lint/review.ts";
import type { Consent } from "../diagnose/lint/rules/violation.ts";
import { explanationLines, requestsLines, unreadableLines } from "../diagnose/lint/wording.ts";
import { readText } from "../read-text.ts";
import { didYouMean } from "../suggest.ts";
import { plural } from "../text.ts";
import { UsageError } from "../usage-error.ts";

interface Options extends Consent {
  model?: string;
  vendor?: string;
  error?: string;
  request?: string;
  fix?: boolean;
  json?: boolean;
}

const megabytes = { request: 128, error: 16 };

export async function run(file: string | undefined, options: Options): Promise<number> {
  if (!options.fix && (options.dummySignature || options.stripEarlierSignatures || options.mergeInterleaved))
    throw new UsageError("--dummy-signature, --strip-earlier-signatures and --merge-interleaved need --fix.");
  if (options.error === "-" && (file === "-" || (file === undefined && options.fix)))
    throw new UsageError("Standard input can hold the request or the error, not both.");

  const vendor = presetNames.find((name) => name === options.vendor);
  if (options.vendor !== undefined && !vendor)
    throw new UsageError(`--vendor is not the name of a preset. ${didYouMean(options.vendor, presetNames)}`);

  const error = options.error === undefined ? undefined : await readErrorFile(options.error);
  const errorAlone = error !== undefined && file === undefined && !options.fix && !(await isPiped());
  const paste = errorAlone ? { requests: [], unreadable: [] } : await readRequests(file ?? "-");
  const total = paste.requests.length;
  const [chosen, firstNumber] = choose(paste.requests, options);
  const requests = withOptions(chosen, { model: options.model, vendor, error });

  const reports: RequestReport[] = [];
  for (const [index, request] of requests.entries()) {
    if (options.fix) {
      const [text, report] = repair(request, firstNumber, options);
      process.stdout.write(process.stdout.isTTY ? `${harmless(text).trimEnd()}\n` : text);
      reports.push(report);
    } else reports.push(review(request, firstNumber + index));
  }

  const unreadable = options.request === undefined ? paste.unreadable : [];
  const strayError = (total === 0 ? error : undefined) ?? unreadable.findLast((each) => each.error)?.error;
  const explained = strayError && explain(strayError);
  const output = options.fix ? process.stderr : process.stdout;
  if (options.json) {
    for (const piece of jsonPieces(reports, unreadable, explained)) if (!output.write(piece)) await drained(output);
  } else {
    const lines = [...(explained ? explanationLines(explained) : []), ...requestsLines(reports, total)];
    if (lines[0]) output.write(`${lines.join("\n").trimEnd()}\n`);
  }
  if (!options.fix || !options.json) for (const line of unreadableLines(unreadable)) console.error(line);

  if (reports.some((report) => report.problems[0] || (report.error && !options.fix))) return 1;
  return unreadable[0] ? 2 : explained ? 1 : 0;
}

/** A reader such as `head` may leave early, and then nothing drains. */
const drained = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write("", resolve));

async function readErrorFile(file: string): Promise<ProviderError> {
  const error = readError(await read(file, megabytes.error));
  if (!error) throw new UsageError("The --error file holds nothing that looks like a provider's error.");
  return error;
}

/** Whatever keeps the requests from being read, the error is still explained. */
async function readRequests(file: string): Promise<Paste> {
  try {
    return readPaste(await read(file, megabytes.request));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { requests: [], unreadable: [{ cause: error.message.replace(/\.$/, "") }] };
  }
}

/** The requests to work on, and the number of the first. */
function choose(requests: PastedRequest[], { request, fix }: Options): [PastedRequest[], number] {
  const holds = `The text holds ${plural(requests.length, "request")}`;
  if (request === undefined) {
    if (fix && requests.length > 1) throw new UsageError(`${holds}. Name the one to repair with --request.`);
    return [requests, 1];
  }
  const chosen = requests[Number(request) - 1];
  if (!chosen) throw new UsageError(`${holds}, so --request cannot be ${request}.`);
  return [[chosen], Number(request)];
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
