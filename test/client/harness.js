// A small chat client for `canary client`. Its arguments name what it does wrong.

import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";

const { CANARY_URL, CANARY_MODEL: model, CANARY_PROMPT, OPENAI_BASE_URL } = process.env;
const does = (habit) => process.argv.includes(habit);
const forever = () => new Promise(() => setInterval(() => {}, 1000));

appendFileSync(
  "runs.jsonl",
  `${JSON.stringify({ pid: process.pid, env: process.env, args: process.argv.slice(2) })}\n`,
);
if (does("leave-children")) {
  const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
  for (const detached of [false, true]) {
    const child = spawn(process.execPath, ["-e", stubborn], { detached, stdio: "inherit" });
    appendFileSync("runs.jsonl", `${JSON.stringify({ pid: child.pid })}\n`);
    child.unref();
  }
}
if (does("never-connect")) {
  console.error(`Cannot log in with ${process.argv.at(-1)}`);
  process.exit(0);
}

const tools = [{ type: "function", function: { name: "lookup", parameters: { properties: { key: {} } } } }];
const messages = [{ role: "user", content: CANARY_PROMPT }];
for (;;) {
  const body = JSON.stringify({ model, messages, tools });
  const reply = await fetch(`${OPENAI_BASE_URL}/chat/completions`, { method: "POST", body });
  const { message } = (await reply.json()).choices[0];
  if (does("crash")) throw new Error("The agent broke");
  if (does("hang")) {
    appendFileSync("hanging", "");
    await forever();
  }
  if (!message.tool_calls) break;
  if (does("drop-reasoning")) delete message.reasoning_content;
  messages.push(message);
  for (const { id, function: call } of message.tool_calls) {
    const value = await fetch(`${CANARY_URL}/lookup?key=${JSON.parse(call.arguments).key}`);
    messages.push({ role: "tool", tool_call_id: id, content: await value.text() });
  }
}
