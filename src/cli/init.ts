import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { configSchema } from "../config/schema.ts";
import { schemaFile, starterConfig } from "../scaffold/starter.ts";
import { workflow } from "../scaffold/workflow.ts";
import { variablesOf } from "../secrets/provider-secrets.ts";
import { UsageError } from "../usage-error.ts";
import { localConfig, readConfig } from "./source.ts";

const workflowFile = ".github/workflows/canary.yml";

export async function run(): Promise<number> {
  const configFile = localConfig() ?? "providers.yaml";
  create(configFile, starterConfig);
  const secrets = [...new Set((await readConfig(configFile)).providers.flatMap(variablesOf))];
  // Draft 7 is what the YAML language server knows best.
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });

  create(schemaFile, `${JSON.stringify(schema, null, 2)}\n`);
  create(workflowFile, workflow(configFile, secrets));

  const passed = new Set(readFileSync(workflowFile, "utf8").match(/\w+/g));
  const lacking = secrets.filter((name) => !passed.has(name));
  if (lacking.length > 0) {
    console.log(`\n${configFile} reads variables that the workflow does not pass on. Add to its probe step's env:`);
    for (const name of lacking) console.log(`  ${name}: \${{ secrets.${name} }}`);
  }
  console.log(`
Next:
  1. Edit ${configFile}, and check it with: canary probe --dry-run
  2. Add the repository secrets: ${[...secrets, "CANARY_WEBHOOK_URL (optional)"].join(", ")}
  3. Under Settings > Pages, set the source to GitHub Actions.
  4. Commit these files, with a package.json and lock file that install canary-probe from its git URL or tarball.`);
  return 0;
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
