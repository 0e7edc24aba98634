import { describe, expect, test } from "vitest";
import { bedrock, chat, claude, explain, fixed, found, gemini, lint, responses, signature } from "./bodies.ts";

const { prompt } = chat;
const step = (id, extra) => [chat.model([chat.call(id)], extra), chat.result(id)];
const withTools = (body) => ({ ...body, tools: [{ type: "function", function: { name: "get" } }] });
const answer = { role: "assistant", content: "Done." };
const withArguments = (value) =>
  chat.body(
    "m",
    prompt,
    chat.model([chat.call("a", { function: { name: "get", arguments: value } })]),
    chat.result("a"),
  );
const onBedrock = (...messages) => ({ ...bedrock.body(...messages), modelId: "amazon.nova-pro" });
const [asked, called, answered] = [
  claude.user(bedrock.text),
  claude.model(bedrock.call("a")),
  claude.user(bedrock.result("a")),
];

// Each row: a request that names no known vendor, the error that it got, and where the problem is.
describe.each([
  [
    "reasoning-dropped messages[1]",
    chat.body("m", prompt, ...step("a", { reasoning: "Hm." })),
    "thinking is enabled but reasoning_content is missing in assistant tool call message at index 1",
  ],
  [
    "block-invalid messages[1].reasoning_content",
    chat.body("m", prompt, ...step("a", { reasoning_content: "Hm." })),
    "messages.1.assistant.reasoning_content: property 'messages.1.assistant.reasoning_content' is unsupported",
  ],
  [
    "call-id messages[1].tool_calls[0]",
    chat.body("m", prompt, ...step("a_1")),
    "Tool call id was a_1 but must be a-z, A-Z, 0-9, with a length of 9.",
  ],
  [
    "call-id messages[1].tool_calls[0]",
    chat.body("m", prompt, ...step("a".repeat(41))),
    "Invalid 'messages[1].tool_calls[0].id': string too long. Expected a string with maximum length 40, but got 41.",
  ],
  [
    "call-id messages[1].tool_calls[0]",
    chat.body("m", prompt, ...step("functions.get:0")),
    "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
  ],
  [
    "call-id messages[3].tool_calls[0]",
    chat.body("m", prompt, ...step("a"), ...step("a")),
    "Duplicate value for 'tool_call_id' of a in message[4]",
  ],
  ["role-order messages[3]", chat.body("m", prompt, ...step("a"), prompt), "Unexpected role 'user' after role 'tool'"],
  [
    "role-order messages[2]",
    chat.body("m", prompt, answer, { role: "system", content: "x" }, prompt),
    "Unexpected role 'system' after role 'assistant'",
  ],
  ["role-order messages[1]", chat.body("m", prompt, answer), "Expected last role User or Tool but got assistant"],
  [
    "role-order messages[1]",
    chat.body("m", prompt, prompt),
    "Conversation roles must alternate user/assistant/user/assistant/...",
  ],
  ["role-order messages[0]", onBedrock(called, answered), "A conversation must start with a user message."],
  [
    "mixed-content messages[2].content[1]",
    onBedrock(asked, called, claude.user(bedrock.result("a"), bedrock.text)),
    "messages.2.content: Conversation blocks and tool result blocks cannot be provided in the same turn.",
  ],
  [
    "mixed-content messages[1].content[0]",
    onBedrock(asked, claude.model(bedrock.text, bedrock.call("a")), answered),
    "messages.1.content: Conversation blocks and tool use blocks cannot be provided in the same turn.",
  ],
  ["arguments-invalid messages[1].tool_calls[0]", withArguments(""), "invalid tool call arguments"],
  [
    "content-empty messages[1].tool_calls",
    chat.body("m", prompt, { ...answer, tool_calls: [] }, prompt),
    "Invalid 'messages[1].tool_calls': empty array.",
  ],
  [
    "reasoning-dropped input[1]",
    responses.body(prompt, responses.call("a"), responses.result("a")),
    "Item 'fc_a' of type 'function_call' was provided without its required 'reasoning' item: 'rs_1'.",
  ],
  [
    "reasoning-dropped messages[1].content[0]",
    {
      ...claude.body(prompt, claude.model(claude.call("a")), claude.user(claude.result("a"))),
      thinking: { type: "enabled" },
    },
    "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.",
  ],
  [
    "refused-here messages[1].content[0]",
    claude.body(prompt, claude.model(claude.thinking(signature), claude.text), prompt),
    "messages.1.content.0: Invalid `signature` in `thinking` block",
  ],
  ["refused-here messages[0]", chat.body("m", prompt), "Invalid 'messages[0].name': string does not match pattern."],
  [
    "refused-here messages[1].content[0]",
    onBedrock(asked, called, answered),
    "1 validation error detected: Value at 'messages.2.member.content.1.member.toolUse.name' failed to satisfy constraint",
  ],
])("%s", (problem, request, error) => {
  test(`is a problem only given: ${error}`, () => {
    const problems = (options) => found(request, undefined, options).filter((each) => !each.startsWith("warning"));
    expect(problems()).toEqual([]);
    expect(problems({ error: `Error: 400 ${error}` })).toEqual([problem]);
  });
});

test.each([
  "Error code: 429 - Rate limit reached for messages[0]",
  "400 messages.0.content.0.tool_result: Something that the gateway's own request had",
  "400 messages[7]: Something else",
])("an error about something else makes no problem: %s", (error) => {
  expect(found(chat.body("m", prompt), undefined, { error })).toEqual([]);
});

test("an error that names a place confirms the warning there alone", () => {
  const request = responses.body(prompt, ...["a", "b"].flatMap((id) => [responses.call(id), responses.result(id)]));
  const error = "Item 'fc_b' of type 'function_call' was provided without its required 'reasoning' item: 'rs_1'.";
  expect(found(request, undefined, { error })).toEqual([
    "reasoning-dropped input[3]",
    "warning: reasoning-dropped input[1]",
  ]);
  expect(explain(error).kind).toBe("signature-missing");
});

test("the maker's rules are problems for its own API, and warnings where another may host the model", () => {
  const request = withTools(chat.body("m", prompt, ...step("a_1")));
  const [id, reasoning] = ["call-id messages[1].tool_calls[0]", "reasoning-dropped messages[1]"];
  expect(found(request, "mistral-large-latest")).toEqual([id]);
  expect(found(request, "mistralai/Mistral-Small-3.2")).toEqual([`warning: ${id}`]);
  expect(found(request, "m", { vendor: "mistral" })).toEqual([id]);
  expect(found(request, "deepseek-v4-pro")).toEqual([reasoning]);
  expect(found(request, "deepseek-v4-pro", { vendor: "together" })).toEqual([`warning: ${reasoning}`]);
  expect(found({ ...request, thinking: { type: "disabled" } }, "deepseek-v4-pro")).toEqual([]);
  expect(found(request, "deepseek-chat")).toEqual([]);
  expect(found(request, "kimi-k2.5")).toEqual([`warning: ${reasoning}`]);
  expect(found(withTools(chat.body("deepseek-v4-pro", prompt, ...step("a", { reasoning_content: "" }))))).toEqual([]);
  expect(lint(JSON.stringify(request), "mistral-large-latest").problems[0]).toMatchObject({
    defect: "client-call-ids",
    reference: { title: expect.stringMatching(/^Mistral/) },
  });
});

test("only the newer models refuse a history that ends with their own message", () => {
  const request = claude.body(prompt, claude.model(claude.text));
  expect(found(request, "claude-opus-4-6")).toEqual(["role-order messages[1]"]);
  expect(found(request, "claude-opus-4-20250514")).toEqual(["warning: role-order messages[1]"]);
  expect(found(chat.body("mistral-large-latest", prompt, { ...answer, prefix: true }))).toEqual([]);
});

test.each([
  ["end too early", '{"a": "b'],
  ["two objects", '{"a":1}{"a":2}'],
  ["Python", "{'a': 1}"],
  ["are an object", { a: 1 }],
])("arguments that %s are a problem", (words, value) => {
  expect(lint(JSON.stringify(withArguments(value))).problems).toMatchObject([
    { rule: "arguments-invalid", message: expect.stringContaining(words) },
  ]);
});

test.each([
  ["tools-missing toolConfig", { messages: [asked, called, answered] }],
  [
    "call-id messages[1].content[0]",
    onBedrock(asked, claude.model(bedrock.call("a|b")), claude.user(bedrock.result("a|b"))),
  ],
  [
    "content-empty messages[2].content[0]",
    onBedrock(asked, called, claude.user({ toolResult: { toolUseId: "a", status: "error", content: [] } })),
  ],
  [
    "block-invalid messages[2].content[0].toolResult.content[0].json",
    onBedrock(asked, called, claude.user({ toolResult: { toolUseId: "a", content: [{ json: [] }] } })),
  ],
  [
    "block-invalid messages[2].content",
    chat.body("m", prompt, chat.model([chat.call("a")]), chat.result("a", { count: 17 })),
  ],
])("finds %s", (problem, request) => expect(found(request)).toEqual([problem]));

test("--fix removes a blank text beside a call", () => {
  const request = onBedrock(asked, claude.model({ text: "\n" }, bedrock.call("a")), answered);
  expect(found(request)).toEqual(["content-empty messages[1].content[0]"]);
  expect(fixed(request)).toEqual(onBedrock(asked, called, answered));
});

describe("another vendor's signature", () => {
  const made = (hex) => Buffer.from(hex.padEnd(60, "5"), "hex").toString("base64");
  const forms = { openai: `gAAAAA${"B".repeat(34)}`, claude: made("12a1040a4608"), gemini: made("1294070a910701") };
  const requests = {
    claude: (value) => claude.body(prompt, claude.model(claude.thinking(value), claude.text), prompt),
    gemini: (value) =>
      gemini.body(gemini.prompt, gemini.model(gemini.call("a", value)), gemini.user(gemini.result("a"))),
    openai: (value) => responses.body(prompt, responses.reasoning(value), responses.call("a"), responses.result("a")),
  };
  test.each(Object.keys(forms).flatMap((from) => Object.keys(requests).map((to) => [from, to])))(
    "from %s to %s",
    (from, to) => {
      const rule = from === "openai" ? "signature-foreign" : "warning: signature-foreign";
      expect(found(requests[to](forms[from])).map((each) => each.replace(/ \S+$/, ""))).toEqual(
        from === to ? [] : [rule],
      );
    },
  );

  test("is left to a router that wraps it", () => {
    const details = [{ type: "reasoning.encrypted", data: forms.openai, format: "openai-responses-v1" }];
    expect(
      found(chat.body("google/gemini-3.8-flash", prompt, { ...answer, reasoning_details: details }, prompt)),
    ).toEqual([]);
  });
});

test("two signed Gemini contents in a row, and two reasoning items, are accepted", () => {
  const { body, prompt: opening, model, user, call, result } = gemini;
  expect(
    found(body(opening, model(call("a", signature)), model(call("b", signature)), user(result("a"), result("b")))),
  ).toEqual([]);
  for (const id of ["rs_1", "rs_2", undefined]) {
    const items = [
      responses.reasoning("x"),
      { ...responses.reasoning("y"), id },
      responses.call("a"),
      responses.result("a"),
    ];
    expect(found({ model: "gpt-5", input: [prompt, ...items] })).toEqual([]);
  }
});

test.each([
  { model: "claude-opus-5", max_tokens: 9, messages: [prompt] },
  { model: "m", thinking: { type: "enabled", budget_tokens: 1024 }, messages: [prompt] },
  { model: "m", tools: [{ type: "web_search_20250305", name: "web_search" }], messages: [prompt] },
  { model: "m", messages: [claude.user({ type: "image", source: {} })] },
  { model: "m", messages: [prompt, claude.model(claude.call("a")), chat.result("a")] },
])("%j is taken for Anthropic's", (request) => expect(lint(JSON.stringify(request)).dialect).toBe("anthropic"));

test("an unsigned step is a warning at a gateway that signs for its clients", () => {
  const request = chat.body("google/gemini-3.8-flash", prompt, ...step("a"));
  const missing = "signature-missing messages[1].tool_calls[0]";
  expect(found(request, undefined, { vendor: "vercel" })).toEqual([`warning: ${missing}`]);
  expect(found(request, undefined, { vendor: "google-openai" })).toEqual([missing]);
});
