import { hasTrait } from "../../conversation/models.ts";
import type { JsonObject } from "../../json.ts";
import { thinkingBudget } from "../adaptations.ts";
import type { Request, Step } from "../dialect.ts";

/**
 * Without thinking there is no signature to test. A budget makes the model think every time, so it is asked for
 * wherever the name does not rule it out. Claude refuses thinking beside a forced call, a tiny cap or a scripted turn.
 */
export function thinkingFor({ model, toolChoice, maxTokens, scripted }: Request): JsonObject | undefined {
  if (scripted || maxTokens !== undefined || (toolChoice && toolChoice !== "none")) return undefined;
  return hasTrait("adaptive-thinking", model) ? { type: "adaptive" } : thinkingBudget;
}

export function encode(request: Request): JsonObject {
  return {
    model: request.model,
    system: request.system?.map(textBlock),
    messages: request.messages.map(encodeStep),
    tools: request.tools?.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    tool_choice: encodeChoice(request),
    max_tokens: request.maxTokens,
    stream: request.streamed,
  };
}

export const textBlock = (text: string): JsonObject => ({ type: "text", text });

function encodeChoice({ toolChoice, parallelCalls }: Request): JsonObject | undefined {
  if (toolChoice === "none") return { type: "none" };
  const parallel = parallelCalls === false ? { disable_parallel_tool_use: true } : undefined;
  if (toolChoice === undefined) return parallel && { type: "auto", ...parallel };
  return { ...(toolChoice === "required" ? { type: "any" } : { type: "tool", ...toolChoice }), ...parallel };
}

function encodeStep(step: Step): JsonObject {
  if (step.role === "assistant") return step.wire;
  if (step.role !== "results") return { role: "user", content: step.text };
  const blocks = step.results.map(({ call, content, isError }) => ({
    type: "tool_result",
    tool_use_id: call.id,
    content: Array.isArray(content) ? content.map(textBlock) : content,
    is_error: isError,
  }));
  return { role: "user", content: step.text ? [...blocks, textBlock(step.text)] : blocks };
}
