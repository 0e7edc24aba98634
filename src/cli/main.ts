import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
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
  .exitOverride();

// probe, replay, list

program
  .command("simulate")
  .description("Serve a strict local provider in every dialect, with optional faults")
  .option("--port <n>", "port on 127.0.0.1; 0 picks a free one", "8787")
  .option("--fault <names...>", "faults to switch on, each NAME or NAME:RATE (see `canary list`)")
  .option("--seed <n>", "seed for rates and noisy models", "1")
  .option("--latency <ms>", "wait before each reply", "0")
  .action(lazily(() => import("./simulate.ts")));

program
  .command("report")
  .description("Rebuild the reports and the site from stored results, merging shards if given")
  .argument("[shard-dir...]", "the --out folder of each shard")
  .option("--out <dir>", "the folder that holds history and reports", "reports")
  .addOption(
    new Option("--fail-on <what>", "what makes the exit code 1").choices(["fail", "change", "never"]).default("never"),
  )
  .action(lazily(() => import("./report.ts")));

program
  .command("init")
  .description("Write a starter providers.yaml and a GitHub workflow; overwrites nothing")
  .action(lazily(() => import("./init.ts")));

program
  .command("lint")
  .description("Find what is wrong with a captured request, or explain a provider's error, offline")
  .argument("[file]", "the request body, as JSON (default: standard input)")
  .option("--model <id>", "the model that it was sent to (default: the one that the body names)")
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

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`canary: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
