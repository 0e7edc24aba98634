// How a correct client speaks each dialect, through the vendor's official SDK.
// `send` gives the model's turn as entries of the history, and `calls` and `results` work on those entries.

import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import OpenAI from "openai";
import { assembleConverse, assembleInteraction } from "../support/assemble.ts";

export const schema = { type: "object", properties: { key: { type: "string" } }, required: ["key"] };
const ofType = (list, type) => list.filter((each) => each.type === type);
const openAi = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", maxRetries: 0 });
const google = (baseUrl) => new GoogleGenAI({ apiKey: "key", httpOptions: { baseUrl } });

async function collect(stream) {
  const all = [];
  for await (const each of stream) all.push(each);
  return all;
}

/** `isNewCall` decides where one streamed call ends and the next begins. */
function assembleChat(chunks, isNewCall = (delta, _calls) => delta.function.name) {
  const message = { role: "assistant", content: "" };
  for (const { delta } of chunks.flatMap(({ choices }) => choices)) {
    message.content += delta.content ?? "";
    if (delta.reasoning_content)
      message.reasoning_content = (message.reasoning_content ?? "") + delta.reasoning_content;
    if (delta.reasoning_details)
      message.reasoning_details = [...(message.reasoning_details ?? []), ...delta.reasoning_details];
    for (const piece of delta.tool_calls ?? []) {
      const { index: _, ...call } = piece;
      message.tool_calls ??= [];
      if (isNewCall(piece, message.tool_calls)) message.tool_calls.push(call);
      else message.tool_calls.at(-1).function.arguments += call.function.arguments;
    }
  }
  return message;
}

export const protocols = {
  "openai-chat": {
    user: (content) => ({ role: "user", content }),
    async send(messages, { url, model, stream, isNewCall, extra }) {
      const tools = [{ type: "function", function: { name: "lookup", parameters: schema } }];
      const reply = await openAi(url).chat.completions.create({ model, messages, tools, stream, ...extra });
      return [stream ? assembleChat(await collect(reply), isNewCall) : reply.choices[0].message];
    },
    calls: ([{ tool_calls = [] }]) => tool_calls.map(({ id, function: call }) => ({ id, args: call.arguments })),
    results: (done) => done.map(({ id, value }) => ({ role: "tool", tool_call_id: id, content: value })),
  },
  "openai-responses": {
    user: (content) => ({ role: "user", content }),
    async send(input, { url, model, stream, extra }) {
      const tools = [{ type: "function", name: "lookup", parameters: schema }];
      const reply = await openAi(url).responses.create({ model, input, tools, stream, store: false, ...extra });
      return (stream ? (await collect(reply)).at(-1).response : reply).output;
    },
    calls: (items) => ofType(items, "function_call").map((call) => ({ id: call.call_id, args: call.arguments })),
    results: (done) => done.map(({ id, value }) => ({ type: "function_call_output", call_id: id, output: value })),
  },
  anthropic: {
    user: (content) => ({ role: "user", content }),
    async send(history, { url, model, stream, extra }) {
      const { messages } = new Anthropic({ baseURL: url, apiKey: "key", maxRetries: 0 });
      const tools = [{ name: "lookup", input_schema: schema }];
      const body = { model, messages: history, tools, max_tokens: 2000, thinking: { type: "adaptive" }, ...extra };
      const { content } = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
      return [{ role: "assistant", content }];
    },
    calls: ([{ content }]) => ofType(content, "tool_use").map(({ id, input }) => ({ id, args: input })),
    results: (done) => [
      {
        role: "user",
        content: done.map(({ id, value }) => ({ type: "tool_result", tool_use_id: id, content: value })),
      },
    ],
  },
  gemini: {
    user: (text) => ({ role: "user", parts: [{ text }] }),
    async send(contents, { url, model, stream }) {
      const { models } = google(url);
      const tools = [{ functionDeclarations: [{ name: "lookup", parametersJsonSchema: schema }] }];
      const body = { model, contents, config: { tools } };
      const chunks = stream
        ? await collect(await models.generateContentStream(body))
        : [await models.generateContent(body)];
      return [{ role: "model", parts: chunks.flatMap(({ candidates }) => candidates[0].content.parts) }];
    },
    calls: ([{ parts }]) => parts.flatMap(({ functionCall }) => functionCall ?? []),
    results: (done) => [
      {
        role: "user",
        parts: done.map(({ id, value }) => ({ functionResponse: { id, name: "lookup", response: { value } } })),
      },
    ],
  },
  "gemini-interactions": {
    user: (text) => ({ type: "user_input", content: [{ type: "text", text }] }),
    async send(input, { url, model, stream }) {
      const tools = [{ type: "function", name: "lookup", parameters: schema }];
      const reply = await google(url).interactions.create({ model, input, tools, stream, store: false });
      return (stream ? await assembleInteraction(reply) : reply).steps;
    },
    calls: (steps) => ofType(steps, "function_call").map((call) => ({ id: call.id, args: call.arguments })),
    results: (done) =>
      done.map(({ id, value }) => ({ type: "function_result", call_id: id, name: "lookup", result: value })),
  },
  "bedrock-converse": {
    user: (text) => ({ role: "user", content: [{ text }] }),
    async send(messages, { url, model, stream }) {
      const client = new BedrockRuntimeClient({
        endpoint: url,
        region: "us-east-1",
        credentials: { accessKeyId: "id", secretAccessKey: "key" },
        requestHandler: new NodeHttpHandler(),
      });
      const toolConfig = { tools: [{ toolSpec: { name: "lookup", inputSchema: { json: schema } } }] };
      const body = {
        modelId: model,
        messages,
        toolConfig,
        additionalModelRequestFields: { thinking: { type: "adaptive" } },
      };
      const reply = await client.send(stream ? new ConverseStreamCommand(body) : new ConverseCommand(body));
      return [stream ? await assembleConverse(reply.stream) : reply.output.message];
    },
    calls: ([{ content }]) =>
      content.flatMap(({ toolUse: call }) => (call ? { id: call.toolUseId, args: call.input } : [])),
    results: (done) => [
      {
        role: "user",
        content: done.map(({ id, value }) => ({ toolResult: { toolUseId: id, content: [{ text: value }] } })),
      },
    ],
  },
};
