// Starts a coding agent with canary's MCP server. Both take their address from a config, which differs by scenario.

import { spawnSync } from "node:child_process";
import { adapter, model, prompt, url } from "./lookup.mjs";

const [provider] = process.argv.slice(3);
const mcp = [process.execPath, process.env.BIN_OF_CANARY, "client", "mcp", url];

function opencode() {
  // NAME-chat is a provider of that name on the generic chat adapter.
  const id = provider.replace(/-chat$/, "");
  const generic = id === provider ? {} : { npm: "@ai-sdk/openai-compatible" };
  const options = { baseURL: `${url}/${provider === "google" ? "v1beta" : "v1"}`, apiKey: "made-up" };
  const config = {
    autoupdate: false,
    share: "disabled",
    provider: { [id]: { ...generic, options, models: { [model]: generic.npm ? { provider: generic } : {} } } },
    mcp: { canary: { type: "local", command: mcp, timeout: 60_000 } },
  };
  const env = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  };
  return { args: ["run", "--model", `${id}/${model}`, prompt], env };
}

function codex() {
  const config = {
    model_provider: '"canary"',
    "model_providers.canary": `{ name = "canary", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }`,
    "mcp_servers.canary": `{ command = "${mcp[0]}", args = ${JSON.stringify(mcp.slice(1))}, required = true }`,
    // Codex would otherwise hide the tool behind its tool search, which canary does not call.
    "mcp_servers.canary.omit_tools_from": '["deferred"]',
    "analytics.enabled": "false",
  };
  const settings = Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return { args: ["exec", "--skip-git-repo-check", "--model", model, ...settings, prompt] };
}

const { args, env } = { opencode, codex }[adapter]();
process.exit(spawnSync(adapter, args, { stdio: "inherit", env: { ...process.env, ...env } }).status ?? 1);
