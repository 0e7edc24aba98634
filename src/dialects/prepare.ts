import { type Call, type Conversation, turnsOf } from "../conversation/conversation.ts";
import type { Dialect, Request, Step } from "./dialect.ts";

export function prepare(dialect: Dialect, conversation: Conversation, model: string, streamed: boolean): Request {
  let calls: Call[] = [];
  const steps = conversation.messages.map((message): Step => {
    if (message.role === "assistant") {
      const wire = message.edits.reduce(dialect.edit, message.wire);
      calls = message.edits.length > 0 ? dialect.read(wire).calls : message.calls;
      return { role: "assistant", wire };
    }
    if (message.role !== "results") return message;
    const results = message.results.map((result) => {
      const call = calls[result.call];
      if (!call) throw new Error(`A result answers call ${result.call}, but its turn has ${calls.length} calls.`);
      return { ...result, call };
    });
    return { ...message, results };
  });

  const turns = turnsOf(conversation);
  const scripted = turns.some((turn) => turn.edits.some(({ kind }) => kind === "script"));
  const request = { ...conversation, model, streamed, scripted, messages: steps };
  if (!conversation.byReference) return request;
  const messages = steps.slice(steps.findLastIndex(({ role }) => role === "assistant") + 1);
  return { ...request, messages, previousResponseId: turns.at(-1)?.responseId };
}
