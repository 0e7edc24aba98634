import { onTestFinished } from "vitest";
import { startSimulator } from "../../src/simulator/index.ts";

export const codes = { Paris: "K7Q2ZP", Tokyo: "M3X9QD" };
export const prompt = "Call get_code for every city at once. Then answer in this form: Paris=<code>, Tokyo=<code>";
export const rightAnswer = "Paris=K7Q2ZP, Tokyo=M3X9QD";
export const citySchema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

/** A simulator that stops when the test ends. */
export async function start(options = {}) {
  const started = await startSimulator(options);
  onTestFinished(started.close);
  return started;
}

/** The origin of one with these faults. It may call the tests' made-up tools. */
export const simulator = async (...faults) => (await start({ faults, allowedTools: "all" })).url;

export async function post(url, body, headers = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get("content-type") === "application/json";
  return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
}

export const user = (content) => ({ role: "user", content });
export const chatTool = (name, parameters) => ({ type: "function", function: { name, parameters } });
export const chatResult = (call, content) => ({ role: "tool", tool_call_id: call.id, content });

export const chat = (url, messages, fields, headers) =>
  post(
    `${url}/v1/chat/completions`,
    { model: "m", messages, tools: [chatTool("get_code", citySchema)], ...fields },
    headers,
  );

export const messageOf = (reply) => reply.json.choices[0].message;

/** A real opening, then its results in reverse order. */
export async function chatHistory(url, fields, text = prompt) {
  const turn = messageOf(await chat(url, [user(text)], fields));
  const results = turn.tool_calls.map((call) => chatResult(call, codes[JSON.parse(call.function.arguments).city]));
  return [user(text), turn, ...results.reverse()];
}

/** Plays a conversation to its end, answering each call with `resultOf`. */
export async function play(url, text, tools, resultOf, fields = {}) {
  const messages = [user(text)];
  const calls = [];
  while (messages.length < 20) {
    const turn = messageOf(await chat(url, messages, { tools, ...fields }));
    if (!turn.tool_calls) return { calls, answer: turn.content };
    calls.push(turn.tool_calls.map((call) => call.function.arguments));
    messages.push(
      turn,
      ...turn.tool_calls.map((call) => chatResult(call, resultOf(JSON.parse(call.function.arguments || "{}")))),
    );
  }
  throw new Error("The model never stopped calling.");
}

export const chainPrompt =
  "Call the follow tool with the key ABC123. Each result is the next key: call follow again with it, one at a time, until a result says END.";
export const followTool = chatTool("follow", { type: "object", properties: { key: { type: "string" } } });
export const storePrompt = (json) => `Call the store tool once with exactly these arguments:\n${json}`;

export const itemTool = chatTool("mcp__lab__get_item", {
  type: "object",
  properties: {
    nested: { type: "object", properties: { inner: { const: "A" } }, required: ["inner"] },
    linked: { $ref: "#/$defs/link" },
    either: { anyOf: [{ type: "null" }, { type: "string", enum: ["C"] }] },
    title: { enum: ["D"] },
    note: { type: "string" },
  },
  required: ["nested", "linked", "either", "title"],
  $defs: { link: { enum: ["B"] } },
});
