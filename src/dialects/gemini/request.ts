import type { Tool } from "../../conversation/conversation.ts";
import { type JsonObject, object } from "../../json.ts";
import type { Request, Step } from "../dialect.ts";

export function encode(request: Request): JsonObject {
  const { system, tools, toolChoice } = request;
  return {
    systemInstruction: system && { parts: system.map((text) => ({ text })) },
    contents: request.messages.map(encodeStep),
    tools: tools && [{ functionDeclarations: tools.map(declare) }],
    toolConfig: toolChoice && {
      functionCallingConfig: {
        mode: toolChoice === "none" ? "NONE" : "ANY",
        allowedFunctionNames: typeof toolChoice === "object" ? [toolChoice.name] : undefined,
      },
    },
    generationConfig: {
      maxOutputTokens: request.maxTokens,
      responseMimeType: request.jsonAnswer && "application/json",
    },
  };
}

/** Every gateway knows `parameters`, but it takes neither references nor an object without properties. */
function declare({ name, description, parameters, notation }: Tool): JsonObject {
  if (Object.keys(object(parameters.properties)).length === 0) return { name, description };
  const isJsonSchema = notation
    ? notation === "json-schema"
    : "$defs" in parameters || "additionalProperties" in parameters;
  return { name, description, [isJsonSchema ? "parametersJsonSchema" : "parameters"]: parameters };
}

const imageParts = (data?: string) => (data ? [{ inlineData: { mimeType: "image/png", data } }] : undefined);

function encodeStep(step: Step): JsonObject {
  if (step.role === "assistant") return step.wire;
  if (step.role !== "results") return { role: "user", parts: [{ text: step.text }, ...(imageParts(step.image) ?? [])] };
  const parts = step.results.map(({ call, content, image, isError }) => ({
    functionResponse: {
      id: call.id,
      name: call.name,
      response: { [isError ? "error" : "output"]: content },
      parts: imageParts(image),
    },
  }));
  return { role: "user", parts: step.text ? [...parts, { text: step.text }] : parts };
}
