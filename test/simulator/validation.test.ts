import fc from "fast-check";
import { expect, test } from "vitest";
import { chat, chatHistory, messageOf, post, prompt, rightAnswer, simulator, user } from "./support.ts";

const gemini = { model: "google/gemini-3.8-flash" };
const paths = [
  "/openai/deployments/d/chat/completions",
  "/v1/responses",
  "/v1/messages",
  "/v1/projects/p/locations/global/publishers/google/models/gemini-3-pro:streamGenerateContent",
  "/model/a%3A0/converse-stream",
];

function withSignature([opening, turn, ...rest], change) {
  const [first, second] = turn.tool_calls;
  const thought_signature = change(first.extra_content.google.thought_signature);
  return [
    opening,
    { ...turn, tool_calls: [{ ...first, extra_content: { google: { thought_signature } } }, second] },
    ...rest,
  ];
}

test.each([
  ["a result without a call", ([opening, , result]) => [opening, result], "must be a response to a preceeding"],
  ["a missing result", (history) => history.slice(0, -1), "did not have response messages: call_"],
  ["a repeated result", (history) => [...history, history.at(-1)], "Duplicate value for 'tool_call_id'"],
  ["an unknown id", (history) => [...history, { ...history.at(-1), tool_call_id: "x" }], "'x' not found"],
  ["a missing field", () => [{ role: "user" }], "messages.0.content: Field required"],
  ["a missing signature", (history) => withSignature(history, () => undefined), "missing a thought_signature"],
  ["two signatures joined", (history) => withSignature(history, (s) => s + s), "Corrupted thought signature."],
  ["a signature that is not base64", (history) => withSignature(history, () => "a b"), "Base64 decoding failed"],
  [
    "a bad signature in an earlier turn",
    (history) => [...withSignature(history, (s) => s.slice(4)), user("Say hello.")],
    "Corrupted thought signature.",
  ],
])("refuses %s", async (_, damage, message) => {
  const url = await simulator();
  const reply = await chat(url, damage(await chatHistory(url, gemini)), gemini);
  expect(reply.status).toBe(400);
  expect(reply.text).toContain(message);
});

test.each([
  ["as issued", (s) => s],
  ["in the URL-safe alphabet", (s) => Buffer.from(s, "base64").toString("base64url")],
  ["replaced by the dummy", () => "skip_thought_signature_validator"],
  ["replaced by the dummy in base64", () => btoa("skip_thought_signature_validator")],
])("another simulator and model accept a signature %s", async (_, change) => {
  const history = withSignature(await chatHistory(await simulator(), gemini), change);
  expect(messageOf(await chat(await simulator(), history, { model: "gemini-4-argon" })).content).toBe(rightAnswer);
});

test("a change to any character of a signature is noticed", async () => {
  const url = await simulator();
  const history = await chatHistory(url, gemini);
  const { length } = history[1].tool_calls[0].extra_content.google.thought_signature;
  for (let at = 0; at < length; at++) {
    const changed = withSignature(history, (s) => s.slice(0, at) + (s[at] === "A" ? "B" : "A") + s.slice(at + 1));
    expect((await chat(url, changed, gemini)).status).toBe(400);
  }
});

test("Responses wants a call's reasoning item only while the call keeps its item id", async () => {
  const url = `${await simulator()}/v1/responses`;
  const body = { model: "gpt-5.5", store: false, tools: [{ type: "function", name: "f" }] };
  const [reasoning, call] = (await post(url, { ...body, input: "Call the f tool." })).json.output;
  const result = { type: "function_call_output", call_id: call.call_id, output: "ok" };
  const replay = (...items) => post(url, { ...body, input: [user("Call the f tool."), ...items, result] });
  expect((await replay(call)).text).toContain(`without its required 'reasoning' item: '${reasoning.id}'`);
  expect((await replay({ ...call, id: undefined })).status).toBe(200);
  expect((await replay({ ...reasoning, encrypted_content: "AAAA" }, call)).json.error.code).toBe(
    "invalid_encrypted_content",
  );
});

test("Claude's thinking may be dropped but not altered", async () => {
  const url = `${await simulator()}/v1/messages`;
  const thinking = { type: "enabled", budget_tokens: 1024 };
  const body = { model: "claude-haiku-4-5", max_tokens: 2000, thinking, tools: [{ name: "f", input_schema: {} }] };
  const messages = [user("Call the f tool.")];
  const [thought, call] = (await post(url, { ...body, messages })).json.content;
  const result = user([{ type: "tool_result", tool_use_id: call.id, content: "no", is_error: true }]);
  const replay = (...content) =>
    post(url, { ...body, messages: [...messages, { role: "assistant", content }, result] });
  expect((await replay(call)).json.content.at(-1).text).toBe("FAILED");
  expect((await replay({ ...thought, signature: "" }, call)).json.error.message).toBe(
    "messages.1.content.0: Invalid `signature` in `thinking` block",
  );
  expect((await post(url, { ...body, messages, tool_choice: { type: "any" } })).text).toContain("Thinking may not");
});

test("answers garbage with a client error, in every dialect", async () => {
  const url = await simulator();
  const garbage = fc.sample(fc.jsonValue(), { seed: 1, numRuns: 20 });
  const bodies = ["", "{", ...garbage.flatMap((v) => [[v], { model: "m", messages: [v], input: [v], contents: [v] }])];
  for (const path of paths) for (const body of bodies) expect((await post(url + path, body)).status).toBe(400);
  expect((await post(`${url}/model/%zz/converse`, { messages: [user([{ text: "Hi" }])] })).status).toBe(400);
  expect((await post(`${url}/elsewhere`, {})).status).toBe(404);
});

test("refuses a body that is too large or too deep, and goes on serving", async () => {
  const url = await simulator();
  expect((await chat(url, [user("x".repeat(17 * 2 ** 20))])).status).toBe(413);
  const deep = `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`;
  const tools = `[{"type":"function","name":"f","parameters":${deep}}]`;
  expect((await post(`${url}/v1/responses`, `{"model":"m","input":"Hi","tools":${tools}}`)).text).toContain(
    "too deeply",
  );
  const reply = await post(`${url}${paths[0]}?api-version=1`, { messages: [user(prompt)] });
  expect(reply.json.model).toBe("d");
  expect(reply.headers.get("x-request-id")).toMatch(/^req_/);
});
