import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readTemplate } from "../../src/diagnose/template/file.ts";
import { UsageError } from "../../src/usage-error.ts";
import { canary, scratch } from "../support/cli.ts";
import { gguf, positional, template, withIds } from "./samples.ts";

function saved(name, contents) {
  const path = join(scratch(), name);
  writeFileSync(path, contents);
  return path;
}

async function check(path, ...options) {
  const { stdout, code } = await canary(["template", path, "--json", ...options]);
  return { ...JSON.parse(stdout), code };
}

const config = (chat_template) => JSON.stringify({ eos_token: { content: "</s>" }, chat_template }, null, 2);
const onWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const named = [
  { name: "default", template: positional },
  { name: "tool_use", template: withIds },
];

test("a positional template exits 1, shows the prompt, and says that a server may sort", async () => {
  const { stdout, code } = await canary(["template", saved("chat.jinja", positional)]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/chat\.jinja: positional\n.*│ <result>W4M9XD<\/result>.*may still sort results first/s);
});

test("a byte-order mark and CRLF change nothing", async () => {
  const { evidence } = await check(saved("chat.jinja", withIds));
  expect(await check(saved("chat.jinja", onWindows(withIds)))).toMatchObject({ code: 0, evidence });
});

test.each([
  ["tokenizer_config.json", onWindows(config(withIds))],
  ["no-extension", config(withIds)],
  ["list.json", config(named)],
  ["map.json", config({ default: positional, tool_use: withIds })],
  ["python.json", config(withIds).replace("{", '{"model_max_length": Infinity,')],
])("reads the template and tokens in %s", async (name, contents) => {
  expect(await readTemplate(saved(name, contents))).toMatchObject({ text: withIds, tokens: { eos_token: "</s>" } });
});

test("--name chooses among named templates", async () => {
  const path = saved("tokenizer_config.json", config(named));
  expect(await check(path)).toMatchObject({ template: "tool_use", verdict: "keeps-pairing", code: 0 });
  expect(await check(path, "--name", "default")).toMatchObject({ template: "default", verdict: "positional", code: 1 });
  await expect(readTemplate(path, "rag")).rejects.toThrow("It has: default, tool_use.");
});

test("a GGUF file is known by its content, and only its header is read", async () => {
  const tokens = Array.from({ length: 100_000 }, (_, i) => `token ${i}`);
  const templates = { "tokenizer.chat_template": positional, "tokenizer.chat_template.tool_use": withIds };
  const path = saved("sha256-0a1b", gguf({ tokens, nested: [[1, 2], [3]], count: 7, ...templates }));
  truncateSync(path, 2 ** 33);
  expect(await readTemplate(path)).toMatchObject({ name: "tool_use", text: withIds });
});

test("a damaged GGUF header is read or refused in our own words", async () => {
  const whole = gguf({ tokens: ["a", "b"], sizes: [1, 2], "tokenizer.chat_template": "{{ messages }}" });
  const path = saved("model.gguf", "");
  const place = fc.nat(whole.length - 1);
  const property = fc.asyncProperty(place, fc.nat(255), fc.boolean(), async (at, byte, cut) => {
    writeFileSync(path, cut ? whole.subarray(0, at) : whole.with(at, byte));
    const outcome = await readTemplate(path).then(
      () => (cut ? "read a cut file" : "GGUF"),
      (error) => error.message,
    );
    expect(outcome).toMatch(/GGUF|no chat template/);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each(
  [
    ["chat.jinja", " \n", /is empty/],
    ["chat.jinja", Buffer.from(`\uFEFF${positional}`, "utf16le"), /UTF-8/],
    ["chat.jinja", "x".repeat(2 ** 20 + 1), /larger than 1 MB/],
    ["model.safetensors", Buffer.alloc(17 * 2 ** 20), /larger than 16 MB/],
    ["model.gguf", "version 1\noid sha256:0a1b\n", /LFS pointer/],
    ["model.gguf", gguf({ "general.name": "base" }), /no chat template/],
    ["tokenizer_config.json", "{}", /chat_template\.jinja/],
    ["tokenizer_config.json", "null", /no chat template/],
    ["tokenizer_config.json", '{"chat_template": ', /not valid JSON/],
  ].map(([name, contents, reason]) => ({ name, contents, reason })),
)("refuses $name: $reason", async (file) => {
  const error = await readTemplate(saved(file.name, file.contents)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(file.reason);
});

test("a missing file exits 2", async () => {
  expect(await canary(["template", "absent.jinja"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no such file/),
  });
});

test.each([
  ["never ends", "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", /5 seconds/],
  [
    "eats memory",
    "{% set n = namespace(a=[1]) %}{% for i in range(99) %}{% set n.a = n.a + n.a %}{% endfor %}",
    /stop/,
  ],
])("a template that %s is stopped and gets no verdict", async (_, before, reason) => {
  const finding = await check(saved("chat.jinja", template({ before })));
  expect(finding).toMatchObject({ verdict: "cannot-render", code: 2 });
  expect(finding.summary).toMatch(reason);
});

test.each([
  ["a prompt", template({ result: "{{ m.content }}\x1b[2J\u202E\n::error::x\r##[error]" })],
  ["a refusal", '{{ raise_exception("\x1b[2J\u202E\n::error::x\r##[error]") }}'],
])("%s stays text on the terminal", async (_, text) => {
  const { stdout } = await canary(["template", saved("chat.jinja", text)]);
  expect(stdout).toContain("[2J");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202E]|##\[/u);
  expect(stdout).not.toMatch(/^\s*::/m);
});
