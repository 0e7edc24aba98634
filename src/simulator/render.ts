import { isOutput, type Part, type Prompt, turnStart } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import { isObject, readJson, writeJson } from "./json.ts";
import { isDummySignature } from "./signatures.ts";

export const charactersPerToken = 4;

// An image counts as 85 tokens, whatever its size.
const spelledImage = "#".repeat(85 * charactersPerToken);

const envelopeKeys = ["output", "content", "result", "text", "error"];

/** A copy of the request with only what a chat template would show: no signatures, no stale reasoning. */
export function render({ request, behaviour }: Exchange): Prompt {
  const { messages, tools, choice, among, parallel, json } = request;
  const reasoningFrom = behaviour.reasonsOpenly ? turnStart(messages) : messages.length;
  const shown = messages.map((message, position) => ({
    ...message,
    parts: message.parts.filter((part) => part.type !== "reasoning" || position > reasoningFrom).map(renderPart),
  }));
  return { messages: shown, tools: tools.map((tool) => ({ ...tool })), choice, among, parallel, json };
}

function renderPart(part: Part): Part {
  if (part.type === "result") return { ...part, texts: part.texts.flatMap(unwrap) };
  return isOutput(part) ? { ...part, signature: undefined } : part;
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
  if (part.type === "image") return spelledImage;
  if (part.type !== "result") return part.text;
  const content = [...part.texts, ...part.images.map(spelled)].join("\n");
  return `<result ${part.id ?? ""}${part.failed ? " failed" : ""}>${content}`;
}

export function countInputTokens({ messages, tools }: Prompt): number {
  const text = [
    ...tools.map(({ name, description, schema }) => JSON.stringify({ name, description, schema })),
    ...messages.map(({ role, parts }) => `<${role}>${parts.map(spelled).join("\n")}`),
  ];
  return Math.ceil(text.join("\n").length / charactersPerToken);
}

/** Vendors turn the current turn's signatures back into reasoning, and count that as input. */
export function countSignedTokens({ request: { messages }, behaviour }: Exchange): number {
  const parts = behaviour.signing ? messages.slice(turnStart(messages) + 1).flatMap((message) => message.parts) : [];
  return 20 * parts.filter((part) => isOutput(part) && part.signature && !isDummySignature(part.signature)).length;
}
