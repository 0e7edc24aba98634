import { isObject, type Json, type JsonObject, object, objects, string } from "../../../json.ts";
import { UsageError } from "../../../usage-error.ts";
import { outlineAnthropic, outlineBedrock } from "./content-blocks.ts";
import { outlineGemini } from "./gemini.ts";
import { outlineChat } from "./openai-chat.ts";
import { outlineResponses } from "./openai-responses.ts";
import type { Outline } from "./outline.ts";

/** Tells the dialect by the body's shape. `model` overrides the one that the body names. */
export function outline(body: Json, model?: string): Outline {
  const read = isObject(body) && readerFor(body);
  if (!read) throw new UsageError(`This is not a request body: ${whatItIs(body)}.`);
  return { ...read(body), model: model || string(body.model ?? body.modelId) || undefined };
}

function readerFor(body: JsonObject): ((body: JsonObject) => Outline) | undefined {
  const { contents, input, messages } = body;
  if (Array.isArray(contents) || isObject(contents)) return outlineGemini;
  if (Array.isArray(messages)) return readerForMessages(body, objects(messages));
  if (objects(input).some(({ type }) => type === "function_result" || type === "thought"))
    throw new UsageError("This is a request to Gemini's Interactions API, which canary does not read.");
  return Array.isArray(input) || typeof input === "string" || body.previous_response_id ? outlineResponses : undefined;
}

/** The history is the best evidence. A conversation without tools is told by the fields around it. */
function readerForMessages(body: JsonObject, messages: JsonObject[]) {
  const hasBlock = (test: (block: JsonObject) => unknown) =>
    messages.some(({ content }) => objects(content).some(test));
  if (messages.some(({ role, tool_calls }) => role === "tool" || tool_calls)) return outlineChat;
  if (hasBlock(({ type }) => type === "tool_use" || type === "tool_result")) return outlineAnthropic;
  if (hasBlock((block) => block.toolUse || block.toolResult || block.reasoningContent)) return outlineBedrock;
  if (hasBlock(({ type, thinking }) => typeof thinking === "string" || type === "redacted_thinking"))
    return outlineAnthropic;
  if (body.toolConfig || body.inferenceConfig || hasBlock(({ type, text }) => !type && text)) return outlineBedrock;
  const isAnthropic = body.system || body.anthropic_version || objects(body.tools).some((tool) => tool.input_schema);
  return isAnthropic ? outlineAnthropic : outlineChat;
}

function whatItIs(body: Json): string {
  if (typeof body === "string") return "it is a JSON string. Save the text inside it, unescaped";
  const { error, candidates, choices, output, stop_reason } = object(Array.isArray(body) ? body[0] : body);
  if (error) return "it looks like an error. Pass it with --error";
  if (Array.isArray(body)) return 'it is a list. Wrap a history as {"messages": …}, {"contents": …} or {"input": …}';
  if (candidates || choices || output || stop_reason)
    return "it looks like a reply. Capture the request that follows it";
  return 'it has no "messages", "contents" or "input" list at its top level';
}
