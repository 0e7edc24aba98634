import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { canary } from "../support/cli.ts";
import { publishedTemplates, tinyModel } from "./server/install.ts";
import { startLlamaServer } from "./server/llama.ts";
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
  gguf = await tinyModel();
  folder = await publishedTemplates("trl", "1.21.0", "chat_templates");
});

async function check(source, ...options) {
  const { stdout, stderr } = await canary(["template", source, "--json", ...options]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

async function llamaServer(template) {
  const server = await startLlamaServer(gguf, template);
  onTestFinished(server.close);
  return server;
}

describe("the file and llama-server agree", () => {
  const cases = Object.entries(PUBLISHED).flatMap(([verdict, names]) => names.split(/\s+/).map((n) => [n, verdict]));

  test.each(cases)("%s: %s", async (name, verdict) => {
    const template = join(folder, `${name}.jinja`);
    const server = await llamaServer(template);
    expect([(await check(template)).verdict, (await check(server.url)).verdict]).toEqual([verdict, verdict]);
  });

  test("on the template in a real GGUF file", async () => {
    const { url } = await llamaServer();
    const { verdict, evidence } = await check(gguf);
    expect(verdict).toBe("drops-calls");
    expect(await check(url)).toMatchObject({ verdict, evidence });
  });

  test("on the evidence that a plain Hermes-style template is positional", async () => {
    const template = join(import.meta.dirname, "server/hermes.jinja");
    const server = await llamaServer(template);
    const { verdict, evidence } = await check(template);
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
  let server;
  beforeAll(async () => {
    server = await startOllama(Object.fromEntries(models.map(([name, , rest]) => [name, `FROM ${gguf}\n${rest}`])));
    return server.close;
  });

  test.each(models)("%s: %s", async (model, verdict) => {
    expect(await check(server.url, "--model", model)).toMatchObject({ server: "ollama", verdict });
  });
});
