import { join } from "node:path";
import { freePort, launch } from "../../support/launch.ts";
import { installed, run } from "./install.ts";

const condaPackages = `litellm=1.82.6 fastapi uvicorn uvloop backoff pyyaml orjson apscheduler pyjwt
  python-multipart cryptography pynacl websockets boto3 mcp rich email-validator`.split(/\s+/);

const packagesOf = {
  // The proxy imports fastapi-sso, and conda-forge does not have it.
  "1.82.6": { conda: condaPackages, pip: "fastapi-sso" },
  "1.108.22": { conda: [], pip: "litellm[proxy]==1.108.22" },
};

async function install(folder, { conda, pip }) {
  const prefix = join(folder, "env");
  const channel = ["--override-channels", "-c", "conda-forge"];
  await run("micromamba", ["create", "-qy", "-p", prefix, ...channel, "python=3.12", "pip", ...conda]);
  await run(join(prefix, "bin/python"), ["-m", "pip", "install", "-q", pip]);
}

function deploymentsAt(origin) {
  const aws = { aws_access_key_id: "simulated", aws_secret_access_key: "simulated", aws_region_name: "us-east-1" };
  const at = (name, model, path, keys = { api_key: "simulated" }) => ({
    model_name: name,
    litellm_params: { model, api_base: origin + path, ...keys },
  });
  return [
    at("gemini-3.8-flash", "gemini/gemini-3.8-flash", "/v1beta"),
    at("claude-haiku-4-5", "anthropic/claude-haiku-4-5", ""),
    at("gpt-5.5", "openai/responses/gpt-5.5", "/v1"),
    at("bedrock-claude-haiku-4-5", "bedrock/converse/us.anthropic.claude-haiku-4-5-20251001-v1:0", "", aws),
    at("gemini-3.8-flash-balanced", "gemini/gemini-3.8-flash", "/account/one/v1beta"),
    at("gemini-3.8-flash-balanced", "gemini/gemini-3.8-flash", "/account/two/v1beta"),
  ];
}

/** Serves /v1/chat/completions, /v1/messages, /v1/responses and /v1beta, to clients that send `key`. */
export async function startLiteLLM(upstreamOrigin, version, key) {
  const folder = await installed(`litellm-${version}`, (into) => install(into, packagesOf[version]));
  const port = await freePort();
  const config = {
    model_list: deploymentsAt(upstreamOrigin),
    general_settings: { master_key: key },
    router_settings: { num_retries: 0, disable_cooldowns: true },
  };
  const server = await launch({
    command: join(folder, "env/bin/litellm"),
    args: ["--config", "config.yaml", "--host", "127.0.0.1", "--port", String(port), "--telemetry", "False"],
    port,
    files: { "config.yaml": JSON.stringify(config) },
    // Without these it downloads files when it starts.
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
      LITELLM_LOCAL_BLOG_POSTS: "True",
      LITELLM_LOCAL_POLICY_TEMPLATES: "true",
    },
  });
  return { ...server, version };
}
