import type { Stop } from "../../conversation/exchange.ts";
import { type JsonObject, object, string } from "../../json.ts";
import { total } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect, defaultMaxTokens } from "../dialect.ts";
import { encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const openaiResponses: Dialect = {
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
  ],
  auth: "bearer",
  path: () => "/responses",
  defaults: () => ({ max_output_tokens: defaultMaxTokens, store: false, include: ["reasoning.encrypted_content"] }),
  encode,
  assemble,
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
  const reason = string(object(body.incomplete_details).reason);
  const stop: Stop = reason === "content_filter" ? "failed" : body.status === "incomplete" ? "length" : "end";
  return {
    wire: { output: body.output },
    responseId: string(body.id),
    stop,
    stopReason: reason ?? string(body.status),
    inputTokens: total(usage.input_tokens),
    outputTokens: total(usage.output_tokens),
    served: { model: string(body.model), upstream: string(body.provider), requestId: string(body.id) },
  };
}
