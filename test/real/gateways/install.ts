import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { cache } from "../../support/cli.ts";

export const run = (command, args) => promisify(execFile)(command, args, { maxBuffer: 2 ** 26 });

/** The cache folder `name`, filled by `install` on first use. The marker comes last, so a broken install starts over. */
export async function installed(name, install) {
  const folder = join(cache, name);
  const marker = join(folder, ".installed");
  if (!existsSync(marker)) {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    await install(folder);
    await writeFile(marker, "");
  }
  return folder;
}

/** The folder of one npm package, installed apart from our own dependencies. */
export async function npmPackage(name, version) {
  const folder = await installed(`${name.replace("@", "").replace("/", "-")}-${version}`, (prefix) =>
    run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", `${name}@${version}`]),
  );
  return join(folder, "node_modules", name);
}
