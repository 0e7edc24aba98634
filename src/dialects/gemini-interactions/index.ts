import { type JsonObject, object, string } from "../../json.ts";
import { toStop, total } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { models } from "../gemini/models.ts";
import { checkBody, checkStream } from "./check.ts";
import { requests } from "./outline.ts";
import { encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const geminiInteractions: Dialect<"gemini-interactions"> = {
  id: "gemini-interactions",
  features: [
    "call-ids",
    "native-signatures",
    "streamed-fragments",
    "tool-stop-reason",
    "result-parts",
    "result-error-flag",
    "empty-results",
    "forbid-tools",
    "json-answer",
    "stored-responses",
    "result-images",
  ],
  auth: "x-goog-api-key",
  path: () => "/interactions",
  pathPattern: /\/interactions$/,
  capFields: [["generation_config", "max_output_tokens"]],
  suggestion: (_, said) => (/interactions api/i.test(said) ? "named" : undefined),
  requests,
  models,
  defaults: () => ({ generation_config: { max_output_tokens: defaultMaxTokens }, store: false }),
  encode,
  assemble,
  checkBody,
  checkStream,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  const status = string(body.status);
  if (["failed", "cancelled", "in_progress", "queued"].includes(status ?? "")) {
    throw new BrokenReply(`the interaction's status is ${status}`);
  }
  // Google leaves an empty list out, as when the token cap leaves no room for a step.
  if (!Array.isArray(body.steps) && status !== "incomplete") return undefined;
  const usage = object(body.usage);
  return {
    wire: { steps: body.steps ?? [] },
    responseId: string(body.id),
    ...(status === "incomplete" ? { stop: "length", stopReason: status } : toStop(status, "requires_action")),
    inputTokens: total(usage.total_input_tokens),
    outputTokens: total(usage.total_output_tokens, usage.total_thought_tokens),
    reasoningTokens: total(usage.total_thought_tokens),
    served: { model: string(body.model), requestId: string(body.id) },
  };
}
