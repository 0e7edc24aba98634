// The real clients, at pinned versions, apart from our own dependencies.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { installed, run } from "../real/gateways/install.ts";

const libraries = `ai@7.1.21 @ai-sdk/openai@4.0.145 @ai-sdk/google@4.0.137 @ai-sdk/anthropic@4.0.129
  @ai-sdk/deepseek@3.0.94 @ai-sdk/openai-compatible@3.0.103 @openrouter/ai-sdk-provider@3.1.0 langchain@1.6.7
  @langchain/core@1.5.1 @langchain/google-genai@2.3.7 @langchain/deepseek@1.1.13 @langchain/anthropic@1.6.6
  openai@7.83.0 zod@4.6.7`;
const agents = "opencode-ai@1.19.5 @openai/codex@0.177.4";
const pydanticAi =
  "pydantic-ai-slim[openai,anthropic,google]==2.85.0 openai==3.77.0 anthropic==2.25.0 google-genai==3.12.0";
const llamaIndex = `llama-index-core==0.14.26 llama-index-llms-openai==0.9.1 llama-index-llms-anthropic==0.12.3
  llama-index-llms-google-genai==0.12.0 openai==3.77.0 anthropic==0.125.0 google-genai==2.34.0`;

/** A folder for each list, so that a changed pin installs afresh. */
const pinned = (list, install) =>
  installed(`clients-${createHash("sha256").update(list).digest("hex").slice(0, 8)}`, (folder) =>
    install(folder, list.split(/\s+/)),
  );

const npm = (folder, packages) =>
  run("npm", [
    "install",
    "--prefix",
    folder,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--legacy-peer-deps",
    ...packages,
  ]);

async function pip(folder, packages) {
  await run("python3", ["-m", "venv", folder]);
  await run(join(folder, "bin/python"), ["-m", "pip", "install", "-q", ...packages]);
}

const conda = (folder) =>
  run("micromamba", [
    "create",
    "-qy",
    "-p",
    join(folder, "env"),
    "--override-channels",
    "-c",
    "conda-forge",
    "nodejs=24",
  ]);

export async function installClients() {
  const agentModules = join(await pinned(agents, npm), "node_modules");
  return {
    modules: join(await pinned(libraries, npm), "node_modules"),
    // opencode's install script would link this binary.
    path: [
      join(await installed("nodejs-24", conda), "env/bin"),
      join(agentModules, `opencode-linux-${process.arch}/bin`),
      join(agentModules, ".bin"),
    ],
    pydanticAi: join(await pinned(pydanticAi, pip), "bin/python"),
    llamaIndex: join(await pinned(llamaIndex, pip), "bin/python"),
  };
}
