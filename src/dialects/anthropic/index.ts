import { isClaude } from "../../conversation/models.ts";
import { type JsonObject, object, string } from "../../json.ts";
import { toStop, total } from "../common.ts";
import { type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { checkBody, checkStream } from "./check.ts";
import { models } from "./models.ts";
import { requests } from "./outline.ts";
import { encode, thinkingFields } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const anthropic: Dialect<"anthropic"> = {
  id: "anthropic",
  features: [
    "call-ids",
    "native-signatures",
    "streamed-fragments",
    "tool-stop-reason",
    "result-parts",
    "empty-results",
    "result-error-flag",
    "text-beside-results",
    "unsigned-reasoning",
    "trailing-system",
    "forbid-tools",
    "parallel-switch",
    "result-images",
    "strict-tools",
  ],
  auth: "x-api-key",
  headers: { "anthropic-version": "2023-06-01" },
  path: () => "/messages",
  pathPattern: /\/messages$/,
  capFields: [["max_tokens"]],
  suggestion: (model) => (isClaude(model) ? "native" : undefined),
  requests,
  models,
  defaults: (request) => ({ max_tokens: defaultMaxTokens, ...thinkingFields(request) }),
  requiredFields: ["max_tokens"],
  encode,
  assemble,
  checkBody,
  checkStream,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  if (!Array.isArray(body.content)) return undefined;
  const usage = object(body.usage);
  return {
    wire: { role: "assistant", content: body.content },
    ...toStop(body.stop_reason, "tool_use"),
    inputTokens: total(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    outputTokens: total(usage.output_tokens),
    served: { model: string(body.model), upstream: string(body.provider), requestId: string(body.id) },
  };
}
