// Faults so gross that the controls fail too, rebuilt as proxies before the simulator.

import { describe, expect, test } from "vitest";
import { exitCode } from "../../src/results/exit-code.ts";
import { Random } from "../../src/simulator/random.ts";
import { canary, scratch } from "../support/cli.ts";
import { allDialects, probe, signingModels, simulate, verdicts } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

/** `request` changes the body in place, or returns [status, body] to send. `answer` returns the reply's new text. */
async function gateway({ request, answer, faults = [] }) {
  const upstream = await simulate(...faults);
  const proxy = await serve(async (sent, response) => {
    const body = JSON.parse(sent.text);
    const own = request?.(body, sent);
    if (Array.isArray(own)) return reply(response, own[0], own[1], { "retry-after": "0" });
    const { status, bytes } = await forward({ url: sent.url, text: JSON.stringify(body) }, upstream);
    const changed = status === 200 ? answer?.(String(bytes), body) : undefined;
    if (changed === reset) return response.destroy();
    reply(response, status, changed ?? bytes);
  });
  return proxy.baseUrl;
}

const reset = Symbol("reset");
const error = (status, message) => [status, { error: { message } }];
const defects = ({ results }) => [
  ...new Set(results.flatMap(({ status, defect }) => (status === "fail" ? defect : []))),
];
const exit = ({ results }) => exitCode(results, { changes: [], gaps: [] }, "fail");
const hasResults = ({ messages }) => messages.at(-1).role === "tool";
const withoutContent = (text) => text.replace(/"content":"[^"]+"/g, '"content":""');

const samples = {
  "an assistant's text in parts makes its calls vanish": {
    defect: "calls-lost-beside-text",
    probe: "earlier-calls:beside-text",
    request(body) {
      const hasParts = ({ role, content }) => role === "assistant" && Array.isArray(content);
      if (!body.messages.some(hasParts)) return;
      body.messages = body.messages.map(({ role, content }) => ({ role: role === "tool" ? "user" : role, content }));
    },
  },
  "tools never go upstream": {
    defect: "tool-definitions",
    request(body) {
      body.tools = body.tool_choice = body.parallel_tool_calls = undefined;
    },
  },
  "earlier calls are left out, and their results become user text": {
    defect: "earlier-calls",
    request(body) {
      body.messages = body.messages
        .filter(({ tool_calls }) => !tool_calls)
        .map((message) => (message.role === "tool" ? { role: "user", content: message.content } : message));
    },
  },
  "only the first of a turn's calls goes upstream": {
    defect: "parallel-call-lost",
    request(body) {
      const lost = body.messages.flatMap(({ tool_calls }) => tool_calls?.splice(1) ?? []).map(({ id }) => id);
      body.messages = body.messages.filter(({ tool_call_id }) => !lost.includes(tool_call_id));
    },
  },
  "a 502 wraps the upstream's refusal of a schema": {
    defect: "refusal-wrapped",
    probe: "tool-schema:basic",
    request: (_, { text }) => text.includes("$defs") && error(502, 'Google API error 400: Unknown name "$defs"'),
  },
  "a 502 wraps the refusal of every tool": {
    defect: "refusal-wrapped",
    request: ({ tools }) => tools && error(502, 'Google API error 400: Unknown name "additionalProperties"'),
  },
  "signed thinking without text is removed": {
    defect: "signed-reasoning-lost",
    entry: { dialect: "anthropic", models: "claude-opus-5" },
    probe: "signature-corrupt",
    request({ messages }) {
      for (const message of messages.filter(({ role }) => role === "assistant"))
        message.content = message.content.filter(({ thinking }) => thinking !== "");
    },
  },
  "Gemini's signature is replaced by the placeholder": {
    defect: "signed-reasoning-lost",
    entry: { dialect: "gemini", models: signingModels.gemini },
    probe: "signature-corrupt",
    request({ contents }) {
      for (const part of contents.flatMap(({ parts }) => parts).filter(({ functionCall }) => functionCall))
        part.thoughtSignature = "skip_thought_signature_validator";
    },
  },
  "every request with a result is a 500": {
    defect: "request-crash",
    entry: { models: signingModels.gemini },
    request: (body) => hasResults(body) && error(500, "TypeError"),
  },
  "DeepSeek's reasoning is not passed on": {
    defect: "reasoning-not-forwarded",
    entry: { models: "deepseek-v4-pro" },
    request({ messages }) {
      for (const message of messages) message.reasoning_content = undefined;
    },
  },
  "every stream is a 503": {
    defect: "stream-crash",
    stream: true,
    request: ({ stream }) => stream && error(503, "Service Unavailable"),
  },
  "every stream is reset": {
    defect: "stream-broken",
    stream: true,
    answer: (_, { stream }) => (stream ? reset : undefined),
  },
  "replies with two calls are cut": {
    defect: "reply-broken",
    answer: (text) => (text.match(/"type":"function"/g)?.length > 1 ? text.slice(0, 200) : text),
  },
  "answers to results are empty": {
    defect: "reply-broken",
    answer: (text, body) => (hasResults(body) ? withoutContent(text) : text),
  },
};

describe.each(Object.entries(samples))("%s", (_, { defect, entry, probe: name = "tool-order", stream, ...proxy }) => {
  const run = async (changes) => probe({ baseUrl: await gateway(changes), ...entry }, { probe: [name], stream });

  test(`is ${defect}, also when only ${name} was asked for`, async () => {
    const found = await run(proxy);
    expect([defects(found), exit(found)]).toEqual([[defect], 1]);
    const finding = found.results.find(({ status }) => status === "fail");
    expect(finding).toMatchObject({ cause: expect.any(String), evidence: { trial: { curl: expect.any(String) } } });
    const others = found.results.filter((result) => result !== finding);
    expect(others.map(({ blockedByDefect }) => blockedByDefect)).toEqual(others.map(() => defect));
  });

  test("and its control passes", async () => {
    expect(Object.values(verdicts(await run({})))).toEqual([expect.stringMatching(/^pass/)]);
  });
});

test("calls that vanish beside text parts are found though the model also passed over plain text", async () => {
  const { request } = samples["an assistant's text in parts makes its calls vanish"];
  const hasPlainText = ({ messages }) =>
    messages.some(({ content, tool_calls }) => tool_calls && content && typeof content === "string");
  const isLookup = ({ messages }) => messages[0].content.startsWith("Get the");
  const answer = (text, body) =>
    hasPlainText(body) && isLookup(body) ? text.replace(/"content":"[^"]+"/, '"content":"I do not know."') : text;
  const baseUrl = await gateway({ request, answer });
  const run = await probe({ baseUrl }, { probe: ["sibling-text:basic", "earlier-calls:beside-text"] });
  expect(verdicts(run)["earlier-calls:beside-text"]).toBe("fail dropped-beside-text");
});

test("a model that pairs results by the prompt's order does not hide that its calls are dropped", async () => {
  const { request } = samples["earlier calls are left out, and their results become user text"];
  const answer = (text, { messages: [prompt, ...results] }) => {
    const cities = prompt.content.match(/\w+(?==<code>)/g) ?? [];
    if (results.length === 0 || results.length !== cities.length) return text;
    const content = cities.map((city, at) => `${city}=${results[at].content}`).join(", ");
    return JSON.stringify({ ...JSON.parse(text), choices: [{ finish_reason: "stop", message: { content } }] });
  };
  const run = await probe(
    { baseUrl: await gateway({ request, answer }) },
    { probe: ["tool-order", "earlier-calls:basic"] },
  );
  expect(verdicts(run)["earlier-calls"]).toBe("fail dropped");
});

const counts = {
  "only the text of messages": (text, { messages }) =>
    text.replace(
      /"prompt_tokens":\d+/,
      `"prompt_tokens":${JSON.stringify(messages.flatMap(({ role, content }) => (role === "system" ? [] : content))).length}`,
    ),
  nothing: (text) => text.replace(/"prompt_tokens":\d+/, '"prompt_tokens":0'),
};

describe.each(Object.entries(counts))("behind a gateway that counts %s", (_, answer) => {
  test.each(["weak-model", "guessing-model", "no-tool-calls"])("%s is no fail", async (fault) => {
    const baseUrl = await gateway({ answer, faults: [fault] });
    const asked = ["tool-order", "tool-definitions", "system-prompt", "earlier-calls", "request-crash", "cutoff:basic"];
    expect(defects(await probe({ baseUrl, concurrency: 1 }, { probe: asked }))).toEqual([]);
  });
});

test("a model that ends its turn at once is no fail", async () => {
  const silent = (text) => withoutContent(text).replace(/"(completion|total)_tokens":\d+/g, '"$1_tokens":1');
  const baseUrl = await gateway({ answer: (text, body) => (hasResults(body) ? silent(text) : text) });
  expect(defects(await probe({ baseUrl }, { probe: ["tool-order"] }))).toEqual([]);
});

test("silence wherever tools are offered may be the model's, so it is a warning", async () => {
  const mute = (text) => text.replace(/"tool_calls":\[.*\}\}\]/, '"tool_calls":[]').replace('"tool_calls"}', '"stop"}');
  const baseUrl = await gateway({ answer: (text, { stream }) => (stream ? "data: [DONE]\n\n" : mute(text)) });
  expect(verdicts(await probe({ baseUrl }, { probe: ["tool-order"] }), ["fail", "warn"])).toEqual({
    "request-crash": "warn silent",
  });
});

test("a 502 around the refusal of an invalid request is a warning", async () => {
  const upstream = await simulate();
  const { baseUrl } = await serve(async (sent, response) => {
    const { status, bytes } = await forward(sent, upstream);
    reply(response, status === 400 ? 502 : status, bytes);
  });
  const run = await probe({ baseUrl, dialect: "gemini", models: signingModels.gemini }, { probe: ["signature"] });
  expect(verdicts(run, ["fail", "warn", "error"])).toEqual({ "signature-corrupt": "warn wrapped" });
});

test("a gateway that keeps signatures for its clients does not lose them", async () => {
  const kept = new Map();
  const baseUrl = await gateway({
    request({ messages }) {
      for (const turn of messages.filter(({ role }) => role === "assistant"))
        turn.content = kept.get(turn.content.at(-1).id) ?? turn.content;
    },
    answer(text) {
      const { content } = JSON.parse(text);
      kept.set(content.at(-1).id, content);
    },
  });
  const run = await probe(
    { baseUrl, dialect: "anthropic", models: signingModels.anthropic },
    { probe: ["signature-corrupt"] },
  );
  expect(verdicts(run)).toEqual({ "signature-corrupt": "warn unchecked" });
});

test.each([
  [500, 1],
  [502, 2],
  [200, 3],
])("half of all requests ending in a broken %i at random is no fail", async (status, seed) => {
  const random = new Random(seed);
  const baseUrl = await gateway({ request: () => random.chance(0.5) && [status, '{"choices":['] });
  const asked = ["tool-order", "tool-choice", "request-crash", "stream-crash"];
  expect(defects(await probe({ baseUrl }, { probe: asked }))).toEqual([]);
});

test.each(allDialects)("%s: these checks send nothing of their own to a healthy endpoint", async (dialect) => {
  const entry = { dialect, baseUrl: await simulate(), models: signingModels[dialect] };
  const usual = ["tool-order", "tool-schema:basic", "system-messages:basic", "parallel-calls"];
  const checks = ["tool-definitions", "system-prompt", "earlier-calls:basic", "request-crash", "stream-crash"];
  const [before, after] = await Promise.all(
    [usual, [...usual, ...checks]].map((names) => probe(entry, { probe: names })),
  );
  expect(after.usage.requests).toBe(before.usage.requests);
  expect(after.results.filter(({ status }) => status !== "pass")).toEqual([]);
});

test("a whole run that decides almost nothing says so first and exits with 3, and a narrow one does not", async () => {
  const baseUrl = await gateway({ request: ({ tools }) => tools && error(400, "This model does not support tools") });
  const run = (...more) => canary(["probe", "--base-url", baseUrl, "--model", "m", ...more], { cwd: scratch() });
  const [whole, narrow] = await Promise.all([run(), run("--probe", "tool-order")]);
  expect([whole.code, narrow.code]).toEqual([3, 0]);
  expect(whole.stdout).toMatch(/^UNDECIDED.* only 0 of \d+ cases[\s\S]*Tools are refused/);
});

describe.each([
  ["drop-tools", "tool-definitions"],
  ["drop-parameters", "tool-parameters-lost"],
  ["drop-earlier-calls", "earlier-calls"],
  ["collapse-calls", "parallel-call-lost"],
  ["empty-answers", "reply-broken"],
])("%s is found as the cause when only tool-order was asked for", (fault, defect) => {
  test.each(allDialects)("%s", async (dialect) => {
    const entry = { dialect, baseUrl: await simulate(fault), models: signingModels[dialect] };
    const run = await probe(entry, { probe: ["tool-order"] });
    expect([defects(run), run.results[0].blockedByDefect]).toEqual([[defect], defect]);
  });
});

const afterResult = (body) => JSON.stringify(body.messages).includes('"tool_result"');

test.each([
  [
    "reply-broken",
    { answer: (text, body) => (afterResult(body) ? text.replace(/"text":"[^"]+"/g, '"text":""') : text) },
  ],
  ["request-crash", { request: (body) => afterResult(body) && error(500, "Internal error") }],
])("%s after every result is not put down to the image in one", async (defect, fault) => {
  const run = await probe(
    { dialect: "anthropic", baseUrl: await gateway(fault), models: "claude-haiku-4-5" },
    { probe: ["result-image", "tool-result:basic", "request-crash"] },
  );
  expect(run.defects.map(({ id }) => id)).toEqual([defect]);
});

test("a crash whose message names a call id is no refusal of ids", async () => {
  const baseUrl = await gateway({ request: (body) => hasResults(body) && error(500, "KeyError: 'tool_call_id'") });
  expect(defects(await probe({ baseUrl }, { probe: ["call-ids:basic", "tool-order"] }))).toEqual(["request-crash"]);
});
