import type { Tool } from "../../conversation/conversation.ts";
import { hasTrait } from "../../conversation/models.ts";
import { type Json, type JsonObject, objects } from "../../json.ts";
import { defaultMaxTokens, type Request, type Step } from "../dialect.ts";

export function defaults({ model, maxTokens }: Request): JsonObject {
  return {
    max_output_tokens: defaultMaxTokens,
    store: false,
    include: ["reasoning.encrypted_content"],
    // Without reasoning there is no signature to test. Under a probe's own cap it would use up the tokens.
    reasoning: hasTrait("reasoning-effort", model) && maxTokens === undefined ? { effort: "high" } : undefined,
  };
}

export function encode(request: Request): JsonObject {
  const { system = [], toolChoice } = request;
  return {
    model: request.model,
    input: [...system.map((content) => ({ role: "system", content })), ...request.messages.flatMap(encodeStep)],
    tools: request.tools?.map(declare),
    tool_choice: typeof toolChoice === "object" ? { type: "function", ...toolChoice } : toolChoice,
    parallel_tool_calls: request.parallelCalls,
    text: request.jsonAnswer && { format: { type: "json_object" } },
    max_output_tokens: request.maxTokens,
    store: request.store,
    previous_response_id: request.previousResponseId,
    stream: request.streamed,
  };
}

/** Left unsaid, this protocol turns strict mode on. */
function declare({ name, description, parameters, strict = false, freeform }: Tool): JsonObject {
  return freeform ? { type: "custom", name, description } : { type: "function", name, description, parameters, strict };
}

function encodeContent(content: string | string[], image?: string): Json {
  const parts = [content].flat().map((text) => ({ type: "input_text", text }));
  if (image) return [...parts, { type: "input_image", image_url: `data:image/png;base64,${image}`, detail: "auto" }];
  return Array.isArray(content) ? parts : content;
}

function encodeStep(step: Step): JsonObject[] {
  if (step.role === "assistant") return objects(step.wire.output);
  if (step.role !== "results") return [{ role: step.role, content: encodeContent(step.text, step.image) }];
  const outputs = step.results.map(({ call, content, image }) => ({
    type: call.freeform ? "custom_tool_call_output" : "function_call_output",
    call_id: call.id,
    output: encodeContent(content, image),
  }));
  return step.text ? [...outputs, { role: "user", content: step.text }] : outputs;
}
