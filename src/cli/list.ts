import { builtInProbes } from "../../probes/index.ts";
import { presets } from "../config/presets.ts";
import { casesOf } from "../experiment/probe.ts";
import { wrap } from "../report/terminal.ts";
import { faults } from "../simulator/index.ts";
import { localConfig, readConfig } from "./source.ts";

export async function run(only: string | undefined, { json }: { json?: boolean }): Promise<number> {
  const file = only === undefined || only === "probes" ? localConfig() : undefined;
  // This list is how people mend a config, so a broken one must not stop it.
  const config = file === undefined ? undefined : await readConfig(file).catch(() => undefined);
  const lists = {
    probes: (config?.probes ?? builtInProbes).map((probe) => ({
      name: probe.id,
      group: probe.group,
      variants: casesOf(probe).flatMap(({ variant }) => variant ?? []),
      outcomes: Object.keys(probe.outcomes),
      description: `(${probe.group}) ${probe.requirement}`,
    })),
    presets: Object.entries(presets).map(([name, { baseUrls, apiKeyEnv }]) => ({
      name,
      baseUrls,
      apiKeyEnv,
      description: `${apiKeyEnv}; ${Object.keys(baseUrls).join(", ")}`,
    })),
    faults: Object.entries(faults).map(([name, { description }]) => ({ name, description })),
  };
  const chosen = Object.entries(lists).filter(([what]) => only === undefined || what === only);
  if (json) console.log(JSON.stringify(Object.fromEntries(chosen), null, 2));
  else console.log(chosen.map(([what, rows]) => `${titles[what]}\n${rows.map(row).join("\n")}`).join("\n\n"));
  return 0;
}

const titles: Record<string, string> = { probes: "Probes", presets: "Presets", faults: "Simulator faults" };

function row({ name, description }: { name: string; description: string }): string {
  return `${`  ${name} `.padEnd(32)}${wrap(description, " ".repeat(32)).trimStart()}`;
}
