import * as z from "zod";
import type { Call, Message, Part, Prompt, Reasoning, Tool } from "../../conversation.ts";
import { isObject } from "../../json.ts";
import type { ChatStyle } from "../../profiles.ts";
import { invalid } from "../../refusal.ts";
import * as reading from "../reading.ts";
import { content, jsonObject, maybe, text } from "../reading.ts";
import type { Context, Parsed } from "../wire.ts";

export const fields =
  `audio frequency_penalty function_call functions logit_bias logprobs max_completion_tokens max_tokens
  messages metadata modalities model moderation n parallel_tool_calls prediction presence_penalty prompt_cache_key
  prompt_cache_options prompt_cache_retention reasoning_effort response_format safety_identifier seed service_tier stop
  store stream stream_options temperature tool_choice tools top_logprobs top_p user verbosity web_search_options`.split(
    /\s+/,
  );

const googleSignature = maybe(
  z.object({ google: maybe(z.object({ thought_signature: maybe(z.string()) })) }),
).transform((extra) => extra?.google?.thought_signature);

const toolCall = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("function"),
    id: z.string(),
    function: z.object({ name: z.string(), arguments: z.string() }),
    extra_content: googleSignature,
  }),
  z.object({ type: z.literal("custom"), id: z.string(), custom: z.object({ name: z.string(), input: z.string() }) }),
]);

const detail = z.object({
  type: z.string(),
  text: maybe(z.string()),
  summary: maybe(z.string()),
  signature: maybe(z.string()),
  data: maybe(z.string()),
  format: maybe(z.string()),
  id: maybe(z.string()),
  index: maybe(z.number()),
});
type Detail = z.output<typeof detail>;

const assistant = z.object({
  role: z.literal("assistant"),
  content: content.nullish(),
  reasoning_content: maybe(z.string()),
  reasoning: maybe(z.string()),
  reasoning_details: maybe(z.array(detail)),
  tool_calls: maybe(z.array(toolCall).min(1)),
  extra_content: googleSignature,
});
type Assistant = z.output<typeof assistant>;

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer", "user"]), content }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content }),
  assistant,
]);

const tool = reading.withBuiltIns(/^(?:custom$|openrouter:)/, [
  z.object({ type: z.literal("function"), function: reading.functionTool }),
]);

const mode = z.enum(["auto", "none", "required"]);
const named = z.object({ function: z.object({ name: z.string() }) });
const toolChoice = z.union([mode, named, z.object({ allowed_tools: z.object({ mode, tools: z.array(named) }) })]);

const schema = z.object({
  messages: z.array(message).min(1),
  tools: maybe(z.array(tool)),
  tool_choice: maybe(toolChoice),
  parallel_tool_calls: maybe(z.boolean()),
  response_format: maybe(z.object({ type: z.string() })),
  max_tokens: maybe(reading.tokenCap),
  max_completion_tokens: maybe(reading.tokenCap),
  temperature: maybe(z.number()),
  thinking: maybe(z.object({ type: z.string().default("enabled") })),
  reasoning: maybe(jsonObject),
  reasoning_effort: maybe(z.string()),
  stream: maybe(z.boolean()),
  stream_options: maybe(z.object({ include_usage: maybe(z.boolean()) })),
});

function readCall(wire: z.output<typeof toolCall>): Call {
  const { id } = wire;
  if (wire.type === "custom")
    return { type: "call", id, name: wire.custom.name, args: wire.custom.input, freeform: true };
  return { type: "call", id, name: wire.function.name, args: wire.function.arguments, signature: wire.extra_content };
}

const signedText = (signature: string | undefined): Part[] => (signature ? [{ ...text(""), signature }] : []);
const plainReasoning = (value: string | undefined): Reasoning[] =>
  value === undefined ? [] : [{ type: "reasoning", text: value }];

/** A client may send a block's streamed fragments back as they came, under one index. */
function readDetails(details: Detail[]): Reasoning[] {
  const blocks: Reasoning[] = [];
  for (const [position, { type, index, format, data, signature, ...rest }] of details.entries()) {
    const [before, open] = [details[position - 1], blocks.at(-1)];
    const words = rest.text ?? rest.summary ?? "";
    if (open && !open.signature && before?.type === type && before.index === index) {
      Object.assign(open, { text: open.text + words, signature: signature || data });
    } else {
      const redacted = (Boolean(data) && format?.startsWith("anthropic")) || undefined;
      blocks.push({ type: "reasoning", text: words, signature: signature || data, redacted });
    }
  }
  return blocks;
}

/** OpenRouter keeps Gemini's signature among the details, under the id of the call that it belongs to. */
function routedParts(wire: Assistant, calls: Call[], model: string): Part[] {
  const details = wire.reasoning_details ?? [];
  const signatureOf = (each: Detail | undefined) => each?.data ?? each?.signature;
  const googles = details.filter((each) => each.format?.startsWith("google") && signatureOf(each));
  const byCall = new Map(googles.map((each) => [each.id, signatureOf(each)]));
  const blocks = readDetails(details.filter((each) => !googles.includes(each)));
  const reasoning = blocks.length > 0 ? blocks : plainReasoning(wire.reasoning ?? wire.reasoning_content);
  return [
    // Claude would refuse thinking without its signature, so that is not passed on.
    ...reasoning.filter(({ signature }) => signature || !/claude/i.test(model)),
    ...(wire.content ?? []),
    ...signedText(calls.length === 0 ? signatureOf(googles[0]) : undefined),
    ...calls.map((call) => ({ ...call, signature: byCall.get(call.id) })),
  ];
}

function readMessage(wire: z.output<typeof message>, index: number, style: ChatStyle, model: string): Message {
  if (wire.role === "tool") return { role: "user", index, parts: [reading.result(wire.tool_call_id, wire.content)] };
  if (wire.role !== "assistant") return { role: wire.role === "user" ? "user" : "system", index, parts: wire.content };
  const calls = (wire.tool_calls ?? []).map(readCall);
  const reasoning = wire.reasoning_content ?? (style.carrier === "reasoning_content" ? undefined : wire.reasoning);
  const parts =
    style.carrier === "reasoning_details"
      ? routedParts(wire, calls, model)
      : [...plainReasoning(reasoning), ...(wire.content ?? []), ...signedText(wire.extra_content), ...calls];
  return { role: "assistant", index, parts, nullContent: wire.content === null };
}

function readChoice(choice: z.output<typeof toolChoice> = "auto"): Pick<Prompt, "choice" | "among"> {
  if (typeof choice === "string") return { choice };
  if ("function" in choice) return { choice: choice.function };
  const { mode, tools } = choice.allowed_tools;
  return reading.choiceAmong(
    mode,
    tools.map((each) => each.function.name),
  );
}

function readThinking({ thinking, reasoning, reasoning_effort }: z.output<typeof schema>): Parsed["thinking"] {
  if (thinking) return thinking;
  if (!reasoning && !reasoning_effort) return undefined;
  const isOff = (reasoning?.effort ?? reasoning_effort) === "none" || reasoning?.enabled === false;
  return { type: isOff ? "disabled" : "adaptive" };
}

/** The plain form of a request that a loose vendor takes. */
function tightened(body: unknown): unknown {
  if (!isObject(body) || !Array.isArray(body.messages)) return body;
  const typed = (list: unknown) =>
    Array.isArray(list) && list.length > 0 ? list.map((each) => ({ type: "function", ...each })) : undefined;
  return {
    ...body,
    messages: body.messages.map((each) => (isObject(each) ? { ...each, tool_calls: typed(each.tool_calls) } : each)),
    tools: typed(body.tools),
    tool_choice: body.tool_choice === "any" ? "required" : body.tool_choice,
  };
}

export function parse(body: unknown, { model, profile }: Context): Parsed {
  const wire = reading.read(schema, profile.chat.loose ? tightened(body) : body);
  if (!model) throw invalid("you must provide a model parameter", { param: "model" });
  if (wire.parallel_tool_calls !== undefined && !wire.tools?.length) {
    throw invalid(
      "Invalid value for 'parallel_tool_calls': 'parallel_tool_calls' is only allowed when 'tools' are specified.",
      { param: "parallel_tool_calls" },
    );
  }
  const messages = wire.messages.map((each, index) => readMessage(each, index, profile.chat, model));
  return {
    messages: reading.joined(messages, reading.bothResults),
    tools: (wire.tools ?? []).map(
      (each): Tool => (each.type === "function" ? each.function : reading.builtInTool(each)),
    ),
    ...readChoice(wire.tool_choice),
    parallel: wire.parallel_tool_calls ?? true,
    json: wire.response_format?.type.startsWith("json") ?? false,
    stream: wire.stream ?? false,
    streamUsage: wire.stream_options?.include_usage,
    maxTokens: wire.max_completion_tokens ?? wire.max_tokens,
    legacyCap: wire.max_tokens !== undefined,
    temperature: wire.temperature,
    thinking: readThinking(wire),
  };
}
