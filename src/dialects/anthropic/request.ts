import { hasTrait } from "../../conversation/models.ts";
import type { Json, JsonObject } from "../../json.ts";
import { allowsThinking, type Request, type Step } from "../dialect.ts";

export const thinkingBudget = { type: "enabled", budget_tokens: 1024 };

/** A budget makes the model think every time, so it is asked for wherever the name does not rule it out. */
export function thinkingFields(request: Request): JsonObject | undefined {
  if (!allowsThinking(request)) return undefined;
  if (!hasTrait("adaptive-thinking", request.model)) return { thinking: thinkingBudget };
  return { thinking: { type: "adaptive" }, output_config: { effort: "high" } };
}

export function encode(request: Request): JsonObject {
  return {
    model: request.model,
    system: request.system?.map(textBlock),
    messages: request.messages.map(encodeStep),
    tools: request.tools?.map(({ name, description, parameters, strict }) => ({
      name,
      description,
      input_schema: parameters,
      strict,
    })),
    tool_choice: encodeChoice(request),
    max_tokens: request.maxTokens,
    stream: request.streamed,
  };
}

export const textBlock = (text: string): JsonObject => ({ type: "text", text });

function encodeContent(text: string | string[], image?: string): Json {
  if (!image) return Array.isArray(text) ? text.map(textBlock) : text;
  const source = { type: "base64", media_type: "image/png", data: image };
  return [...[text].flat().map(textBlock), { type: "image", source }];
}

function encodeChoice({ toolChoice, parallelCalls }: Request): JsonObject | undefined {
  if (toolChoice === "none") return { type: "none" };
  const parallel = parallelCalls === false ? { disable_parallel_tool_use: true } : undefined;
  if (toolChoice === undefined) return parallel && { type: "auto", ...parallel };
  return { ...(toolChoice === "required" ? { type: "any" } : { type: "tool", ...toolChoice }), ...parallel };
}

function encodeStep(step: Step): JsonObject {
  if (step.role === "assistant") return step.wire;
  if (step.role !== "results") return { role: step.role, content: encodeContent(step.text, step.image) };
  const blocks = step.results.map(({ call, content, image, isError }) => ({
    type: "tool_result",
    tool_use_id: call.id,
    content: encodeContent(content, image),
    is_error: isError,
  }));
  return { role: "user", content: step.text ? [...blocks, textBlock(step.text)] : blocks };
}
