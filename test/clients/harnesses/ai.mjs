import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";
import { adapter, description, lookup, model, prompt, streams, url } from "./lookup.mjs";

const baseURL = `${url}/v1`;
const adapters = {
  openai: async () => (await import("@ai-sdk/openai")).openai(model),
  "openai-chat": async () => (await import("@ai-sdk/openai")).openai.chat(model),
  google: async () => (await import("@ai-sdk/google")).createGoogleGenerativeAI({ baseURL: `${url}/v1beta` })(model),
  anthropic: async () => (await import("@ai-sdk/anthropic")).createAnthropic({ baseURL })(model),
  deepseek: async () => (await import("@ai-sdk/deepseek")).createDeepSeek({ baseURL })(model),
  openrouter: async () => (await import("@openrouter/ai-sdk-provider")).createOpenRouter({ baseURL })(model),
  "openai-compatible": async () =>
    (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ baseURL, name: "google" })(model),
};

const settings = {
  model: await adapters[adapter](),
  prompt,
  tools: { lookup: tool({ description, inputSchema: z.object({ key: z.string() }), execute: lookup }) },
  stopWhen: stepCountIs(5),
  providerOptions: { anthropic: { thinking: { type: "adaptive" } }, openrouter: { reasoning: { effort: "low" } } },
};
console.log(await (await (streams ? streamText : generateText)(settings)).text);
