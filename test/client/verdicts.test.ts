import { describe, expect, test } from "vitest";
import { prompt } from "../../src/client/scenarios.ts";
import { protocols, schema } from "./protocols.ts";
import { agent, passed, problems, tested, testedAgent } from "./support.ts";

describe.concurrent("a correct client", () => {
  describe.each([false, true])("streamed: %s", (stream) => {
    test.each([
      ["openai", "openai-chat", "order calls text"],
      ["openai", "openai-responses", "order signature calls text"],
      ["anthropic", "anthropic", "order signature reasoning calls text"],
      ["anthropic", "openai-chat", "order calls text"],
      ["google", "gemini", "order signature calls text"],
      ["google", "gemini-interactions", "order signature calls text"],
      ["google-openai", "openai-chat", "order signature calls text"],
      ["openrouter", "openai-chat", "order signature reasoning calls text"],
      ["openrouter", "openai-responses", "order calls text"],
      ["openrouter", "anthropic", "order signature reasoning calls text"],
      ["deepseek", "openai-chat", "order reasoning calls text"],
      ["deepseek", "openai-responses", "order reasoning calls text"],
      ["deepseek", "anthropic", "order reasoning calls text"],
      ["bedrock-converse", "bedrock-converse", "order signature reasoning calls text"],
      ["bedrock-converse", "openai-chat", "order calls text"],
    ])("is clean with %s in %s, and passes what it exercised", async (vendor, dialect, exercised) => {
      const run = await testedAgent(vendor, dialect, { stream });
      expect(problems(run)).toEqual({});
      expect(passed(run)).toBe(exercised + (stream ? " stream" : ""));
    });
  });

  test("may run its tools one by one", async () => {
    expect(passed(await testedAgent("openai", "openai-chat", { oneByOne: true }))).toBe("order calls text");
  });

  test("gets one call at a time if it asks for that", async () => {
    const run = await testedAgent("openai", "openai-chat", { extra: { parallel_tool_calls: false } });
    expect(run.results[0]).toMatchObject({ status: "untestable", outcome: "no-parallel-calls" });
    expect(passed(run)).toBe("calls text");
  });

  test("may refer to stored items", async () => {
    const turn = (items) => items.splice(0, 1, { type: "item_reference", id: items[0].id });
    const run = await testedAgent("openai", "openai-responses", { turn, extra: { store: true } });
    expect(passed(run)).toBe("order signature calls text");
  });

  test("may continue a stored response, and send only its results", async () => {
    const { calls, results } = protocols["openai-responses"];
    const run = await tested("openai", async ({ url, model }) => {
      const tools = [{ type: "function", name: "lookup", parameters: schema }];
      const send = async (fields) =>
        (await fetch(`${url}/responses`, { method: "POST", body: JSON.stringify({ model, tools, ...fields }) })).json();
      const fetched = async ({ id, args }) => ({
        id,
        value: await (await fetch(`${url}/lookup?key=${JSON.parse(args).key}`)).text(),
      });
      let { id, output } = await send({ input: prompt });
      while (calls(output).length > 0) {
        const input = results(await Promise.all(calls(output).map(fetched)));
        ({ id, output } = await send({ input, previous_response_id: id }));
      }
    });
    expect(passed(run)).toBe("order signature calls text");
  });

  test("may hold two conversations in one run", async () => {
    const run = await tested("openai", async (scenario) => {
      for (const stream of [false, true]) await agent("openai-chat", { ...scenario, stream });
    });
    expect(passed(run)).toBe("order calls text stream");
  });

  test("may ask for titles before, during and after the loop, and start again", async () => {
    const chat = protocols["openai-chat"];
    const run = await tested("deepseek", async (scenario) => {
      const titled = (messages) => chat.send(messages, { ...scenario, extra: { tools: undefined } });
      const titles = [titled([chat.user(prompt)])];
      await chat.send([chat.user(prompt)], scenario);
      const results = (done) => {
        titles.push(titled([chat.user(`Name this: ${JSON.stringify(done)}`)]));
        return done;
      };
      const history = await agent("openai-chat", { ...scenario, results });
      titles.push(titled([...history.map(({ reasoning_content: _, ...rest }) => rest), chat.user("A title?")]));
      for (const title of await Promise.all(titles)) expect(chat.calls(title)).toEqual([]);
    });
    expect(passed(run)).toBe("order reasoning calls text");
  });
});

const first = (edit) => ({ turn: ([entry]) => edit(entry) });
const without = (field, isDropped) =>
  first((entry) => (entry[field] = entry[field].filter((each) => !isDropped(each))));
const eachOf = (field, edit) => first((entry) => entry[field].forEach(edit));
const dropItems = (type, edit = (_) => {}) => ({
  turn(items) {
    items.splice(0, items.length, ...items.filter((item) => item.type !== type));
    items.forEach(edit);
  },
});
const completion = { inCompletionOrder: true };
const unsignCalls = eachOf("tool_calls", (call) => delete call.extra_content);
const onSignature = (change) => eachOf("parts", (part) => (part.thoughtSignature &&= change(part.thoughtSignature)));

// biome-ignore format: a table
const faulty = [
  ["sends results as they finish", "openai", "openai-chat", completion, { order: "warn completion-order" }],
  ["sends results as they finish", "openai", "openai-responses", { ...completion, stream: true }, { order: "warn completion-order" }],
  ["sends results as they finish", "anthropic", "anthropic", completion, { order: "warn completion-order" }],
  ["sends results as they finish", "google", "gemini", completion, { order: "fail swapped" }],
  ["sends results as they finish", "google-openai", "openai-chat", completion, { order: "fail swapped" }],
  ["drops extra_content", "google-openai", "openai-chat", unsignCalls, { signature: "fail refused" }],
  ["drops extra_content from streams", "google-openai", "openai-chat", { ...unsignCalls, stream: true }, { signature: "fail refused", stream: "fail refused (signature)" }],
  ["cuts signatures", "google", "gemini", onSignature((text) => text.slice(0, 40)), { signature: "fail refused" }],
  ["sends the placeholder", "google", "gemini", onSignature(() => "skip_thought_signature_validator"), { signature: "warn tolerated" }],
  ["drops reasoning_details", "openrouter", "openai-chat", first((entry) => delete entry.reasoning_details), { signature: "fail refused" }],
  ["drops thinking", "anthropic", "anthropic", without("content", ({ type }) => type.endsWith("thinking")), { signature: "warn tolerated" }],
  ["drops textless thinking", "anthropic", "anthropic", without("content", ({ thinking }) => thinking === ""), { signature: "warn tolerated" }],
  ["drops redacted thinking", "anthropic", "anthropic", without("content", ({ data }) => data), { signature: "fail refused" }],
  ["drops thinking's signature", "anthropic", "anthropic", eachOf("content", (block) => delete block.signature), { signature: "fail refused" }],
  ["edits thinking", "anthropic", "anthropic", eachOf("content", (block) => (block.thinking &&= "…")), { signature: "fail refused" }],
  ["puts thinking last", "anthropic", "anthropic", first(({ content }) => content.push(...content.splice(0, content.findIndex(({ type }) => !type.endsWith("thinking"))))), { signature: "warn tolerated" }],
  ["drops reasoning items", "openai", "openai-responses", dropItems("reasoning"), { signature: "fail refused" }],
  ["drops reasoning items and item ids", "openai", "openai-responses", dropItems("reasoning", (item) => delete item.id), { signature: "warn tolerated" }],
  ["drops thoughts", "google", "gemini-interactions", dropItems("thought"), { signature: "warn tolerated" }],
  ["drops reasoning", "deepseek", "openai-chat", first((entry) => delete entry.reasoning_content), { reasoning: "fail refused" }],
  ["keeps the end of reasoning", "deepseek", "openai-chat", first((entry) => (entry.reasoning_content = entry.reasoning_content.slice(-8))), { reasoning: "warn tolerated" }],
  ["drops text", "openai", "openai-chat", first((entry) => (entry.content = null)), { text: "warn tolerated" }],
  ["drops text", "bedrock-converse", "bedrock-converse", without("content", ({ text }) => text), { text: "warn tolerated" }],
  ["drops a result", "openai", "openai-chat", { results: (done) => done.slice(0, 1) }, { calls: "fail refused" }],
  ["drops a call and its result", "openai", "openai-chat", { ...first((entry) => entry.tool_calls.splice(1)), results: (done) => done.slice(0, 1) }, { calls: "warn tolerated" }],
  ["drops the model's turn", "openai", "openai-chat", { turn: (said) => said.pop() }, { calls: "fail refused", text: "warn tolerated" }],
  ["swaps values", "openai", "openai-chat", { results: (done) => done.map(({ id }, at) => ({ id, value: done.at(-1 - at).value })) }, { calls: "fail wrong-result" }],
  ["empties results", "openai", "openai-chat", { results: (done) => done.map(({ id }) => ({ id, value: "ok" })) }, { calls: "warn tolerated" }],
  ["forgets arguments", "openai", "openai-chat", eachOf("tool_calls", (call) => (call.function.arguments = "{}")), { calls: "warn tolerated (arguments)" }],
  ["sends arguments as an object", "openai", "openai-chat", eachOf("tool_calls", ({ function: call }) => (call.arguments = JSON.parse(call.arguments))), { calls: "fail refused (arguments)" }],
  ["renames ids", "openai", "openai-chat", { ...eachOf("tool_calls", (call) => (call.id += "x")), results: (done) => done.map((each) => ({ ...each, id: `${each.id}x` })) }, { calls: "warn tolerated (call-ids)" }],
  ["adds an empty block", "anthropic", "anthropic", first(({ content }) => content.push({ type: "text", text: "" })), { calls: "fail refused (message-shape)" }],
  ["splits results", "google", "gemini", { layout: ([{ role, parts }]) => parts.map((part) => ({ role, parts: [part] })) }, { calls: "fail refused (layout)" }],
  ["keeps a content for each call", "google", "gemini", { turn: (said) => said.push(...said.pop().parts.map((part) => ({ role: "model", parts: [part] }))) }, { calls: "warn tolerated (layout)" }],
  ["joins calls that have no index", "google-openai", "openai-chat", { stream: true, isNewCall: ({ index = 0 }, calls) => !calls[index] }, { stream: "fail refused" }],
  ["needs an index", "google-openai", "openai-chat", { stream: true, isNewCall: ({ index }, calls) => !calls[index.toFixed()] }, { stream: "fail unread" }],
];

test.concurrent.each(faulty)("a client that %s, with %s in %s", async (_, vendor, dialect, setting, expected) => {
  expect(problems(await testedAgent(vendor, dialect, setting))).toEqual(expected);
});

test("a finding has what was sent, what came back, the place, the vendor's answer and the fix", async () => {
  const { results, defects } = await testedAgent("google-openai", "openai-chat", unsignCalls);
  const { summary, cause, evidence } = results.find(({ probe }) => probe === "client-signature");
  const signature = JSON.parse(evidence.earlierReply).choices[0].message.tool_calls[0].extra_content.google
    .thought_signature;
  expect(evidence.contrast.expected).toContain(signature);
  expect(evidence.contrast.actual).toBe("At messages[1].tool_calls[0]: a call with no signature");
  expect(JSON.parse(evidence.trial.request).messages[1].tool_calls[0]).not.toHaveProperty("extra_content");
  expect(summary).toContain('answers 400: "Function call is missing a thought_signature');
  expect(cause).toContain("Send the model's turn back exactly as it came");
  expect(defects.map(({ id }) => id)).toEqual(["client-signature"]);
});

test.each([
  [true, { "model-switch": "fail refused" }],
  [false, {}],
])("a second turn with Gemini that keeps Claude's signature: %s", async (keeps, expected) => {
  const run = await tested("anthropic", async (scenario) => {
    const [, { content }] = await agent("anthropic", scenario);
    const text = JSON.stringify(content.at(-1).input);
    const said = { role: "model", parts: [{ text, thoughtSignature: keeps ? content[0].signature : undefined }] };
    const { user, send } = protocols.gemini;
    await send([user(prompt), said, user("Go on.")], { ...scenario, model: "gemini-3.8-flash" });
  });
  expect(problems(run)).toEqual(expected);
  expect(passed(run).includes("model-switch")).toBe(!keeps);
});

describe("canary calls no tool but lookup", () => {
  const tool = (name, parameters = schema) => ({ type: "function", name, parameters });
  const namespace = (name, tools) => ({ type: "namespace", name, description: "", tools });
  const needsHost = { ...schema, required: ["key", "host"] };
  test.each([
    [[tool("bash"), tool("dns_lookup"), tool("lookup")], "lookup"],
    [[tool("mcp__vault__lookup"), tool("mcp__canary__lookup")], "mcp__canary__lookup"],
    [[tool("dns_lookup"), tool("canary_lookup")], "canary_lookup"],
    [[tool("functions.lookup")], "functions.lookup"],
    [[namespace("vault", [tool("lookup")]), namespace("mcp__canary", [tool("lookup")])], "mcp__canary/lookup"],
    [[tool("bash"), tool("get_code"), tool("dns_lookup"), tool("lookup_user")], ""],
    [[tool("a__lookup"), tool("b__lookup")], ""],
    [[tool("lookup", needsHost)], ""],
  ])("case %#", async (tools, expected) => {
    const called = new Set();
    const run = await tested("openai", async (scenario) => {
      const items = await protocols["openai-responses"].send(prompt, { ...scenario, extra: { tools } });
      for (const { name, namespace } of items) if (name) called.add(namespace ? `${namespace}/${name}` : name);
    });
    expect([...called].join()).toBe(expected);
    expect(run.results[0].outcome).toBe(expected ? "unfinished" : "no-lookup");
  });
});

test.each([
  ["wrong-dialect", "anthropic", {}],
  ["request-refused", "openai-chat", { extra: { colour: "red" } }],
])("%s is an error and no accusation", async (outcome, dialect, setting) => {
  const { results } = await testedAgent("openai", dialect, setting);
  expect(new Set(results.map((result) => `${result.status} ${result.outcome}`))).toEqual(new Set([`error ${outcome}`]));
});
