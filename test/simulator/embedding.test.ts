import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { only, Refusal } from "../../src/simulator/index.ts";
import { chat, chatHistory, chatResult, messageOf, post, prompt, rightAnswer, start, user } from "./support.ts";

const calls = ["a", "b"].map((key) => ({ name: "lookup", args: JSON.stringify({ key }) }));
const firstTurn = (turn) => (request) => (request.messages.length === 1 ? turn : { text: "Done." });

async function observed(options = {}) {
  const seen = [];
  return { seen, ...(await start({ ...options, observe: (each) => seen.push(each) })) };
}

test("an observer sees requests as they came and answers as they went, and no header or query value", async () => {
  const { url, seen } = await observed({ faults: ["reused-call-ids", "lose-stored-responses"] });
  const body = { model: "m", input: prompt, tools: [{ type: "function", name: "get_code" }] };
  const secrets = { authorization: "Bearer hidden-1", "x-odd": "hidden-2" };
  const reply = await post(`${url}/v1/responses?key=hidden-3`, body, secrets);
  await post(`${url}/v1/responses?key=hidden-3`, { ...body, tool_choice: { name: "other" } }, secrets);
  await post(`${url}/elsewhere?key=hidden-3`, {}, secrets);
  const streamed = await chat(url, [user(prompt)], { stream: true });

  expect(seen[0]).toMatchObject({ path: "/v1/responses", dialect: "openai-responses", body, request: { store: true } });
  expect(seen[0].sent).toMatchObject({ status: 200, body: reply.json });
  expect(seen[1]).toMatchObject({ request: { choice: { name: "other" } }, refusal: { status: 400 } });
  expect(seen[2]).toMatchObject({ path: "/elsewhere", sent: { status: 404 } });
  expect(only("call", seen[3].reply).map(({ id }) => id)).toEqual(["call_0", "call_1"]);
  for (const { data } of seen[3].sent.events) expect(streamed.text).toContain(JSON.stringify(data));
  expect(JSON.stringify(seen)).not.toContain("hidden");
});

test.each([false, true])("a script sends Claude's three kinds of thinking (streamed: %s)", async (streamed) => {
  const reasoning = [{ text: "First I look." }, { text: "" }, { text: "", redacted: true }];
  const { url, seen } = await observed({ script: firstTurn({ reasoning, text: "Looking.", calls }) });
  const client = new Anthropic({ baseURL: url, apiKey: "key", authToken: null, maxRetries: 0 });
  const send = (...rest) => {
    const body = { model: "claude-sonnet-4-6", max_tokens: 2000, messages: [user("Go"), ...rest] };
    return streamed ? client.messages.stream(body).finalMessage() : client.messages.create(body);
  };
  const { content } = await send();
  expect(content.map(({ type }) => type).join()).toBe("thinking,thinking,redacted_thinking,text,tool_use,tool_use");
  const results = user(content.slice(4).map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: "1" })));
  await send({ role: "assistant", content }, results);
  const withoutItemIds = seen[0].reply.parts.map(({ itemId, ...part }) => part);
  expect(seen[1].request.messages[1].parts).toEqual(withoutItemIds);

  const disguised = content.with(2, { type: "thinking", thinking: "", signature: content[2].data });
  await expect(send({ role: "assistant", content: disguised }, results)).rejects.toThrow("Invalid `signature`");
});

test("a script sends encrypted reasoning with a summary, which may come back by reference", async () => {
  const { url, seen } = await observed({ script: firstTurn({ reasoning: [{ text: "First I look." }], calls }) });
  const { responses } = new OpenAI({ baseURL: url, apiKey: "key", maxRetries: 0 });
  const { output } = await responses.stream({ model: "gpt-5.5", input: "Go" }).finalResponse();
  expect(output[0]).toMatchObject({ summary: [{ text: "First I look." }], encrypted_content: expect.any(String) });
  const references = output.map(({ id }) => ({ type: "item_reference", id }));
  const results = output.slice(1).map(({ call_id }) => ({ type: "function_call_output", call_id, output: "1" }));
  await responses.create({ model: "gpt-5.5", input: [user("Go"), ...references, ...results] });
  expect(seen[1].request.messages[1].parts).toEqual(seen[0].reply.parts);
});

test("a script may leave out ids, refuse, or leave the turn to the model", async () => {
  const { url, configure } = await start({ profile: "google-openai", script: firstTurn({ calls, withoutIds: true }) });
  const turn = messageOf(await chat(url, [user("Go")]));
  expect(turn.tool_calls.map(({ id }) => id)).toEqual(["", ""]);
  const results = turn.tool_calls.map((call) => chatResult(call, "1"));
  expect(messageOf(await chat(url, [user("Go"), turn, ...results])).content).toBe("Done.");
  configure({ script: () => Promise.reject(new Refusal(429, "Later.")) });
  expect(await chat(url, [user("Go")])).toMatchObject({ status: 429, json: [{ error: { message: "Later." } }] });
  configure({ script: () => undefined });
  expect(messageOf(await chat(url, [user("Hi")])).content).toBe("Hello!");
});

test("each mounted prefix has its own routes, observer and faults", async () => {
  const { url, seen, mount } = await observed();
  const paths = [];
  const mounted = mount("one", {
    faults: ["pair-by-position"],
    route: async ({ path, query }) => (path === "/lookup" ? `code of ${query.get("key")}` : undefined),
    observe: ({ path }) => paths.push(path),
  });
  expect(await (await fetch(`${mounted.url}/lookup?key=a`)).text()).toBe("code of a");
  const history = await chatHistory(`${url}/one-more`);
  expect(messageOf(await chat(mounted.url, history)).content).not.toBe(rightAnswer);
  expect(() => mounted.configure({ faults: ["no-such-fault"] })).toThrow("Unknown fault");
  mounted.configure({ faults: [] });
  expect(messageOf(await chat(mounted.url, history)).content).toBe(rightAnswer);
  expect(paths).toEqual(["/v1/chat/completions", "/v1/chat/completions"]);
  expect(seen).toHaveLength(1);
});
