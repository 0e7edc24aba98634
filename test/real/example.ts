import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "../support/cli.ts";

export const example = join(root, "reports/example");

/** Keeps the index and the findings, without their links to reproductions or the local paths in stack traces. */
export function keepExample(made) {
  rmSync(example, { recursive: true, force: true });
  for (const name of readdirSync(made, { recursive: true })) {
    if (!/^(index|findings\/.*)\.md$/.test(name)) continue;
    mkdirSync(dirname(join(example, name)), { recursive: true });
    writeFileSync(
      join(example, name),
      readFileSync(join(made, name), "utf8")
        .replace(/^To reproduce it: .*\n\n```sh\n[^`]*```\n\n/gm, "")
        .replace(/^To report it: .*\n\n/gm, "")
        .replace(/[\w:/.@\\-]*\/(node_modules|site-packages|canary-test)\//g, "$1/"),
    );
  }
}
