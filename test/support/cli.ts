import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "canary-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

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
