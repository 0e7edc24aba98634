import { join } from "node:path";
import { freePort, launch } from "../../support/launch.ts";
import { npmPackage } from "./install.ts";

const version = "2.0.0";

/** Serves /v1/messages. Ask for a model as `<provider>,<model>`. */
export async function startClaudeCodeRouter(upstreamOrigin) {
  const folder = await npmPackage("@musistudio/claude-code-router", version);
  const port = await freePort();
  const provider = (name, path, model, transformer) => ({
    name,
    api_base_url: upstreamOrigin + path,
    api_key: "simulated",
    models: [model],
    transformer: transformer && { use: [transformer] },
  });
  const config = {
    HOST: "127.0.0.1",
    PORT: port,
    LOG: false,
    NON_INTERACTIVE_MODE: true,
    Router: { default: "chat,gpt-4.1" },
    Providers: [
      provider("chat", "/v1/chat/completions", "gpt-4.1"),
      provider("deepseek", "/v1/chat/completions", "deepseek-v4-pro", "deepseek"),
      provider("responses", "/v1/responses", "gpt-5.5", "openai-responses"),
      provider("gemini", "/v1beta/models/", "gemini-3.8-flash", "gemini"),
    ],
  };
  const server = await launch({
    command: process.execPath,
    args: [join(folder, "dist/cli.js"), "start"],
    port,
    files: { ".claude-code-router/config.json": JSON.stringify(config) },
  });
  return { ...server, version };
}
