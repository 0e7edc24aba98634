// What each dialect's official SDK makes of a reply's bytes: text, calls, stop reason, and the signed reasoning
// that a replay needs. None opens a connection.

import { Readable } from "node:stream";
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const baseURL = "http://127.0.0.1:9";
const model = "m";
const messages = [{ role: "user", content: "Hi" }];

let served;
const headers = () => ({ "content-type": served.streamed ? "text/event-stream" : "application/json" });
/** The test puts this in the place of the global `fetch`, which Google's SDK uses. */
export const fetch = async () => new Response(served.bytes, { headers: headers() });

const options = { baseURL, apiKey: "key", maxRetries: 0, fetch, logLevel: "off" };
const openai = new OpenAI(options);
const anthropic = new Anthropic({ ...options, authToken: null });
const google = () => new GoogleGenAI({ vertexai: false, apiKey: "key", httpOptions: { baseUrl: baseURL } });
const bedrock = new BedrockRuntimeClient({
  endpoint: baseURL,
  region: "us-east-1",
  credentials: { accessKeyId: "id", secretAccessKey: "secret" },
  authSchemePreference: ["sigv4"],
  defaultsMode: "standard",
  maxAttempts: 1,
  requestHandler: {
    handle: async () => ({ response: { statusCode: 200, headers: {}, body: Readable.from([served.bytes]) } }),
  },
});

function asText(value) {
  if (typeof value !== "string") throw new TypeError("not text");
  return value;
}
const parsed = (text) => JSON.parse(asText(text ?? "") || "{}");
const joined = (texts) => texts.map(asText).join("");
const ofType = (list, type) => list.filter((each) => each.type === type);

/** Where an SDK hands on bare events, they are joined by index, as its vendor's examples do. */
function byIndex() {
  const blocks = new Map();
  const key = (index) => asText(index?.toString());
  return {
    start: (index, block) => blocks.set(key(index), block),
    has: (index) => blocks.has(key(index)),
    add(index, field, piece) {
      const block = blocks.get(key(index));
      block[field] = asText(block[field]) + asText(piece);
    },
    all: () => [...blocks.values()],
  };
}

const readers = {
  async "openai-chat"(streamed) {
    const { completions } = openai.chat;
    const body = { model, messages };
    const { choices } = await (streamed ? completions.stream(body).finalChatCompletion() : completions.parse(body));
    const [{ message, finish_reason }] = choices;
    const calls = [...(message.tool_calls ?? [])].map(({ id, function: call }) => [
      id,
      call.name,
      parsed(call.arguments),
    ]);
    return { text: message.content ?? "", calls, stop: finish_reason };
  },

  async "openai-responses"(streamed) {
    const body = { model, input: "Hi" };
    const shown = { text: "", arguments: new Map() };
    const response = await (streamed
      ? openai.responses
          .stream(body)
          .on("response.output_text.delta", ({ delta }) => (shown.text += delta))
          .on("response.function_call_arguments.delta", ({ output_index: at, delta }) =>
            shown.arguments.set(Number(at), (shown.arguments.get(Number(at)) ?? "") + delta),
          )
          .finalResponse()
      : openai.responses.parse(body));
    const calls = ofType(response.output, "function_call").map((call) => [
      call.call_id,
      call.name,
      parsed(call.arguments),
    ]);
    const text = joined(
      ofType(response.output, "message").flatMap(({ content }) =>
        ofType(content, "output_text").map(({ text }) => text ?? ""),
      ),
    );
    // The helper hands its user the fragments as well as the final response, so both must say the same.
    const differs = [...shown.arguments.values()].some(
      (input, at) => ofType(response.output, "function_call")[at]?.arguments !== input,
    );
    if (differs || (shown.text && shown.text.trim() !== text.trim()))
      throw new Error("the fragments say something else");
    return { text, calls, signed: ofType(response.output, "reasoning") };
  },

  async anthropic(streamed) {
    const body = { model, messages, max_tokens: 100 };
    const message = await (streamed ? anthropic.messages.stream(body).finalMessage() : anthropic.messages.create(body));
    return {
      text: joined(ofType(message.content, "text").map(({ text }) => text)),
      calls: ofType(message.content, "tool_use").map(({ id, name, input }) => [id, name, input]),
      stop: message.stop_reason,
      signed: ofType(message.content, "thinking"),
    };
  },

  async gemini(streamed) {
    const body = { model, contents: "Hi" };
    const { models } = google();
    const read = { text: "", calls: [], stop: undefined, signed: [] };
    for await (const chunk of streamed ? await models.generateContentStream(body) : [models.generateContent(body)]) {
      read.text += chunk.text ?? "";
      read.calls.push(...(chunk.functionCalls ?? []).map(({ id, name, args }) => [id ?? undefined, name, args ?? {}]));
      read.signed.push(
        ...(chunk.candidates?.[0]?.content?.parts ?? []).flatMap((part) => part?.thoughtSignature ?? []),
      );
      read.stop = chunk.candidates?.[0]?.finishReason ?? read.stop;
    }
    return read;
  },

  async "gemini-interactions"(streamed) {
    const reply = await google().interactions.create({ model, input: "Hi", stream: streamed });
    if (!streamed) {
      const texts = ofType(reply.steps, "model_output").flatMap(({ content }) => ofType(content ?? [], "text"));
      const calls = ofType(reply.steps, "function_call").map((call) => [call.id, call.name, call.arguments]);
      return {
        text: joined(texts.map(({ text }) => text)),
        calls,
        stop: reply.status,
        signed: ofType(reply.steps, "thought"),
      };
    }
    const steps = byIndex();
    const field = { function_call: "input", model_output: "text", thought: "seal" };
    let stop;
    for await (const { event_type, index, step, delta, interaction } of reply) {
      if (event_type === "step.start") steps.start(index, { ...step, [field[step.type]]: "" });
      if (event_type === "interaction.completed") stop = interaction.status;
      if (event_type !== "step.delta") continue;
      if (delta.type === "text") steps.add(index, "text", delta.text);
      if (delta.type === "arguments_delta") steps.add(index, "input", delta.arguments ?? "");
      if (delta.type === "thought_signature") steps.add(index, "seal", delta.signature ?? "");
    }
    const calls = ofType(steps.all(), "function_call").map(({ id, name, input }) => [id, name, parsed(input)]);
    return {
      text: joined(steps.all().map(({ text = "" }) => text)),
      calls,
      stop,
      signed: ofType(steps.all(), "thought"),
    };
  },

  async "bedrock-converse"(streamed) {
    const input = { modelId: model, messages: [] };
    if (!streamed) {
      const { output, stopReason } = await bedrock.send(new ConverseCommand(input));
      const { content } = output.message;
      const calls = content.flatMap(({ toolUse: call }) => (call ? [[call.toolUseId, call.name, call.input]] : []));
      return {
        text: joined(content.map(({ text = "" }) => text)),
        calls,
        stop: stopReason,
        signed: content.filter((block) => block.reasoningContent),
      };
    }
    const blocks = byIndex();
    let stop;
    for await (const event of (await bedrock.send(new ConverseStreamCommand(input))).stream) {
      const { contentBlockIndex: index, start, delta } = event.contentBlockStart ?? event.contentBlockDelta ?? {};
      if (start?.toolUse) blocks.start(index, { ...start.toolUse, input: "" });
      if (delta?.toolUse) blocks.add(index, "input", delta.toolUse.input);
      for (const field of ["text", "reasoningContent"].filter((field) => delta?.[field] !== undefined)) {
        if (!blocks.has(index)) blocks.start(index, { [field]: "" });
        blocks.add(index, field, field === "text" ? delta.text : JSON.stringify(delta[field]));
      }
      stop = event.messageStop?.stopReason ?? stop;
    }
    const calls = blocks
      .all()
      .flatMap((block) => ("input" in block ? [[block.toolUseId, block.name, parsed(block.input)]] : []));
    return {
      text: joined(blocks.all().map(({ text = "" }) => text)),
      calls,
      stop,
      signed: blocks.all().filter((block) => block.reasoningContent),
    };
  },
};

/** Nothing if the SDK throws. */
export function readWithSdk(dialect, bytes, streamed) {
  served = { bytes, streamed };
  return readers[dialect](streamed).catch(() => undefined);
}
