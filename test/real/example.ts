import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "../support/cli.ts";

export const example = join(root, "reports/example");

/** Keeps the index and the findings, without their links to reproductions or the local paths in stack traces. */
export function keepExample(made, kept = example) {
  rmSync(kept, { recursive: true, force: true });
  for (const name of readdirSync(made, { recursive: true })) {
    if (!/^(index|findings\/.*)\.md$/.test(name)) continue;
    mkdirSync(dirname(join(kept, name)), { recursive: true });
    writeFileSync(
      join(kept, name),
      readFileSync(join(made, name), "utf8")
        .replace(/^To reproduce it: .*\n\n```sh\n[^`]*```\n\n/gm, "")
        .replace(/^To report it: .*\n\n/gm, "")
        .replace(/[\w:/.@\\-]*\/(node_modules|site-packages|canary-test)\//g, "$1/"),
    );
  }
}
