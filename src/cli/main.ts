import { Argument, Command, CommanderError, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { vendors } from "../client/vendors.ts";
import { listenAddressForm, parseListenAddress } from "../config/listen-address.ts";
import { maskKeys } from "../secrets/key-like.ts";
import { UsageError } from "../usage-error.ts";

/** Each command lives in a module of its own and is loaded only when it runs. It returns the exit code. */
function lazily<Args extends unknown[]>(load: () => Promise<{ run(...args: Args): Promise<number> }>) {
  return async (...args: Args): Promise<void> => {
    process.exitCode = await (await load()).run(...args);
  };
}

const program = new Command("canary")
  .description("Tells whether an LLM endpoint handles multi-turn tool calls correctly.")
  .version(manifest.version)
  // A mistyped option is quoted back, and may be --api-key=KEY.
  .configureOutput({ outputError: (text, write) => write(maskKeys(text)) })
  .exitOverride();

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function positive(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds above 0, up to 86400.");
}

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a port, from 0 to 65535.");
}

function shard(text: string): { index: number; count: number } {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= total) return { index, count: total };
  throw new InvalidArgumentError("It must be I/N, with I from 1 to N, such as 1/4.");
}

function listenAddress(text: string): string {
  if (parseListenAddress(text)) return text;
  throw new InvalidArgumentError(`It ${listenAddressForm}.`);
}

const simulateUpstream = () =>
  new Option(
    "--simulate-upstream <[host:]port>",
    "serve the gateway's upstream there, and see both of its sides",
  ).argParser(listenAddress);

const failOn = (byDefault: string) =>
  new Option("--fail-on <what>", "what makes the exit code 1").choices(["fail", "change", "never"]).default(byDefault);

const baseline = () =>
  new Option("--baseline <file>", "an earlier latest.json: fail only for a new fail or a lost pass");

program
  .command("probe")
  .description("Probe endpoints, and write reports and a site")
  .argument("[url]", "one endpoint to probe, with no file")
  .option("--config <file>", "the providers to probe (default: providers.yaml)")
  .addOption(
    new Option("--demo", "probe simulated providers: no key, no network").conflicts(["config", "baseUrl", "hosts"]),
  )
  .addOption(new Option("--base-url <url>", "the same as the url argument").conflicts("config"))
  .option("--dialect <name>", "with a URL or preset: its protocol (default: openai-chat)")
  .option("--api-key-env <name>", "with a URL or preset: the variable that holds its key", collect)
  .option("--provider <name>", "only these providers or presets; repeatable or comma-separated", collect)
  .option("--model <id>", "only these models; a pattern such as 'gemma*' is matched to the endpoint's list", collect)
  .option("--hosts <names>", "behind a router: probe each of these hosts, or all", collect)
  .option("-y, --yes", "probe without asking, where a pattern or --hosts comes to over ten targets")
  .option("--probe <id>", "only these probes, groups or probe:variant", collect)
  .addOption(simulateUpstream().conflicts("demo"))
  .option("--stream", "stream every request")
  .option("--trials <n>", "at least this many trials in each experiment", count)
  .option("--timeout <seconds>", "how long to wait for a reply (default: 120)", positive)
  .option("--concurrency <n>", "requests at once to each provider (default: 8)", count)
  .option("--max-requests <n>", "a hard cap on requests, retries included", count)
  .option("--shard <i/n>", "only the Ith of N shares of the providers", shard)
  .option("--dry-run", "say what would be sent, and ask no model")
  .option("--out <dir>", "where to write (default: reports, or reports/demo)")
  .option("--note <text>", "a line to show on every report")
  .option("--verbose", "also print the matrix of verdicts, and every finding in detail")
  .option("--json", "print latest.json alone")
  .addOption(baseline())
  .addOption(failOn("fail"))
  .action(lazily(() => import("./probe.ts")));

program
  .command("client")
  .description("Play a vendor to an agent or client library, and check what it sends back")
  .usage("[options] -- COMMAND...")
  .argument("[command...]", "the client, run once for each scenario and with no shell")
  .addOption(new Option("--as <vendor>", "the vendor to play").choices(vendors).default("openai"))
  .option("--name <name>", "the client's name in the reports (default: its script or program)")
  .option("--serve", "run nothing: print the address and prompt for a client that is set up by hand")
  .option("--port <n>", "the port to listen on (default: a free one)", port)
  .option("--timeout <seconds>", "how long the command may go without a request or an exit", positive, 30)
  .option("--out <dir>", "where to write", "reports/client")
  .option("--note <text>", "a line to show on every report")
  .option("--verbose", "also print the matrix of verdicts")
  .option("--json", "print latest.json alone")
  .addOption(baseline())
  .addOption(failOn("fail"))
  .action(lazily(() => import("./client.ts")))
  .command("mcp")
  .description("Serve the lookup tool to an agent, over standard input and output")
  .argument("[url]", "the scenario's address (default: CANARY_URL)")
  .action(lazily(() => import("./client-mcp.ts")));

program
  .command("diff")
  .description("Compare two runs or two providers: what is new, fixed, or no longer decided")
  .argument("<old>", "a latest.json, or the folder that holds one")
  .argument("[new]", "another; leave it out to compare two targets of the first")
  .option("--provider <name>", "only this provider, or OLD,NEW to compare two", collect)
  .option("--model <id>", "only this model, or OLD,NEW to compare two", collect)
  .addOption(new Option("--json", "print the comparison as JSON").conflicts("markdown"))
  .option("--markdown", "print it as Markdown, for a pull request")
  .action(lazily(() => import("./diff.ts")));

program
  .command("replay")
  .description("Run a finding's reproduction again, and say whether it still holds")
  .argument("<path>", "a folder under reports/repro, or a finding's file")
  .option("--config <file>", "take the provider from this file (default: providers.yaml, if it has it)")
  .option("--provider <name>", "only the cases of these providers", collect)
  .option("--model <id>", "only the cases of these models", collect)
  .option("--hosts <names>", "only the cases of these hosts behind a router", collect)
  .option("--base-url <url>", "run it against another address")
  .option("--api-key-env <name>", "the variable that holds the key, which goes to one host", collect)
  .addOption(simulateUpstream())
  .option("--timeout <seconds>", "how long to wait for a reply", positive)
  .option("--json", "print the results as JSON")
  .action(lazily(() => import("./replay.ts")));

program
  .command("list")
  .description("List probes, presets and simulator faults")
  .addArgument(new Argument("[what]", "only one of the lists").choices(["probes", "presets", "faults"]))
  .option("--json", "print the lists as JSON")
  .action(lazily(() => import("./list.ts")));

program
  .command("simulate")
  .description("Serve a strict local provider in every dialect, with optional faults")
  .option("--host <address>", "address to listen on; 0.0.0.0 for a gateway in a container", "127.0.0.1")
  .option("--port <n>", "port; 0 picks a free one", "8787")
  .option("--profile <vendor>", "the vendor to play; by default the dialect and model name decide")
  .option("--log <file>", "append each exchange as a line of JSON, without headers or query")
  .option("--fault <names...>", "faults to switch on, each NAME or NAME:RATE (see `canary list`)")
  .option("--allow-tool <names...>", "tools that the model may call besides canary's own")
  .option("--seed <n>", "seed for rates and noisy models", "1")
  .option("--latency <ms>", "wait before each reply", "0")
  .action(lazily(() => import("./simulate.ts")));

program
  .command("report")
  .description("Rebuild the reports and the site from stored results, merging shards if given")
  .argument("[shard-dir...]", "the --out folder of each shard")
  .option("--out <dir>", "the folder that holds history and reports", "reports")
  .addOption(failOn("never"))
  .action(lazily(() => import("./report.ts")));

program
  .command("init")
  .description("Write a starter providers.yaml and a GitHub workflow; overwrites nothing")
  .option("--gateway", "a gate for a gateway's pull requests, in place of a daily run")
  .option("--base-url <url>", "with --gateway: its address (default: http://127.0.0.1:4000/v1)")
  .option("--model <id>", "with --gateway: the models that it routes", collect)
  .option("--start <command>", "with --gateway: the shell command that starts it in CI")
  .action(lazily(() => import("./init.ts")));

program
  .command("lint")
  .description("Find what is wrong with a captured request, or explain a provider's error, offline")
  .argument("[file]", "a request body, curl command, HTTP dump, HAR file or log (default: standard input)")
  .option("--model <id>", "the model that it was sent to (default: the one that the body names)")
  .option("--vendor <preset>", "whose rules apply (default: told by the address, else the model's maker)")
  .option("--request <number>", "of several requests in the text, take only this one")
  .option("--error <file>", "explain this error: a response body or log text")
  .option("--fix", "print the repaired request, and the diagnostics on standard error")
  .option("--dummy-signature", "with --fix: put Google's placeholder where a signature is lost (loses reasoning)")
  .option("--strip-earlier-signatures", "with --fix: remove the signatures of finished turns (loses reasoning)")
  .option("--merge-interleaved", "with --fix: take unsigned steps for parallel calls of the signed step before them")
  .option("--json", "print the diagnostics as JSON")
  .action(lazily(() => import("./lint.ts")));

program
  .command("template")
  .description("Tell whether a chat template keeps each tool result paired with its call")
  .argument("<source>", "a .jinja file, tokenizer_config.json, GGUF file, or the URL of llama.cpp or Ollama")
  .option("--name <name>", "which of a file's named templates (default: tool_use, else default)")
  .option("--model <id>", "which model, on a server that has several")
  .option("--api-key-env <name>", "the variable that holds the server's key")
  .option("--timeout <seconds>", "how long to wait for each of the server's answers", "120")
  .option("--json", "print the finding as JSON")
  .action(lazily(() => import("./template.ts")));

// A reader such as `head` may stop listening, which is no reason to stop working.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`canary: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
