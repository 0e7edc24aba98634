import { every, type Message, type Part, steps, textOf } from "../conversation.ts";
import type { Faults } from "./fault.ts";

function remove(messages: Message[], lost: (Part | undefined)[]): void {
  for (const message of messages) message.parts = message.parts.filter((part) => !lost.includes(part));
}

/** A whole part of the request is lost, so that the model only seems to be at fault. */
export const lossFaults: Faults = {
  "drop-tools": {
    description: "The tools and the tool choice never reach the model.",
    prompt(prompt) {
      prompt.tools = [];
      prompt.choice = "auto";
    },
  },
  "drop-parameters": {
    description: "Tools reach the model without their parameters.",
    prompt({ tools }) {
      for (const tool of tools) tool.schema = { type: "object", properties: {} };
    },
  },
  "drop-system-prompt": {
    description: "No system text reaches the model.",
    prompt(prompt) {
      prompt.messages = prompt.messages.filter(({ role }) => role !== "system");
    },
  },
  "drop-earlier-calls": {
    description: "The calls in the history never reach the model, though their results do.",
    prompt: ({ messages }) => remove(messages, every("call", messages)),
  },
  "drop-calls-beside-text": {
    description: "The calls of a turn that also has text never reach the model.",
    prompt: ({ messages }) => remove(messages, every("call", messages.filter(textOf))),
  },
  "drop-parallel-calls": {
    description: "Only the first call of a turn in the history reaches the model, with its result.",
    prompt({ messages }) {
      for (const { calls, results } of steps(messages)) {
        const kept = results.find(({ id }) => id === calls[0]?.id);
        remove(messages, [...calls.slice(1), ...results.filter((result) => result !== kept)]);
      }
    },
  },
  "collapse-calls": {
    description: "A turn's calls to one tool are collapsed into the last of them.",
    prompt({ messages }) {
      for (const { calls } of steps(messages))
        remove(
          messages,
          calls.filter((call) => call !== calls.findLast(({ name }) => name === call.name)),
        );
    },
  },
  "drop-signed-reasoning": {
    description: "Signed reasoning is removed before the vendor sees the request.",
    request: ({ messages }) =>
      remove(
        messages,
        every("reasoning", messages).filter(({ signature }) => signature),
      ),
  },
  "drop-textless-reasoning": {
    description: "Signed reasoning without text is removed before the vendor sees the request.",
    request: ({ messages }) =>
      remove(
        messages,
        every("reasoning", messages).filter(({ text }) => !text),
      ),
  },
  "withhold-reasoning": {
    description: "Replayed reasoning is removed before the vendor sees the request, so DeepSeek refuses it.",
    request: ({ messages }) => remove(messages, every("reasoning", messages)),
  },
  "ignore-token-cap": {
    description: "The token cap is accepted and has no effect.",
    request(request) {
      if (request.maxTokens !== undefined) request.maxTokens = 32_000;
    },
  },
};
