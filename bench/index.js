// `npm run bench` runs everything; `npm run bench -- cpu help` only those. The tables are those of docs/performance.md.
import { availableParallelism, cpus } from "node:os";
import { client, demo, gateway, library, simulate, sweep } from "./commands.js";
import { cost, quota } from "./cost.js";
import { lint, template } from "./diagnosis.js";
import { help, size } from "./install.js";
import { cpu, latency, scale } from "./probing.js";
import { limits } from "./rate-limits.js";
import { diff, reportMemory, reports } from "./reports.js";
import { printHead } from "./table.js";

const tables = [
  [["Measure", "canary", "Target", "Result"], { cost, quota, latency, cpu, scale, reportMemory, help, size }],
  [["Rate limit", "Time against the least", "Target", "Result"], { limits }],
  [
    ["Command", "Input", "Time", "CPU", "Memory"],
    { demo, gateway, sweep, client, diff, reports, lint, template, library, simulate },
  ],
];

const asked = process.argv.slice(2);
const names = tables.flatMap(([, parts]) => Object.keys(parts));
if (asked.some((name) => !names.includes(name))) throw new Error(`The parts are ${names.join(", ")}.`);

console.log(`Node.js ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const [columns, parts] of tables) {
  const chosen = Object.entries(parts).filter(([name]) => asked.length === 0 || asked.includes(name));
  if (chosen.length > 0) printHead(columns);
  for (const [, run] of chosen) await run();
}
