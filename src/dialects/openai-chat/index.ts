import { type JsonObject, number, object, objects, string } from "../../json.ts";
import { declined, isRefusalPart, toStop } from "../common.ts";
import { BrokenReply, type Decoded, type Dialect } from "../dialect.ts";
import { checkBody, checkStream } from "./check.ts";
import { models } from "./models.ts";
import { requests } from "./outline.ts";
import { defaults, encode } from "./request.ts";
import { assemble } from "./stream.ts";
import { edit, read } from "./turn.ts";

export const openaiChat: Dialect<"openai-chat"> = {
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
    "strict-tools",
  ],
  auth: "bearer",
  path: () => "/chat/completions",
  pathPattern: /\/chat\/completions$/,
  capFields: [["max_tokens"], ["max_completion_tokens"]],
  suggestion: () => "common",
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
  const [choice] = objects(body.choices);
  if (choice?.error) throw new BrokenReply("an error came under status 200", choice);
  if (!choice?.message) return undefined;
  const wire = object(choice.message);
  const usage = object(body.usage);
  const inputTokens = number(usage.prompt_tokens);
  const completion = number(usage.completion_tokens);
  const routing = object(object(object(wire.provider_metadata).gateway).routing);
  const declines = Boolean(wire.refusal) || objects(wire.content).some(isRefusalPart);
  return {
    wire,
    // Together's `function_call` is the protocol's older word.
    ...(declines ? declined : toStop(choice.finish_reason, "tool_calls", "function_call")),
    inputTokens,
    // Google leaves thinking out of completion_tokens, but not out of the total.
    outputTokens: completion && Math.max(completion, (number(usage.total_tokens) ?? 0) - (inputTokens ?? 0)),
    reasoningTokens: number(object(usage.completion_tokens_details).reasoning_tokens) || undefined,
    served: {
      model: string(body.model),
      upstream: string(body.provider) ?? string(routing.finalProvider),
      fingerprint: string(body.system_fingerprint),
      requestId: string(body.id),
    },
  };
}
