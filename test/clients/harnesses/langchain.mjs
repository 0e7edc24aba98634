import { createAgent, tool } from "langchain";
import { z } from "zod";
import { adapter, description, lookup, model, prompt, streams, url } from "./lookup.mjs";

const adapters = {
  anthropic: async (model) =>
    new (await import("@langchain/anthropic")).ChatAnthropic({
      model,
      thinking: { type: "adaptive" },
      streaming: streams,
    }),
  "google-genai": async (model) =>
    new (await import("@langchain/google-genai")).ChatGoogleGenerativeAI({ model, baseUrl: url, streaming: streams }),
  deepseek: async (model) =>
    new (await import("@langchain/deepseek")).ChatDeepSeek({
      model,
      configuration: { baseURL: `${url}/v1` },
      streaming: streams,
    }),
};

const tools = [tool(lookup, { name: "lookup", description, schema: z.object({ key: z.string() }) })];
const turn = (chat, earlier, content) =>
  createAgent({ model: chat, tools }).invoke({ messages: [...earlier, { role: "user", content }] });

const { messages } = await turn(await adapters[adapter](model), [], prompt);
// In the other scenario the Gemini adapter throws on Claude's redacted block, and so sends nothing to judge.
if (process.argv.includes("--switch") && url.includes("tool-loop"))
  await turn(await adapters["google-genai"]("gemini-3.8-flash"), messages, "Go on.");
