import { type JsonObject, object, objects, string } from "../../json.ts";
import { declined, isRefusalPart, toStop, total } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect } from "../dialect.ts";
import { models } from "../openai-chat/models.ts";
import { checkBody, checkStream } from "./check.ts";
import { requests } from "./outline.ts";
import { defaults, encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const openaiResponses: Dialect<"openai-responses"> = {
  id: "openai-responses",
  features: [
    "call-ids",
    "native-signatures",
    "string-arguments",
    "streamed-fragments",
    "result-parts",
    "empty-results",
    "unsigned-reasoning",
    "late-system",
    "forbid-tools",
    "parallel-switch",
    "json-answer",
    "stored-responses",
    "result-images",
    "strict-tools",
    "freeform-tools",
  ],
  auth: "bearer",
  path: () => "/responses",
  pathPattern: /\/responses$/,
  capFields: [["max_output_tokens"]],
  suggestion: (_, said) => (said.includes("v1/responses") ? "named" : "possible"),
  requests,
  models,
  defaults,
  encode,
  assemble,
  checkBody,
  checkStream,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  if (!Array.isArray(body.output)) return undefined;
  if (["failed", "cancelled", "queued"].includes(string(body.status) ?? "")) {
    throw new BrokenReply(`the response's status is ${body.status}`);
  }
  const usage = object(body.usage);
  const declines = objects(body.output).some((item) => objects(item.content).some(isRefusalPart));
  return {
    wire: { output: body.output },
    responseId: string(body.id),
    ...(declines ? declined : stopOf(body)),
    inputTokens: total(usage.input_tokens),
    outputTokens: total(usage.output_tokens),
    reasoningTokens: total(object(usage.output_tokens_details).reasoning_tokens) || undefined,
    served: { model: string(body.model), upstream: string(body.provider), requestId: string(body.id) },
  };
}

function stopOf({ status, incomplete_details }: JsonObject): Pick<Decoded, "stop" | "stopReason"> {
  const { reason } = object(incomplete_details);
  if (reason) return toStop(reason);
  return { stop: status === "incomplete" ? "length" : "end", stopReason: string(status) };
}
