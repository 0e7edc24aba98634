// A bare chat client for `canary client`, with a system prompt of the size in its argument.
// It logs its own time: how long it ran, less the time that it waited for canary.
import { appendFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";

const { CANARY_URL, CANARY_MODEL: model, CANARY_PROMPT, OPENAI_BASE_URL } = process.env;
let waitedMs = 0;
process.on("exit", () => appendFileSync("client-ms", `${performance.now() - waitedMs}\n`));

async function ask(url, body) {
  const started = performance.now();
  const reply = await new Promise((resolve) => request(url, { method: body ? "POST" : "GET" }, resolve).end(body));
  const answer = await text(reply);
  waitedMs += performance.now() - started;
  return answer;
}

const tools = [{ type: "function", function: { name: "lookup", parameters: { properties: { key: {} } } } }];
const messages = [
  { role: "system", content: "".padEnd(Number(process.argv[2]), "Keep to the rules of the house.\n") },
  { role: "user", content: CANARY_PROMPT },
];
for (;;) {
  const reply = await ask(`${OPENAI_BASE_URL}/chat/completions`, JSON.stringify({ model, messages, tools }));
  const { message } = JSON.parse(reply).choices[0];
  if (!message.tool_calls) break;
  messages.push(message);
  for (const { id, function: call } of message.tool_calls) {
    const content = await ask(`${CANARY_URL}/lookup?key=${JSON.parse(call.arguments).key}`);
    messages.push({ role: "tool", tool_call_id: id, content });
  }
}
