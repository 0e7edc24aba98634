import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { ChatTemplate } from "./file.ts";
import { cannotRender, type Judgement } from "./judgement.ts";

const MEGABYTES = 256;

/**
 * A template is a program from a stranger, so it runs in a process of its own with capped memory. A thread would not
 * do: one huge allocation there ends the whole process.
 */
export function judgeTemplate(template: ChatTemplate): Judgement {
  const worker = fileURLToPath(new URL("template-worker.js", import.meta.url));
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [`--max-old-space-size=${MEGABYTES}`, worker], {
    input: JSON.stringify(template),
    encoding: "utf8",
    env: {},
  });
  if (status === 0) return JSON.parse(stdout);
  if (/out of memory|invalid (array|table) (length|size)|invalid size/i.test(stderr)) {
    return cannotRender(`The template was stopped: it needs more than ${MEGABYTES} MB of memory.`);
  }
  throw error ?? new Error(`The template's process failed:\n${stderr}`);
}
