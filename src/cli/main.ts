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

// simulate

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

// lint

// template

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`canary: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
