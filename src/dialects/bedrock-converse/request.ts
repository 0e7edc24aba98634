import type { JsonObject } from "../../json.ts";
import { asList } from "../common.ts";
import type { Request, Step } from "../dialect.ts";

export function encode(request: Request): JsonObject {
  const { tools, toolChoice } = request;
  return {
    system: request.system?.map(textBlock),
    messages: request.messages.map(encodeStep),
    toolConfig: tools && {
      tools: tools.map(({ name, description, parameters, strict }) => ({
        toolSpec: { name, description, inputSchema: { json: parameters }, strict },
      })),
      toolChoice:
        typeof toolChoice === "object" ? { tool: toolChoice } : toolChoice === "required" ? { any: {} } : undefined,
    },
    inferenceConfig: { maxTokens: request.maxTokens },
  };
}

export const textBlock = (text: string): JsonObject => ({ text });

function encodeContent(text: string | string[], image?: string): JsonObject[] {
  const blocks = [text].flat().map(textBlock);
  return image ? [...blocks, { image: { format: "png", source: { bytes: image } } }] : blocks;
}

function encodeStep(step: Step): JsonObject {
  if (step.role === "assistant") return step.wire;
  if (step.role !== "results") return { role: "user", content: encodeContent(step.text, step.image) };
  const blocks = step.results.map(({ call, content, image, isError }) => ({
    toolResult: { toolUseId: call.id, content: encodeContent(content, image), status: isError && "error" },
  }));
  return { role: "user", content: [...blocks, ...asList(step.text ?? null).map(textBlock)] };
}
