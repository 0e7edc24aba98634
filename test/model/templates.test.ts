import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { canary } from "../support/cli.ts";
import { startModelServer } from "./server/index.ts";
import { publishedTemplates, smolLm } from "./server/install.ts";
import { startOllama } from "./server/ollama.ts";

/** Templates of published models, as Hugging Face's TRL package carries them. */
const PUBLISHED = {
  "keeps-pairing": "mistral_7b_v0_3 mistral_nemo",
  positional: `deepseekv3 gemma4 glm4_7 glm4moe glm5 laguna lfm2_2_5_v2 minicpm5 nemotron_3_nano
    qwen2_5 qwen3 qwen3_5_think qwen3_6 qwen3_coder qwen3_vl`,
  "drops-calls": "gptoss phi3_5 smollm2 smollm3",
  "refuses-parallel": "llama3_1 llama3_2",
  "cannot-render": "gemma",
};

// Rendering needs no capable model, and the smallest starts fastest.
let gguf;
let folder;
beforeAll(async () => {
  gguf = await smolLm("135M");
  folder = await publishedTemplates("trl", "1.21.0", "chat_templates");
});

async function check(source, ...options) {
  const { stdout, stderr } = await canary(["template", source, "--json", ...options]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

async function llamaServer(options) {
  const server = await startModelServer({ gguf, ...options });
  onTestFinished(server.close);
  return server;
}

describe("the file and llama-server agree", () => {
  const cases = Object.entries(PUBLISHED).flatMap(([verdict, names]) => names.split(/\s+/).map((n) => [n, verdict]));

  test.each(cases)("%s: %s", async (name, verdict) => {
    const server = await llamaServer({ template: join(folder, `${name}.jinja`) });
    expect([(await check(server.templateFile)).verdict, (await check(server.url)).verdict]).toEqual([verdict, verdict]);
  });

  test("on the template in a real GGUF file", async () => {
    const { url } = await llamaServer();
    const { verdict, evidence } = await check(gguf);
    expect(verdict).toBe("drops-calls");
    expect(await check(url)).toMatchObject({ verdict, evidence });
  });

  test("that the template which the probes meet is positional", async () => {
    const server = await llamaServer({ template: join(import.meta.dirname, "server/smollm2-tools.jinja") });
    const { verdict, evidence } = await check(server.templateFile);
    expect(verdict).toBe("positional");
    expect(await check(server.url)).toMatchObject({ verdict, evidence });
  });
});

describe("Ollama", () => {
  const goTemplate = (callId, resultId) => `TEMPLATE """{{ .Tools }}{{ range .Messages }}${resultId} {{ .Content }}
    {{ range .ToolCalls }}${callId} {{ .Function.Name }} {{ .Function.Arguments }}{{ end }}{{ end }}"""`;
  const models = [
    ["qwen", "positional", "RENDERER qwen3-coder\nPARSER qwen3-coder"],
    ["gemma", "positional", "RENDERER gemma4\nPARSER gemma4"],
    ["no-ids", "positional", goTemplate("", "")],
    ["ids", "keeps-pairing", goTemplate("{{ .ID }}", "{{ .ToolCallID }}")],
    ["no-tools", "cannot-render", ""],
  ];
  let home;
  let server;
  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), "canary-"));
    server = await startOllama(
      home,
      Object.fromEntries(models.map(([name, , rest]) => [name, `FROM ${gguf}\n${rest}`])),
    );
  });
  afterAll(async () => {
    await server?.close();
    rmSync(home, { recursive: true, force: true });
  });

  test.each(models)("%s: %s", async (model, verdict) => {
    expect(await check(server.url, "--model", model)).toMatchObject({ server: "ollama", verdict });
  });
});
