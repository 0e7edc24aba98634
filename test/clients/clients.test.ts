// Real client libraries and coding agents, each in a network namespace that has nothing but loopback.

import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { passed, problems } from "../client/support.ts";
import { keepExample } from "../real/example.ts";
import { finished, root, scratch } from "../support/cli.ts";
import { cases } from "./cases.ts";
import { installClients } from "./install.ts";

const bin = join(root, "bin/canary.js");
const out = mkdtempSync(join(tmpdir(), "canary-clients-"));
const note =
  "Each name gives the client's version and adapter; test/clients/install.ts pins the rest. A client may take another path with its vendor's own host name.";
let installation;

beforeAll(async () => {
  installation = await installClients();
});

afterAll(() => {
  if (process.env.CANARY_KEEP_EXAMPLE) keepExample(out, join(root, "reports/clients"));
  rmSync(out, { recursive: true });
});

function isolated(args, files = {}) {
  const [home, cwd] = [scratch(), join(scratch(), "work")];
  mkdirSync(cwd);
  cpSync(join(import.meta.dirname, "harnesses"), cwd, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  symlinkSync(installation.modules, join(cwd, "node_modules"));
  const PATH = [...installation.path, "/usr/bin", "/bin", "/usr/sbin", "/sbin"].join(":");
  const loopbackOnly = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const env = { HOME: home, PATH, BIN_OF_CANARY: bin };
  return finished(spawn("unshare", [...loopbackOnly, process.execPath, bin, ...args], { cwd, env }));
}

test.each(cases)("%s, with %s", async (name, vendor, [program, ...args], expected) => {
  const options = ["--as", vendor, "--name", name, "--note", note, "--out", out, "--timeout", "120", "--json"];
  const { stdout, stderr } = await isolated(["client", ...options, "--", installation[program] ?? program, ...args]);
  const run = JSON.parse(stdout || expect.fail(stderr));
  const summaries = run.results.flatMap(({ status, summary }) => (status === "pass" ? [] : summary));
  expect(passed(run)).not.toBe("");
  expect(problems(run), [...new Set(summaries)].join("\n")).toEqual(expected);
});

test.each([
  ["ts", "harness.mts", "node"],
  ["python", "harness.py", "pydanticAi"],
])("the manual's %s harness is clean", async (language, file, program) => {
  const [, code] = new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(
    readFileSync(join(root, "docs/clients.md"), "utf8"),
  );
  const options = ["--as", "google", "--timeout", "120", "--json"];
  const { stdout } = await isolated(["client", ...options, "--", installation[program] ?? program, file], {
    [file]: code,
  });
  expect(passed(JSON.parse(stdout))).toContain("order signature calls text");
});
