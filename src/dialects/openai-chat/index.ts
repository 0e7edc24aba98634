import { type JsonObject, number, object, objects, string } from "../../json.ts";
import { toStop } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect } from "../dialect.ts";
import { defaults, encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const openaiChat: Dialect = {
  id: "openai-chat",
  features: [
    "call-ids",
    "string-arguments",
    "streamed-fragments",
    "tool-stop-reason",
    "result-parts",
    "empty-results",
    "nullable-text",
    "unsigned-reasoning",
    "late-system",
    "forbid-tools",
    "parallel-switch",
    "json-answer",
    "strict-switch",
  ],
  auth: "bearer",
  path: () => "/chat/completions",
  defaults,
  encode,
  assemble,
  decode,
  read,
  edit,
};

function decode(body: JsonObject): Decoded | undefined {
  const [choice] = objects(body.choices);
  if (choice?.error) throw new BrokenReply("an error came under status 200", choice);
  if (!choice?.message) return undefined;
  const wire = object(choice.message);
  const usage = object(body.usage);
  const inputTokens = number(usage.prompt_tokens);
  const completion = number(usage.completion_tokens);
  const routing = object(object(object(wire.provider_metadata).gateway).routing);
  return {
    wire,
    ...toStop(string(choice.finish_reason)?.toLowerCase(), {
      stop: "end",
      eos: "end",
      tool_calls: "calls",
      length: "length",
      max_tokens: "length",
      model_length: "length",
      content_filter: "failed",
      malformed_function_call: "failed",
      error: "failed",
    }),
    stopReason: string(choice.finish_reason),
    inputTokens,
    // Google leaves thinking out of completion_tokens, but not out of the total.
    outputTokens: completion && Math.max(completion, (number(usage.total_tokens) ?? 0) - (inputTokens ?? 0)),
    served: {
      model: string(body.model),
      upstream: string(body.provider) ?? string(routing.finalProvider),
      fingerprint: string(body.system_fingerprint),
      requestId: string(body.id),
    },
  };
}
