import { hasTrait, isClaude, signsByName } from "../../conversation/models.ts";
import type { JsonObject } from "../../json.ts";
import { allowsThinking, defaultMaxTokens, type Request, type Step } from "../dialect.ts";
import { textContent } from "./content.ts";

export function defaults(request: Request): JsonObject {
  const { model, streamed } = request;
  // Gateways turn an effort into Claude's thinking, and only a low one into a budget that fits under the cap.
  const effort = hasTrait("adaptive-thinking", model) ? "high" : "low";
  return {
    max_tokens: defaultMaxTokens,
    // Small models are far steadier at 0. Google advises against it from Gemini 3 on, and a thinking Claude refuses it.
    temperature: signsByName(model) || isClaude(model) ? undefined : 0,
    reasoning_effort: isClaude(model) && allowsThinking(request) ? effort : undefined,
    stream_options: streamed ? { include_usage: true } : undefined,
  };
}

export function encode(request: Request): JsonObject {
  const { system = [], toolChoice } = request;
  return {
    model: request.model,
    messages: [...system.map((content) => ({ role: "system", content })), ...request.messages.flatMap(encodeStep)],
    tools: request.tools?.map(({ name, description, parameters, strict }) => ({
      type: "function",
      function: { name, description, parameters, strict },
    })),
    tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    parallel_tool_calls: request.parallelCalls,
    response_format: request.jsonAnswer && { type: "json_object" },
    max_tokens: request.maxTokens,
    stream: request.streamed,
  };
}

function encodeStep(step: Step): JsonObject[] {
  if (step.role === "assistant") return [{ role: "assistant", ...step.wire }];
  if (step.role !== "results") return [{ role: step.role, content: step.text }];
  const results = step.results.map(({ call, content }) => ({
    role: "tool",
    tool_call_id: call.id ?? "",
    content: textContent(content),
  }));
  return step.text ? [...results, { role: "user", content: step.text }] : results;
}
