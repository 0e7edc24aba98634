import { isGemini } from "../../conversation/models.ts";
import { type JsonObject, object, objects, string } from "../../json.ts";
import { toStop, total } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { checkBody, checkStream } from "./check.ts";
import { models } from "./models.ts";
import { requests } from "./outline.ts";
import { encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const gemini: Dialect<"gemini"> = {
  id: "gemini",
  features: [
    "native-signatures",
    "signed-parts",
    "empty-results",
    "text-beside-results",
    "forbid-tools",
    "json-answer",
    "result-images",
    "openapi-parameters",
  ],
  auth: "x-goog-api-key",
  path(model, streamed) {
    const name = model
      .replace(/^models\//, "")
      .split("/")
      .map(encodeURIComponent)
      .join("/");
    return `/models/${name}:${streamed ? "streamGenerateContent?alt=sse" : "generateContent"}`;
  },
  pathPattern: /\/models\/.+:(streamG|g)enerateContent$/,
  capFields: [["generationConfig", "maxOutputTokens"]],
  suggestion: (model) => (isGemini(model) ? "native" : undefined),
  requests,
  models,
  defaults: () => ({ generationConfig: { maxOutputTokens: defaultMaxTokens } }),
  encode,
  assemble,
  checkBody,
  checkStream,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  const [candidate] = objects(body.candidates);
  const reason = string(candidate ? candidate.finishReason : object(body.promptFeedback).blockReason);
  if (!candidate && !reason) return undefined;
  if (reason === "MISSING_THOUGHT_SIGNATURE") throw new BrokenReply(reason, { error: reason });
  const usage = object(body.usageMetadata);
  return {
    wire: { role: "model", ...object(candidate?.content) },
    ...toStop(reason),
    inputTokens: total(usage.promptTokenCount),
    outputTokens: total(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    reasoningTokens: total(usage.thoughtsTokenCount) ?? 0,
    served: { model: string(body.modelVersion), requestId: string(body.responseId) },
  };
}
