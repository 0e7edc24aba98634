// The real gateways, and the ways into and out of each.

import { randomBytes } from "node:crypto";
import { startClaudeCodeRouter, startLiteLLM, startLlms, startPortkey } from "./gateways/index.ts";

/** canary's environment. */
export const env = { GATEWAY_KEY: `sk-${randomBytes(32).toString("hex")}` };

const gemini = "gemini-3.8-flash";
const claude = "claude-haiku-4-5";
const others = [claude, "gpt-5.5", "bedrock-claude-haiku-4-5"];

const viaLiteLLM =
  (url, models) =>
  (dialect, path = "/v1") => ({ dialect, baseUrl: url + path, models, apiKeyEnv: "GATEWAY_KEY" });

/** Each starts a gateway before `upstream`, and gives its entries of a providers.yaml. */
export const gateways = {
  async "LiteLLM 1.82.6"(upstream) {
    const { url, close } = await startLiteLLM(upstream, "1.82.6", env.GATEWAY_KEY);
    const via = viaLiteLLM(url, gemini);
    const providers = {
      "litellm-1.82": via("openai-chat"),
      "litellm-1.82-messages": via("anthropic"),
      "litellm-1.82-responses": via("openai-responses"),
    };
    return { close, providers };
  },

  async "LiteLLM 1.108.22"(upstream) {
    const { url, close } = await startLiteLLM(upstream, "1.108.22", env.GATEWAY_KEY);
    const via = viaLiteLLM(url, [gemini, ...others]);
    const providers = {
      litellm: via("openai-chat"),
      "litellm-messages": via("anthropic"),
      "litellm-responses": via("openai-responses"),
      "litellm-gemini": via("gemini", "/v1beta"),
      "litellm-balanced": viaLiteLLM(url, `${gemini}-balanced`)("openai-chat"),
    };
    return { close, providers };
  },

  async "Portkey 1.15.2"(upstream) {
    const { url, close, headersFor } = await startPortkey(upstream);
    const via = (vendor, models, dialect, headers) => ({
      dialect,
      baseUrl: `${url}/v1`,
      models,
      apiKeyEnv: "GATEWAY_KEY",
      auth: "bearer",
      headers: { ...headersFor(vendor), ...headers },
    });
    const nonStrict = { "x-portkey-strict-open-ai-compliance": "false" };
    const providers = {
      portkey: via("google", gemini, "openai-chat"),
      "portkey-non-strict": via("google", gemini, "openai-chat", nonStrict),
      "portkey-claude": via("anthropic", claude, "openai-chat"),
      "portkey-claude-non-strict": via("anthropic", claude, "openai-chat", nonStrict),
      "portkey-claude-messages": via("anthropic", claude, "anthropic"),
    };
    return { close, providers };
  },

  async "@musistudio/llms 1.0.53"(upstream) {
    const { url, close } = await startLlms(upstream);
    return { close, providers: { llms: { baseUrl: `${url}/v1`, models: `g,${gemini}` } } };
  },

  async "claude-code-router 2.0.0"(upstream) {
    const { url, close } = await startClaudeCodeRouter(upstream);
    const models = ["chat,gpt-4.1", "deepseek,deepseek-v4-pro", "responses,gpt-5.5", `gemini,${gemini}`];
    return { close, providers: { "claude-code-router": { dialect: "anthropic", baseUrl: `${url}/v1`, models } } };
  },
};
