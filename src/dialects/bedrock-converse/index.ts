import { isClaude } from "../../conversation/models.ts";
import { isObject, type JsonObject, object, string } from "../../json.ts";
import { thinkingFields } from "../anthropic/request.ts";
import { toStop, total } from "../common.ts";
import { type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { checkBody, checkStream } from "./check.ts";
import { requests } from "./outline.ts";
import { encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const bedrockConverse: Dialect<"bedrock-converse"> = {
  id: "bedrock-converse",
  features: [
    "call-ids",
    "native-signatures",
    "streamed-fragments",
    "tool-stop-reason",
    "result-parts",
    "text-beside-results",
    "unsigned-reasoning",
    "result-images",
    "strict-tools",
  ],
  auth: "bearer",
  path: (model, streamed) => `/model/${encodeURIComponent(model)}/${streamed ? "converse-stream" : "converse"}`,
  pathPattern: /\/model\/.+\/converse(-stream)?$/,
  capFields: [["inferenceConfig", "maxTokens"]],
  suggestion: () => undefined,
  requests,
  defaults: (request) => ({
    inferenceConfig: { maxTokens: defaultMaxTokens },
    additionalModelRequestFields: isClaude(request.model) ? thinkingFields(request) : undefined,
  }),
  encode,
  assemble,
  checkBody,
  checkStream,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  const wire = object(body.output).message;
  if (!isObject(wire)) return undefined;
  const usage = object(body.usage);
  return {
    wire,
    ...toStop(body.stopReason, "tool_use"),
    inputTokens: total(usage.inputTokens, usage.cacheReadInputTokens, usage.cacheWriteInputTokens),
    outputTokens: total(usage.outputTokens),
    served: { upstream: string(body.provider) },
  };
}
