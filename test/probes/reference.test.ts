import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/cli.ts";

test("docs/probes.md is up to date (npm run docs)", () => {
  const generated = execFileSync(process.execPath, [join(root, "scripts/probe-reference.js")], { encoding: "utf8" });
  expect(readFileSync(join(root, "docs/probes.md"), "utf8")).toBe(generated);
});
