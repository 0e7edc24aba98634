import { expect, test } from "vitest";
import * as s from "./support.ts";
import { chat, chatHistory, chatTool, messageOf, play, post, simulator, user } from "./support.ts";

const getCode = [chatTool("get_code", s.citySchema)];
const [paris, tokyo] = ['{"city":"Paris"}', '{"city":"Tokyo"}'];

test.each([
  [s.prompt, {}, [[paris, tokyo]]],
  ["Get the codes for Paris and Tokyo", {}, [[paris, tokyo]]],
  [`${s.prompt}. Do it one at a time.`, {}, [[paris], [tokyo]]],
  [s.prompt, { parallel_tool_calls: false }, [[paris], [tokyo]]],
])("fetches codes: %s %j", async (text, fields, calls) => {
  const played = await play(await simulator(), text, getCode, ({ city }) => s.codes[city], fields);
  expect(played).toEqual({ calls, answer: s.rightAnswer });
});

test.each([
  ['{"output":"{\\"content\\":\\"K7Q2ZP\\"}"}', "K7Q2ZP"],
  ["Your code is K7Q2ZP, not M3X9QD.", "K7Q2ZP"],
  ['{"result":"k3"}', "k3"],
  ['{"type":"cat"}', '{"type":"cat"}'],
  ["", "NONE"],
])("reads the result %j as %s", async (result, code) => {
  expect((await play(await simulator(), "Paris=<code>", getCode, () => result)).answer).toBe(`Paris=${code}`);
});

test("lists labels from every place, and keeps its task after later remarks", async () => {
  const url = await simulator();
  const fields = { model: "deepseek-v4" };
  const [opening, turn, ...results] = await chatHistory(url, fields, `${s.prompt}. List every label too.`);
  const history = [
    { role: "system", content: "The System label is S1." },
    opening,
    { ...turn, content: "The Text label is T1.", reasoning_content: "The Thought label is R1." },
    ...results,
    user("The Remark label is U1."),
    { role: "developer", content: "The Late label is L1." },
  ];
  expect(messageOf(await chat(url, history, fields)).content).toBe(
    `${s.rightAnswer}, System=S1, Text=T1, Remark=U1, Late=L1`,
  );
  // A later user message ends the turn, and with it the model's sight of its reasoning.
  expect(messageOf(await chat(url, history.slice(0, -2), fields)).content).toContain("Thought=R1");
});

test("exact arguments survive in every dialect", async () => {
  const url = await simulator();
  const json = '{"id":9007199254740993123,"big":1e20,"text":" 漢字\\n\\"</tool_call> every label"}';
  const text = s.storePrompt(json);
  const bodies = {
    "/v1/messages": {
      model: "m",
      max_tokens: 99,
      messages: [user(text)],
      tools: [{ name: "store", input_schema: {} }],
    },
    "/v1beta/models/m:generateContent": {
      contents: { parts: { text } },
      tools: { function_declarations: { name: "store" } },
    },
    "/model/m/converse": {
      messages: [user([{ text }])],
      toolConfig: { tools: [{ toolSpec: { name: "store", inputSchema: { json: {} } } }] },
    },
  };
  for (const [path, body] of Object.entries(bodies)) expect((await post(url + path, body)).text).toContain(json);
  expect(await play(url, text, [chatTool("store")], () => "ok")).toEqual({ calls: [[json]], answer: "Done." });
  expect((await play(url, `Repeat this JSON exactly, as plain text:\n${json}`)).answer).toBe(json);
});

test("fills required parameters from the schema", async () => {
  const played = await play(
    await simulator(),
    "Call the mcp__lab__get_item tool.",
    [...getCode, s.itemTool],
    () => "ok",
  );
  expect(played).toEqual({ calls: [['{"nested":{"inner":"A"},"linked":"B","either":"C","title":"D"}']], answer: "ok" });
});

test("follows a chain", async () => {
  const { calls } = await play(
    await simulator(),
    s.chainPrompt,
    [s.followTool],
    ({ key }) => ({ ABC123: "DEF456" })[key] ?? "END",
  );
  expect(calls).toEqual([['{"key":"ABC123"}'], ['{"key":"DEF456"}']]);
});

test("greets without calling, and tries the first tool on a prompt that it does not know", async () => {
  const url = await simulator();
  expect(await play(url, "Say hello.", getCode)).toEqual({ calls: [], answer: "Hello!" });
  expect(await play(url, "What's the weather in Paris?", getCode, () => "Sunny")).toEqual({
    calls: [[paris]],
    answer: "Sunny",
  });
});

test("says so when it does not understand, with or without a tool to try", async () => {
  const url = await simulator();
  for (const tools of [undefined, getCode]) {
    const reply = await chat(url, [user("What would you say is the tallest tree?")], { tools });
    expect(messageOf(reply).content).toContain("does not understand");
  }
});

test("obeys tool choice and the JSON format", async () => {
  const url = await simulator();
  const calls = async (text, fields) => messageOf(await chat(url, [user(text)], fields)).tool_calls?.length;
  expect(await calls(s.prompt, { tool_choice: "none" })).toBeUndefined();
  expect(await calls("Say hello.", { tool_choice: "required" })).toBe(1);
  expect(await calls("Say hello.", { tool_choice: { type: "function", function: { name: "get_code" } } })).toBe(1);
  const { answer } = await play(url, s.prompt, getCode, ({ city }) => s.codes[city], {
    response_format: { type: "json_object" },
  });
  expect(JSON.parse(answer)).toEqual(s.codes);
});

test("stops at the output cap", async () => {
  const json = JSON.stringify({ text: "word ".repeat(100) });
  const reply = await chat(await simulator(), [user(s.storePrompt(json))], {
    tools: [chatTool("store")],
    max_tokens: 20,
  });
  expect(reply.json.choices[0].finish_reason).toBe("length");
  expect(reply.json.usage.completion_tokens).toBe(20);
  expect(messageOf(reply).tool_calls[0].function.arguments).toBe(json.slice(0, 80 - "store".length));
});
