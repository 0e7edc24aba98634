// `npm run bench` runs everything; `npm run bench -- cpu help` only those.
import { availableParallelism, cpus } from "node:os";
import { demo, lint, report, simulate, template } from "./commands.js";
import { cpu, help, scale, size, suite } from "./targets.js";

const all = { cpu, suite, help, size, scale, demo, report, lint, template, simulate };
const asked = process.argv.slice(2);

console.log(`Node.js ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
for (const [name, run] of Object.entries(all)) if (asked.length === 0 || asked.includes(name)) await run();
