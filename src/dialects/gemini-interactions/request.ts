import { type JsonObject, objects } from "../../json.ts";
import type { Request, Step } from "../dialect.ts";

export const textContent = (text: string): JsonObject => ({ type: "text", text });
const userInput = (text: string, image?: string): JsonObject => ({ type: "user_input", content: parts(text, image) });

function parts(text: string | string[], image?: string): JsonObject[] {
  const texts = [text].flat().map(textContent);
  return image ? [...texts, { type: "image", mime_type: "image/png", data: image }] : texts;
}

export function encode(request: Request): JsonObject {
  return {
    model: request.model.replace(/^models\//, ""),
    system_instruction: request.system?.join("\n\n"),
    input: request.messages.flatMap(encodeStep),
    tools: request.tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      parameters,
    })),
    generation_config: { max_output_tokens: request.maxTokens, tool_choice: encodeChoice(request) },
    response_format: request.jsonAnswer && { type: "text", mime_type: "application/json" },
    store: request.store,
    previous_interaction_id: request.previousResponseId,
    stream: request.streamed,
  };
}

function encodeChoice({ toolChoice }: Request): JsonObject | string | undefined {
  if (typeof toolChoice === "object") return { allowed_tools: { mode: "any", tools: [toolChoice.name] } };
  return toolChoice === "required" ? "any" : toolChoice;
}

function encodeStep(step: Step): JsonObject[] {
  if (step.role === "assistant") return objects(step.wire.steps);
  if (step.role !== "results") return [userInput(step.text, step.image)];
  const results = step.results.map(({ call, content, image, isError }) => ({
    type: "function_result",
    call_id: call.id,
    name: call.name,
    result: image || Array.isArray(content) ? parts(content, image) : content,
    is_error: isError,
  }));
  return step.text ? [...results, userInput(step.text)] : results;
}
