import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Where downloads are kept between runs. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "canary-test");

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "canary-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A scratch folder whose providers.yaml has these providers. */
export function project(providers) {
  const cwd = scratch();
  writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers }));
  return cwd;
}

/** The path of every file under a folder. */
export const files = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

/** Starts the built CLI with a bare environment, so that it can pick up no real key or address. */
export function startCanary(args, { cwd = tmpdir(), env = {} } = {}) {
  return spawn(process.execPath, [join(root, "bin/canary.js"), ...args], { cwd, env });
}

export async function finished(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, code };
}

export function canary(args, options = {}) {
  const child = startCanary(args, options);
  child.stdin.on("error", () => {}).end(options.input);
  return finished(child);
}
