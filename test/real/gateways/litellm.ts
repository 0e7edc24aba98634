import { join } from "node:path";
import { freePort, launch } from "../../support/launch.ts";
import { installed, run } from "./install.ts";

const models = ["gemini-3.8-flash"];
const version = "1.82.6";
const packages = `python=3.12 pip litellm=${version} fastapi uvicorn uvloop backoff pyyaml orjson apscheduler pyjwt
  python-multipart cryptography pynacl websockets boto3 mcp rich email-validator`.split(/\s+/);

async function install(folder) {
  const prefix = join(folder, "env");
  await run("micromamba", ["create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
  // The proxy imports this one, and conda-forge does not have it.
  await run(join(prefix, "bin/python"), ["-m", "pip", "install", "-q", "fastapi-sso"]);
}

/** Serves /v1/chat/completions, /v1/messages and /v1/responses, with no key. */
export async function startLiteLLM(upstreamOrigin) {
  const folder = await installed(`litellm-${version}`, install);
  const port = await freePort();
  const config = {
    model_list: models.map((model) => ({
      model_name: model,
      litellm_params: { model: `gemini/${model}`, api_base: `${upstreamOrigin}/v1beta`, api_key: "simulated" },
    })),
    router_settings: { num_retries: 0, disable_cooldowns: true },
  };
  const server = await launch({
    command: join(folder, "env/bin/litellm"),
    args: ["--config", "config.yaml", "--host", "127.0.0.1", "--port", String(port), "--telemetry", "False"],
    port,
    files: { "config.yaml": JSON.stringify(config) },
    // Without these it downloads files when it starts.
    env: {
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
      LITELLM_LOCAL_BLOG_POSTS: "True",
      LITELLM_LOCAL_POLICY_TEMPLATES: "true",
    },
  });
  return { ...server, version };
}
