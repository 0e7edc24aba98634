import { hasTrait } from "../../conversation/models.ts";
import { type JsonObject, objects } from "../../json.ts";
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
    // Left unsaid, this protocol turns strict mode on.
    tools: request.tools?.map((tool) => ({ type: "function", ...tool, strict: false })),
    tool_choice: typeof toolChoice === "object" ? { type: "function", ...toolChoice } : toolChoice,
    parallel_tool_calls: request.parallelCalls,
    text: request.jsonAnswer && { format: { type: "json_object" } },
    max_output_tokens: request.maxTokens,
    store: request.store,
    previous_response_id: request.previousResponseId,
    stream: request.streamed,
  };
}

function encodeStep(step: Step): JsonObject[] {
  if (step.role === "assistant") return objects(step.wire.output);
  if (step.role !== "results") return [{ role: step.role, content: step.text }];
  const outputs = step.results.map(({ call, content }) => ({
    type: "function_call_output",
    call_id: call.id,
    output: Array.isArray(content) ? content.map((text) => ({ type: "input_text", text })) : content,
  }));
  return step.text ? [...outputs, { role: "user", content: step.text }] : outputs;
}
