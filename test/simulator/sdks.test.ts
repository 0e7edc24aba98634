import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { assembleConverse, assembleInteraction } from "../support/assemble.ts";
import { chatResult, chatTool, citySchema, codes, prompt, rightAnswer, simulator, user } from "./support.ts";

// Results go back reversed, and the simulator demands every signature, so a lost id or signature shows.
const strictSimulator = () => simulator("require-signatures");
const openAi = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", maxRetries: 0 });

describe.each([false, true])("the official SDKs finish a signed tool exchange (streamed: %s)", (streamed) => {
  test("OpenAI chat", async () => {
    const { completions } = openAi(await strictSimulator()).chat;
    const send = async (messages) => {
      const body = { model: "gemini-3.8-flash", messages, tools: [chatTool("get_code", citySchema)] };
      return (await (streamed ? completions.stream(body).finalChatCompletion() : completions.create(body))).choices[0];
    };
    const { message, finish_reason } = await send([user(prompt)]);
    expect(finish_reason).toBe("tool_calls");
    expect(message.content).toBeNull();
    expect(message.tool_calls.map((call) => Boolean(call.extra_content))).toEqual([true, false]);
    const results = message.tool_calls.map((call) => chatResult(call, codes[JSON.parse(call.function.arguments).city]));
    expect((await send([user(prompt), message, ...results.reverse()])).message.content).toBe(rightAnswer);
  });

  test.each([
    ["gpt-5.5", "replayed"],
    ["gpt-5.5", "stored"],
    ["gpt-oss-120b", "stored"],
  ])("OpenAI Responses, %s, history %s", async (model, history) => {
    const { responses } = openAi(await strictSimulator());
    const send = (fields) => {
      const body = { model, tools: [{ type: "function", name: "get_code", parameters: citySchema }], ...fields };
      return streamed ? responses.stream(body).finalResponse() : responses.create(body);
    };
    const { id, output } = await send({ input: prompt, store: history === "stored" });
    expect(output.map((item) => item.type)).toEqual(["reasoning", "function_call", "function_call"]);
    const results = output
      .slice(1)
      .map((call) => ({
        type: "function_call_output",
        call_id: call.call_id,
        output: codes[JSON.parse(call.arguments).city],
      }))
      .reverse();
    const answer = await send(
      history === "stored"
        ? { previous_response_id: id, input: results }
        : { store: false, input: [user(prompt), ...output, ...results] },
    );
    expect(answer.output.at(-1).content[0].text).toBe(rightAnswer);
  });

  test("Anthropic", async () => {
    const client = new Anthropic({ baseURL: await strictSimulator(), apiKey: "key", authToken: null, maxRetries: 0 });
    const send = (messages) => {
      const tools = [{ name: "get_code", input_schema: citySchema }];
      const body = { model: "claude-sonnet-4-6", max_tokens: 2000, thinking: { type: "adaptive" }, messages, tools };
      return streamed ? client.messages.stream(body).finalMessage() : client.messages.create(body);
    };
    const { content, stop_reason } = await send([user(prompt)]);
    expect(stop_reason).toBe("tool_use");
    const results = content
      .slice(1)
      .map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: codes[input.city] }));
    const answer = await send([user(prompt), { role: "assistant", content }, user(results.reverse())]);
    expect(answer.content.at(-1).text).toBe(rightAnswer);
  });

  test("Google", async () => {
    const client = new GoogleGenAI({
      vertexai: false,
      apiKey: "key",
      httpOptions: { baseUrl: await strictSimulator() },
    });
    const tools = [{ functionDeclarations: [{ name: "get_code", parameters: citySchema }] }];
    const chat = client.chats.create({ model: "gemini-3.8-flash", config: { tools } });
    const send = async (message) => {
      const parts = [];
      const replies = streamed ? await chat.sendMessageStream({ message }) : [await chat.sendMessage({ message })];
      for await (const reply of replies) parts.push(...reply.candidates[0].content.parts);
      return parts;
    };
    const results = (await send(prompt))
      .flatMap((part) => part.functionCall ?? [])
      .map(({ id, name, args }) => ({ functionResponse: { id, name, response: { output: codes[args.city] } } }));
    const answer = await send(results.reverse());
    expect(answer.map((part) => part.text).join("")).toBe(rightAnswer);
    expect(answer.at(-1).thoughtSignature.length).toBeGreaterThanOrEqual(72);
  });

  test.each(["replayed", "stored"])("Google Interactions, history %s", async (history) => {
    const client = new GoogleGenAI({
      vertexai: false,
      apiKey: "key",
      httpOptions: { baseUrl: await strictSimulator() },
    });
    const send = async (fields) => {
      const tools = [{ type: "function", name: "get_code", parameters: citySchema }];
      const body = { model: "gemini-3.8-flash", tools, store: history === "stored", stream: streamed, ...fields };
      const reply = await client.interactions.create(body);
      return streamed ? assembleInteraction(reply) : reply;
    };
    const { id, status, steps } = await send({ input: prompt });
    expect(status).toBe("requires_action");
    expect(steps.map((step) => step.type)).toEqual(["thought", "function_call", "function_call"]);
    const results = steps
      .slice(1)
      .map((call) => ({
        type: "function_result",
        call_id: call.id,
        name: call.name,
        result: codes[call.arguments.city],
      }))
      .reverse();
    const opening = { type: "user_input", content: [{ type: "text", text: prompt }] };
    const answer = await send(
      history === "stored"
        ? { previous_interaction_id: id, input: results }
        : { input: [opening, ...steps, ...results] },
    );
    expect(answer.status).toBe("completed");
    expect(answer.steps.at(-1).content[0].text).toBe(rightAnswer);
    const forged = [opening, { type: "thought", signature: "AAAA" }, ...steps.slice(1), ...results];
    await expect(send({ input: forged })).rejects.toThrow("Corrupted thought signature");
  });

  test("Bedrock", async () => {
    const client = new BedrockRuntimeClient({
      endpoint: await strictSimulator(),
      region: "us-east-1",
      credentials: { accessKeyId: "id", secretAccessKey: "secret" },
      authSchemePreference: ["sigv4"],
      defaultsMode: "standard",
      requestHandler: new NodeHttpHandler(),
    });
    const send = async (messages) => {
      const input = {
        modelId: "us.anthropic.claude-haiku-4-5-20251001-v1:0",
        messages,
        toolConfig: { tools: [{ toolSpec: { name: "get_code", inputSchema: { json: citySchema } } }] },
        additionalModelRequestFields: { thinking: { type: "enabled", budget_tokens: 1024 } },
      };
      return streamed
        ? assembleConverse((await client.send(new ConverseStreamCommand(input))).stream)
        : (await client.send(new ConverseCommand(input))).output.message;
    };
    const opening = user([{ text: prompt }]);
    const turn = await send([opening]);
    const results = turn.content.slice(1).map(({ toolUse }) => ({
      toolResult: { toolUseId: toolUse.toolUseId, content: [{ text: codes[toolUse.input.city] }] },
    }));
    expect((await send([opening, turn, user(results.reverse())])).content.at(-1).text).toBe(rightAnswer);
  });
});
