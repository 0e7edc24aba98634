import OpenAI from "openai";
import { adapter, description, lookup, model, prompt } from "./lookup.mjs";

const { completions } = new OpenAI().chat;
const parameters = { type: "object", properties: { key: { type: "string" } }, required: ["key"] };
const declared = { name: "lookup", description, parameters };
const messages = [{ role: "user", content: prompt }];

if (adapter === "runTools") {
  const tools = [{ type: "function", function: { ...declared, function: lookup, parse: JSON.parse } }];
  await completions.runTools({ model, messages, tools }).done();
} else {
  const tools = [{ type: "function", function: declared }];
  for (;;) {
    const { message } = (await completions.stream({ model, messages, tools }).finalChatCompletion()).choices[0];
    if (!message.tool_calls?.length) break;
    const answer = async ({ id, function: call }) => ({
      role: "tool",
      tool_call_id: id,
      content: await lookup(JSON.parse(call.arguments)),
    });
    messages.push(message, ...(await Promise.all(message.tool_calls.map(answer))));
  }
}
