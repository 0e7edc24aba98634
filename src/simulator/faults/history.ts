import { every, hasResults, type Message, only, type Part, type Prompt, steps } from "../conversation.ts";
import { invalid } from "../refusal.ts";
import { charactersPerToken, countInputTokens, unwrap } from "../render.ts";
import { type Fault, type Faults, refuseIf } from "./fault.ts";

function dropParts(test: (part: Part, message: Message, before?: Message) => boolean): Fault["prompt"] {
  return (prompt) => {
    prompt.messages = prompt.messages.map((message, position, all) => ({
      ...message,
      parts: message.parts.filter((part) => !test(part, message, all[position - 1])),
    }));
  };
}

/** Shares about 2,000 tokens among the long texts, each of which keeps its head and its tail. */
function truncate({ messages }: Prompt): void {
  const texts = every("text", messages);
  const results = every("result", messages);
  const lengths = [...texts.map(({ text }) => text), ...results.flatMap((result) => result.texts)].map((t) => t.length);
  const short = 1000;
  const long = lengths.filter((length) => length > short).length;
  const half = Math.floor(Math.max(short, (2000 * charactersPerToken) / long) / 2);
  const cut = (text: string) => (text.length > 2 * half ? `${text.slice(0, half)}\n${text.slice(-half)}` : text);
  for (const part of texts) part.text = cut(part.text);
  for (const result of results) result.texts = result.texts.map(cut);
}

/** Parts of the conversation that are lost on the way to the model, or refused although they are legal. */
export const historyFaults: Faults = {
  "drop-results": {
    description: "Tool results never reach the model.",
    prompt: dropParts((part) => part.type === "result"),
  },
  "drop-result-parts": {
    description: "Only the first text part of a result reaches the model.",
    prompt({ messages }) {
      for (const result of every("result", messages)) result.texts = result.texts.slice(0, 1);
    },
  },
  "drop-error-flag": {
    description: "A result loses its error flag.",
    prompt({ messages }) {
      for (const result of every("result", messages)) result.failed = false;
    },
  },
  "drop-reasoning": {
    description: "Replayed reasoning never reaches the model.",
    prompt: dropParts((part) => part.type === "reasoning"),
  },
  "drop-sibling-text": {
    description: "Assistant text beside calls is lost.",
    prompt: dropParts((part, message) => part.type === "text" && message.parts.some(({ type }) => type === "call")),
  },
  "drop-text-beside-results": {
    description: "User text beside results, or just after them, is lost.",
    prompt: dropParts(
      (part, message, before) =>
        part.type === "text" && message.role === "user" && (hasResults(message) || hasResults(before)),
    ),
  },
  "truncate-input": {
    description: "Input is silently cut to about 2,000 tokens; the middle of long text goes.",
    prompt: truncate,
  },
  "drop-system": {
    description: "Only the first system message or part reaches the model.",
    prompt({ messages }) {
      for (const [position, message] of messages.filter(({ role }) => role === "system").entries()) {
        message.parts = message.parts.slice(0, position === 0 ? 1 : 0);
      }
    },
  },
  "garble-history-calls": {
    description: "Earlier calls are rendered with double-encoded arguments, which the model then imitates.",
    prompt({ messages }) {
      for (const call of every("call", messages)) call.args = JSON.stringify(call.args);
    },
  },
  "forget-stored-response": {
    description: "previous_response_id is accepted, and the earlier turns are silently lost.",
    prompt(prompt) {
      prompt.messages = prompt.messages.filter((message) => !message.stored);
    },
  },
  "lose-stored-responses": {
    description: "A response that was to be stored is not found afterwards.",
    request(request) {
      request.store = false;
    },
  },
  "collapse-results": {
    description: "Each of a turn's results is overwritten by its last.",
    prompt({ messages }) {
      for (const { results } of steps(messages))
        for (const result of results) result.texts = results.at(-1)?.texts ?? [];
    },
  },
  "reject-replays": {
    description: "Every history with a call in it is refused, in words that name no cause.",
    request: refuseIf(({ messages }) => every("call", messages).length > 0, "Request contains an invalid argument."),
  },
  "small-context": {
    description: "Input of over 4,096 tokens is openly refused.",
    prompt(prompt) {
      if (countInputTokens(prompt) > 4096) throw invalid("This model's maximum context length is 4096 tokens.");
    },
  },
  "no-stored-responses": {
    description: "previous_response_id is openly refused.",
    request: refuseIf(({ previousId }) => Boolean(previousId), "previous_response_id is not supported."),
  },
  "reject-late-system": {
    description: "A system message after the start of the conversation is refused.",
    request: refuseIf(
      ({ messages }) =>
        messages.some(({ role }, i) => role === "system" && i > 0 && messages[i - 1]?.role !== "system"),
      "System message must be at the beginning.",
    ),
  },
  "reject-parallel-results": {
    description: "Two results for one turn are refused.",
    request: refuseIf(
      ({ messages }) => messages.some((message) => only("result", message).length > 1),
      "Conversation roles must alternate: found two tool results in a row.",
    ),
  },
  "reject-null-content": {
    description: 'Chat replies have "" beside calls, and an assistant message with null content is refused.',
    rules: { noContent: "" },
    request: refuseIf(
      ({ messages }) => messages.some((message) => message.nullContent),
      "Invalid value for 'content': expected a string, got null.",
    ),
  },
  "reject-ref-in-result": {
    description: 'A JSON result that holds a "$ref" key is refused.',
    request: refuseIf(
      ({ messages }) => every("result", messages).some(({ texts }) => /"\$ref\\*"\s*:/.test(texts.join())),
      "The referenced name in function_response.response does not match a display_name in function_response.parts.",
    ),
  },
  "reject-empty-result": {
    description: "An empty result is refused.",
    request: refuseIf(
      ({ messages }) => every("result", messages).some(({ texts }) => !texts.flatMap(unwrap).join("").trim()),
      "Tool result content must not be empty.",
    ),
  },
};
