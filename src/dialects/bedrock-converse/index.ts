import { isClaude } from "../../conversation/models.ts";
import { isObject, type JsonObject, object, string } from "../../json.ts";
import { thinkingFor } from "../anthropic/request.ts";
import { toStop, total } from "../common.ts";
import { type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const bedrockConverse: Dialect = {
  id: "bedrock-converse",
  features: [
    "call-ids",
    "native-signatures",
    "streamed-fragments",
    "tool-stop-reason",
    "result-parts",
    "text-beside-results",
    "unsigned-reasoning",
  ],
  auth: "bearer",
  path: (model, streamed) => `/model/${encodeURIComponent(model)}/${streamed ? "converse-stream" : "converse"}`,
  defaults(request) {
    const thinking = isClaude(request.model) ? thinkingFor(request) : undefined;
    return { inferenceConfig: { maxTokens: defaultMaxTokens }, additionalModelRequestFields: thinking && { thinking } };
  },
  encode,
  assemble,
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
    ...toStop(body.stopReason, {
      end_turn: "end",
      stop_sequence: "end",
      tool_use: "calls",
      max_tokens: "length",
      model_context_window_exceeded: "length",
      guardrail_intervened: "failed",
      content_filtered: "failed",
      malformed_model_output: "failed",
      malformed_tool_use: "failed",
    }),
    inputTokens: total(usage.inputTokens, usage.cacheReadInputTokens, usage.cacheWriteInputTokens),
    outputTokens: total(usage.outputTokens),
    served: { upstream: string(body.provider) },
  };
}
