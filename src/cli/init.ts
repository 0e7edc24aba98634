import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { builtInProbes } from "../../probes/index.ts";
import { type Config, configOf } from "../config/config.ts";
import { configSchema } from "../config/schema.ts";
import { splitList } from "../engine/plan.ts";
import { baselineFile, defaultGateway, gateWorkflow, gatewayConfig } from "../scaffold/gateway.ts";
import { schemaFile, starterConfig } from "../scaffold/starter.ts";
import { workflow } from "../scaffold/workflow.ts";
import { variablesOf } from "../secrets/provider-secrets.ts";
import { UsageError } from "../usage-error.ts";
import { localConfig, readConfig } from "./source.ts";

interface Options {
  gateway?: boolean;
  baseUrl?: string;
  model?: string[];
  start?: string;
}

export async function run(options: Options): Promise<number> {
  if (!options.gateway && (options.baseUrl ?? options.model ?? options.start) !== undefined)
    throw new UsageError("--base-url, --model and --start go with --gateway.");
  const steps = options.gateway ? await initGate(options) : await initSchedule();
  const last =
    "Commit these files, with a package.json and lock file that install canary-probe from its git URL or tarball.";
  console.log(`\nNext:\n${[...steps, last].map((step, at) => `  ${at + 1}. ${step}`).join("\n")}`);
  return 0;
}

/** Returns what is left for the user to do. */
async function initSchedule(): Promise<string[]> {
  const configFile = localConfig() ?? "providers.yaml";
  const secrets = secretsOf(await createConfig(configFile, starterConfig));
  createWorkflow("canary.yml", workflow(configFile, secrets), configFile, secrets);
  return [
    `Edit ${configFile}, and check it with: canary probe --dry-run`,
    `Add the repository secrets: ${[...secrets, "CANARY_WEBHOOK_URL (optional)"].join(", ")}`,
    "Under Settings > Pages, set the source to GitHub Actions.",
  ];
}

async function initGate({ baseUrl = defaultGateway.baseUrl, model, start = "" }: Options): Promise<string[]> {
  const gateway = { baseUrl, models: model?.flatMap(splitList) ?? defaultGateway.models };
  // A mistake must not get into a file that is never overwritten.
  configOf({ gateway }, builtInProbes, "the command line");
  const local = localConfig();
  // A config of real providers is for other runs, and a pull request must not spend their keys.
  const isTaken = local !== undefined && (await readConfig(local)).simulateUpstream === undefined;
  const configFile = isTaken ? "canary-gateway.yaml" : (local ?? "providers.yaml");
  const config = await createConfig(configFile, gatewayConfig(gateway));
  const secrets = secretsOf(config);
  const configured = config.providers.map((provider) => provider.baseUrl).find((url) => URL.canParse(url));
  const address = new URL(configured ?? defaultGateway.baseUrl).origin;
  createWorkflow("canary-gate.yml", gateWorkflow({ configFile, address, start, secrets }), configFile, secrets);
  return [
    `Start the gateway, with its upstream where simulateUpstream in ${configFile} says.`,
    `Record what it does today: canary probe${isTaken ? ` --config ${configFile}` : ""} --fail-on never --json > ${baselineFile}`,
    ...(start ? [] : ["In the workflow, set START to the command that starts the gateway."]),
  ];
}

const secretsOf = ({ providers }: Config): string[] => [...new Set(providers.flatMap(variablesOf))];

async function createConfig(file: string, text: string): Promise<Config> {
  create(file, text);
  const config = await readConfig(file);
  // Draft 7 is what the YAML language server knows best.
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  create(schemaFile, `${JSON.stringify(schema, null, 2)}\n`);
  return config;
}

function createWorkflow(name: string, text: string, configFile: string, secrets: string[]): void {
  const file = `.github/workflows/${name}`;
  create(file, text);
  const passed = new Set(readFileSync(file, "utf8").match(/\w+/g));
  const lacking = secrets.filter((secret) => !passed.has(secret));
  if (lacking.length === 0) return;
  console.log(`\n${configFile} reads variables that the workflow does not pass on. Add to its probe step's env:`);
  for (const secret of lacking) console.log(`  ${secret}: \${{ secrets.${secret} }}`);
}

function create(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
    console.log(`Wrote ${path}`);
  } catch (error) {
    if (!existsSync(path)) throw new UsageError(`Cannot write ${path} (${(error as Error).message}).`);
    console.log(`Kept  ${path}, which already exists`);
  }
}
