// `npx canary` in a clone runs `prepare` every time, so an up-to-date build must cost nothing.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const inputs = [
  "package.json",
  "tsconfig.json",
  "tsdown.config.js",
  "docs/method.md",
  ...tree("src"),
  ...tree("probes"),
];

if (Math.max(...inputs.map(changedAt)) > changedAt("dist/cli.js")) {
  const { build } = await import("tsdown");
  await build({ logLevel: "warn" });
}
