import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { every } from "../../src/simulator/index.ts";
import * as s from "./support.ts";
import { chat, chatHistory, messageOf, post, prompt, rightAnswer, start, user } from "./support.ts";

async function streamed(profile, fields) {
  const { text } = await chat((await start({ profile })).url, [user(prompt)], { stream: true, ...fields });
  const chunks = [...text.matchAll(/^data: (\{.*)/gm)].map(([, json]) => JSON.parse(json));
  const choices = chunks.flatMap((chunk) => chunk.choices);
  return { text, chunks, choices, deltas: choices.map(({ delta }) => delta) };
}
const withTurn = (history, fields) => history.with(1, { ...history[1], ...fields });
const geminiPath = "/v1beta/models/gemini-3.8-flash:generateContent";
const contents = [{ parts: [{ text: "Hi" }] }];
const claude = { model: "claude-sonnet-4-6", max_tokens: 99, messages: [user("Hi")] };

test("Google streams whole calls with no index and finishes with stop, but only when it is named", async () => {
  const fields = { model: "gemini-3.8-flash" };
  const { deltas, choices } = await streamed("google-openai", fields);
  const calls = deltas.flatMap((delta) => delta.tool_calls ?? []);
  expect(calls.map((call) => [call.index, call.function.arguments, Boolean(call.extra_content)])).toEqual([
    [undefined, '{"city":"Paris"}', true],
    [undefined, '{"city":"Tokyo"}', false],
  ]);
  expect(choices.at(-1).finish_reason).toBe("stop");
  expect((await streamed(undefined, fields)).choices.at(-1).finish_reason).toBe("tool_calls");
});

test("DeepSeek streams reasoning in fragments, and closes with empty content and its usage", async () => {
  const { deltas, chunks } = await streamed(undefined, { model: "deepseek-v4-pro" });
  expect(deltas.filter((delta) => delta.reasoning_content).length).toBeGreaterThan(1);
  expect(deltas.at(-1)).toEqual({ content: "", reasoning_content: null });
  expect(chunks.at(-1).usage.prompt_tokens).toBeGreaterThan(0);
});

test("DeepSeek wants its reasoning back and refuses a forced call, while it thinks", async () => {
  const { url } = await start();
  const fields = { model: "deepseek-v4-pro" };
  const history = await chatHistory(url, fields);
  const renamed = withTurn(history, { reasoning_content: undefined, reasoning: "Hm." });
  expect((await chat(url, renamed, fields)).text).toContain("must be passed back");
  expect((await chat(url, withTurn(history, { reasoning_content: "" }), fields)).status).toBe(200);
  expect((await chat(url, history, { ...fields, tool_choice: "required" })).text).toContain("Thinking mode");
  const unthinking = { ...fields, thinking: { type: "disabled" }, tool_choice: "required" };
  expect((await chat(url, renamed, unthinking)).status).toBe(200);
});

test("OpenRouter streams Claude's thinking as details, and takes the fragments back", async () => {
  const fields = { model: "anthropic/claude-sonnet-4.6", reasoning: { effort: "high" } };
  const { text, deltas, choices, chunks } = await streamed(undefined, fields);
  expect(text).toMatch(/^: OPENROUTER PROCESSING/);
  expect(chunks.every(({ provider }) => provider === "Simulated")).toBe(true);
  expect(choices.flatMap((choice) => choice.finish_reason ?? [])).toEqual(["tool_calls", "tool_calls"]);
  const fragments = deltas.flatMap((delta) => delta.reasoning_details ?? []);
  const { url } = await start();
  const history = await chatHistory(url, fields);
  const replay = (reasoning_details) => chat(url, withTurn(history, { reasoning_details }), fields);
  expect(messageOf(await replay(fragments)).content).toBe(rightAnswer);
  expect((await replay(fragments.slice(1))).json.error.metadata.raw).toContain("Invalid `signature`");
});

test("OpenRouter carries Gemini's signature under the first call's id, and demands it", async () => {
  const { url } = await start({ profile: "openrouter" });
  const fields = { model: "google/gemini-3.8-flash" };
  const history = await chatHistory(url, fields);
  const [{ id }] = history[1].tool_calls;
  expect(history[1].reasoning_details).toMatchObject([{ type: "reasoning.encrypted", format: "google-gemini-v1", id }]);
  expect(JSON.stringify(history)).not.toContain("extra_content");
  expect(messageOf(await chat(url, history, fields)).content).toBe(rightAnswer);
  const refused = await chat(url, withTurn(history, { reasoning_details: undefined }), fields);
  expect(refused.json.error.metadata.raw).toContain("missing a thought_signature");
});

test("Gemini refuses Claude's signature, even from a block without text", async () => {
  const { url } = await start({ script: () => ({ reasoning: [{ text: "" }], text: "Hello" }) });
  const [{ signature }] = (await post(`${url}/v1/messages`, claude)).json.content;
  const turn = { role: "model", parts: [{ text: "Hello", thoughtSignature: signature }] };
  expect((await post(url + geminiPath, { contents: [...contents, turn, ...contents] })).text).toContain("Corrupted");
});

test.each([
  ["/v1/chat/completions", { model: "gpt-4.1", messages: [user("Hi")], reasoning_effort: "low" }, "Unknown parameter"],
  ["/v1/chat/completions", { model: "gemini-3.8-flash", messages: [user("Hi")], stream: false }, "Unknown name"],
  ["/v1/chat/completions", { model: "gemini-3.8-flash", messages: [user("Hi")], provider: {} }, undefined],
  ["/v1/chat/completions", { model: "gemma-4-31b", messages: [user("Hi")] }, undefined],
  ["/v1/responses", { model: "gpt-5.5", input: "Hi", reasoning: { effort: "low" } }, "Unknown parameter"],
  ["/v1/messages", { ...claude, output_config: { effort: "high" } }, "odd: Extra inputs are not permitted"],
  [geminiPath, { contents, generation_config: {} }, "Unknown name"],
])("an unknown field at %s beside %j draws: %s", async (path, body, words) => {
  const { url } = await start();
  expect((await post(url + path, body)).status).toBe(200);
  expect((await post(url + path, { ...body, odd: 1 })).text).toContain(words ?? "Hello");
});

test("only Mistral takes `any` as a tool choice", async () => {
  const { url } = await start();
  const status = async (model) => (await chat(url, [user("Hi")], { model, tool_choice: "any" })).status;
  expect([await status("mistral-large"), await status("gpt-4.1"), await status("m")]).toEqual([200, 400, 400]);
});

test.each([
  [
    { additionalProperties: false },
    "Unknown name \"additionalProperties\" at 'tools[0].function_declarations[0].parameters'",
  ],
  [{ properties: { a: { anyOf: [{ const: 1 }] } } }, "parameters.properties[0].value.any_of[0]'"],
  [{ properties: { a: { items: { $ref: "#" } } } }, 'Unknown name "$ref"'],
  [{ properties: { a: { type: ["string", "null"] } } }, "cannot start list"],
  [{ properties: { const: { type: "string", nullable: true, max_length: 3, default: { $ref: 1 } } } }, undefined],
])("Gemini's `parameters` with %j", async (schema, words) => {
  const { url } = await start();
  const declare = (field) =>
    post(url + geminiPath, { contents, tools: [{ functionDeclarations: [{ name: "f", [field]: schema }] }] });
  expect((await declare("parameters")).json.error?.message).toEqual(words && expect.stringContaining(words));
  expect((await declare("parametersJsonSchema")).status).toBe(200);
});

test("Bedrock passes Claude's parallel switch on", async () => {
  const { json } = await post(`${(await start()).url}/model/anthropic.claude-haiku-4-5/converse`, {
    messages: [user([{ text: prompt }])],
    toolConfig: { tools: [{ toolSpec: { name: "get_code", inputSchema: { json: s.citySchema } } }] },
    additionalModelRequestFields: { tool_choice: { type: "auto", disable_parallel_tool_use: true } },
  });
  expect(json.output.message.content).toMatchObject([{ toolUse: { input: { city: "Paris" } } }]);
});

test("built-in tools and their blocks are accepted, and never called", async () => {
  const { url } = await start({ allowedTools: "all" });
  const search = [
    { type: "server_tool_use", id: "srv_1", name: "web_search", input: {} },
    { type: "web_search_tool_result", tool_use_id: "srv_1", content: [] },
  ];
  const anthropic = await post(`${url}/v1/messages`, {
    ...claude,
    tools: [{ type: "bash_20250124", name: "bash" }],
    tool_choice: { type: "tool", name: "bash" },
    messages: [
      user("Hi"),
      { role: "assistant", content: search },
      user("Go"),
      { role: "system", content: "Be brief." },
    ],
  });
  expect(anthropic.json.stop_reason).toBe("end_turn");
  const responses = await post(`${url}/v1/responses`, {
    model: "m",
    tools: [{ type: "web_search" }, { type: "local_shell" }],
    tool_choice: "required",
    input: [user("Hi"), { type: "web_search_call", id: "ws_1", status: "completed" }, user("Go")],
  });
  expect(responses.json.output).toMatchObject([{ type: "message" }]);
});

test.each([
  [
    { type: "custom", name: "get_code" },
    { type: "custom_tool_call", input: "Paris" },
  ],
  [
    { type: "namespace", name: "lab", tools: [{ type: "function", name: "get_code", parameters: s.citySchema }] },
    { type: "function_call", namespace: "lab", arguments: '{"city":"Paris"}' },
  ],
])("Responses calls a $type tool and reads its output", async (tool, expected) => {
  const { url } = await start({ allowedTools: ["get_code"] });
  const { responses } = new OpenAI({ baseURL: url, apiKey: "key", maxRetries: 0 });
  const send = (...input) => responses.stream({ model: "m", tools: [tool], input }).finalResponse();
  const [call] = (await send(user("Paris=<code>"))).output;
  expect(call).toMatchObject({ name: "get_code", ...expected });
  const output = { type: `${call.type}_output`, call_id: call.call_id, output: "K7Q2ZP" };
  const answer = await send(user("Paris=<code>"), call, { role: "developer", content: "Be brief." }, output);
  expect(answer.output[0].content[0].text).toBe("Paris=K7Q2ZP");
});

const [mediaType, data] = ["image/png", "iVBORw0K"];
const dataUrl = `data:${mediaType};base64,${data}`;

test.each(
  Object.entries({
    "/chat/completions": {
      messages: [{ role: "tool", tool_call_id: "a", content: [{ type: "image_url", image_url: { url: dataUrl } }] }],
    },
    "/responses": {
      input: [{ type: "function_call_output", call_id: "a", output: [{ type: "input_image", image_url: dataUrl }] }],
    },
    "/messages": {
      max_tokens: 9,
      messages: [
        user([
          {
            type: "tool_result",
            tool_use_id: "a",
            content: [{ type: "image", source: { media_type: mediaType, data } }],
          },
        ]),
      ],
    },
    "/interactions": {
      input: [{ type: "function_result", call_id: "a", result: [{ type: "image", mime_type: mediaType, data }] }],
    },
    "/model/m/converse": {
      messages: [
        user([{ toolResult: { toolUseId: "a", content: [{ image: { format: "png", source: { bytes: data } } }] } }]),
      ],
    },
    "/models/m:generateContent": {
      contents: {
        parts: {
          functionResponse: { name: "f", response: {}, parts: [{ inlineData: { mimeType: mediaType, data } }] },
        },
      },
    },
  }),
)("an image in a result is kept at %s", async (path, body) => {
  const results = [];
  const { url } = await start({ observe: ({ request }) => results.push(...every("result", request.messages)) });
  await post(url + path, { model: "m", ...body });
  expect(results).toMatchObject([{ images: [{ type: "image", mediaType, data }] }]);
});

test("the official SDKs list and look up models, and count tokens", async () => {
  const { url } = await start();
  const openAi = new OpenAI({ baseURL: `${url}/v1`, apiKey: "key" });
  expect((await openAi.models.retrieve("gpt-5.5")).id).toBe("gpt-5.5");
  const { input_tokens } = await openAi.responses.inputTokens.count({ model: "m", input: "Hi" });
  expect(input_tokens).toBe((await openAi.responses.create({ model: "m", input: "Hi" })).usage.input_tokens);

  const anthropic = new Anthropic({ baseURL: url, apiKey: "key", authToken: null });
  expect((await anthropic.models.list()).data).toContainEqual(
    expect.objectContaining({ type: "model", id: claude.model }),
  );
  expect(await anthropic.messages.countTokens({ model: "m", messages: [user("Hi")] })).toEqual({ input_tokens });

  const { models } = new GoogleGenAI({ vertexai: false, apiKey: "key", httpOptions: { baseUrl: url } });
  expect((await models.list()).page.map(({ name }) => name)).toContain("models/gemini-3.8-flash");
  expect((await models.get({ model: "gemini-4" })).supportedActions).toContain("generateContent");
  expect((await models.countTokens({ model: "m", contents: "Hi" })).totalTokens).toBe(input_tokens);

  const counted = await post(`${url}/model/m/count-tokens`, {
    input: { converse: { messages: [user([{ text: "Hi" }])] } },
  });
  expect(counted.json).toEqual({ inputTokens: input_tokens });
});
