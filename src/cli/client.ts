import { existsSync } from "node:fs";
import { basename } from "node:path";
import { scenarioVariables } from "../client/environment.ts";
import { byCommand, byHand, type Performer } from "../client/perform.ts";
import { testClient } from "../client/run.ts";
import type { Vendor } from "../client/vendors.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { readBaseline } from "./baseline.ts";
import { type ConcludeOptions, conclude } from "./conclude.ts";
import { prepareOutput } from "./publish.ts";

interface Options extends ConcludeOptions {
  as: Vendor;
  name?: string;
  serve?: boolean;
  port?: number;
  timeout: number;
  out: string;
  baseline?: string;
  note?: string;
}

export async function run(command: string[], options: Options): Promise<number> {
  const { as: vendor, serve, out, port, note } = options;
  if (serve && command.length > 0) throw new UsageError("--serve runs no command. Give one or the other.");
  if (!serve && !command[0])
    throw new UsageError("Give the client's command after --, as in: canary client -- node agent.js. Or use --serve.");
  const baseline = await readBaseline(options.baseline, out);
  const history = await prepareOutput(out, false);

  const interruption = new AbortController();
  // The command has a process group of its own, so the terminal's signals reach it only through canary.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());
  const { env } = process;
  const perform = serve ? served(options.json) : byCommand(command, env, options.timeout * 1000);
  const name = oneLine(options.name ?? "") || nameOf(command);
  const result = await testClient({ name, vendor, perform, env, port, note, signal: interruption.signal });
  return conclude(result, { out, history, baseline }, options);
}

/** The script that an interpreter is given, or else the program. */
function nameOf([program = "client", ...args]: string[]): string {
  return oneLine(
    basename(args.find((word) => /\.([cm]?[jt]s|py|rb|go|sh|jar)$/.test(word) && existsSync(word)) ?? program),
  );
}

function served(json: boolean | undefined): Performer {
  const say = json ? console.error : console.log;
  return byHand(({ id, model }, url) => {
    const variables = Object.entries(scenarioVariables(url, model)).map(([name, value]) => `  ${name}=${value}`);
    const lines = [
      `Scenario ${id}. Start a new conversation with this address, model and prompt, and any key:`,
      ...variables,
      `The tool is GET ${url}/lookup?key=KEY, or the MCP server: canary client mcp ${url}`,
      "Waiting. Ctrl-C ends the run with the verdicts reached by then.",
    ];
    say(`${lines.join("\n")}\n`);
  });
}
