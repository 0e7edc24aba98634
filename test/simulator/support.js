import { onTestFinished } from "vitest";
import { startSimulator } from "../../src/simulator/index.ts";

export const codes = { Paris: "K7Q2ZP", Tokyo: "M3X9QD" };
export const prompt = "Call get_code for every city at once. Then answer in this form: Paris=<code>, Tokyo=<code>";
export const rightAnswer = "Paris=K7Q2ZP, Tokyo=M3X9QD";
export const citySchema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };

/** The origin of a simulator that stops when the test ends. */
export async function simulator(...faults) {
  const { url, close } = await startSimulator({ faults });
  onTestFinished(close);
  return url;
}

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
