import { type Part, type Prompt, type Request, turnStart } from "./conversation.ts";
import { reasonsOpenly } from "./families.ts";
import { isObject, readJson, writeJson } from "./json.ts";

export const charactersPerToken = 4;

const envelopeKeys = ["output", "content", "result", "text", "error"];

/** A copy of the request with only what a chat template would show: no signatures, no stale reasoning. */
export function render(request: Request): Prompt {
  const { messages, tools, choice, parallel, json } = request;
  const reasoningFrom = reasonsOpenly(request) ? turnStart(messages) : messages.length;
  const shown = messages.map((message, position) => ({
    ...message,
    parts: message.parts.filter((part) => part.type !== "reasoning" || position > reasoningFrom).map(renderPart),
  }));
  return { messages: shown, tools: tools.map((tool) => ({ ...tool })), choice, parallel, json };
}

function renderPart(part: Part): Part {
  if (part.type === "result") return { ...part, texts: part.texts.flatMap(unwrap) };
  return { ...part, signature: undefined };
}

/** The text inside the JSON envelopes that dialects and gateways put around a result. */
export function unwrap(value: unknown): string[] {
  if (typeof value === "string") {
    const inner = /^\s*["[{]/.test(value) ? readJson(value) : undefined;
    return inner === undefined ? [value] : unwrap(inner);
  }
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap(unwrap);
  if (isObject(value)) {
    const keys = Object.keys(value).filter((key) => key !== "name" && key !== "type");
    const isEnvelope = keys.length > 0 ? keys.every((key) => envelopeKeys.includes(key)) : writeJson(value) === "{}";
    if (isEnvelope) return keys.flatMap((key) => unwrap(value[key]));
  }
  return [writeJson(value)];
}

function spelled(part: Part): string {
  if (part.type === "call") return `<call ${part.id ?? ""}>${part.name}${part.args}`;
  if (part.type === "result") return `<result ${part.id ?? ""}${part.failed ? " failed" : ""}>${part.texts.join("\n")}`;
  return part.text;
}

export function countInputTokens({ messages, tools }: Prompt): number {
  const text = [
    ...tools.map(({ name, description, schema }) => JSON.stringify({ name, description, schema })),
    ...messages.map(({ role, parts }) => `<${role}>${parts.map(spelled).join("\n")}`),
  ];
  return Math.ceil(text.join("\n").length / charactersPerToken);
}
