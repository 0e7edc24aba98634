import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { canary, folder, measure, medians, root } from "./measure.js";
import { printRatio, printTarget } from "./table.js";

export async function help() {
  const [own, bare] = await medians(
    21,
    () => measure([canary, "--help"]),
    () => measure(["-e", "0"]),
  );
  printRatio("Time for `--help`, against `node -e 0`", own.wall, bare.wall, 2.3);
}

export function size() {
  const cwd = folder({ "package.json": "{}" });
  const npm = (...args) => execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" }).trim();
  npm("install", "--prefer-offline", npm("pack", root).split("\n").at(-1));
  const paths = readdirSync(join(cwd, "node_modules"), { recursive: true });
  const bytes = paths.reduce((sum, path) => sum + statSync(join(cwd, "node_modules", path)).blocks * 512, 0);
  printTarget("Installed size, on disk", { value: bytes / 1e6, atMost: 10, unit: " MB" });
}
