import * as z from "zod";
import { type Call, type Message, only, type Part, type Reply, type Request, textOf } from "../conversation.ts";
import type { Exchange } from "../exchange.ts";
import { invalid } from "../refusal.ts";
import { googleError, openAiError } from "./errors.ts";
import { bothResults, joined, jsonObject, maybe, read, text, texts, tokenCap, toolName } from "./reading.ts";
import { argumentPieces, pieces, serverSentEvents, streamIndex } from "./streaming.ts";
import type { StreamEvent, Wire } from "./wire.ts";

const extraContent = maybe(z.object({ google: maybe(z.object({ thought_signature: maybe(z.string()) })) }));

const toolCall = z.object({
  id: z.string(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
  extra_content: extraContent,
});

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer", "user"]), content: texts }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: texts }),
  z.object({
    role: z.literal("assistant"),
    content: texts.nullish(),
    reasoning_content: maybe(z.string()),
    reasoning: maybe(z.string()),
    tool_calls: maybe(z.array(toolCall).min(1)),
    extra_content: extraContent,
  }),
]);

const tool = z.object({
  name: toolName,
  description: maybe(z.string()),
  parameters: maybe(jsonObject),
  strict: maybe(z.boolean()),
});

const schema = z.object({
  model: maybe(z.string()),
  messages: z.array(message).min(1),
  tools: maybe(z.array(z.object({ type: z.literal("function"), function: tool }))),
  tool_choice: maybe(
    z.union([z.enum(["auto", "none", "required"]), z.object({ function: z.object({ name: z.string() }) })]),
  ),
  parallel_tool_calls: maybe(z.boolean()),
  response_format: maybe(z.object({ type: z.string() })),
  max_tokens: maybe(tokenCap),
  max_completion_tokens: maybe(tokenCap),
  temperature: maybe(z.number()),
  stream: maybe(z.boolean()),
  stream_options: maybe(z.object({ include_usage: maybe(z.boolean()) })),
});

function readMessage(wire: z.output<typeof message>, index: number): Message {
  if (wire.role === "tool") {
    return { role: "user", index, parts: [{ type: "result", id: wire.tool_call_id, texts: wire.content }] };
  }
  if (wire.role !== "assistant") {
    return { role: wire.role === "user" ? "user" : "system", index, parts: wire.content.map(text) };
  }
  const reasoning = wire.reasoning_content ?? wire.reasoning;
  const signature = wire.extra_content?.google?.thought_signature;
  const parts: Part[] = [
    ...(reasoning ? [{ type: "reasoning" as const, text: reasoning }] : []),
    ...(wire.content ?? []).map(text),
    ...(signature ? [{ ...text(""), signature }] : []),
    ...(wire.tool_calls ?? []).map(
      ({ id, function: { name, arguments: args }, extra_content }): Call => ({
        type: "call",
        id,
        name,
        args,
        signature: extra_content?.google?.thought_signature,
      }),
    ),
  ];
  return { role: "assistant", index, parts, nullContent: wire.content === null };
}

function parse(body: unknown, path: Record<string, string | undefined>): Request {
  const wire = read(schema, body);
  const model = wire.model || decodeURIComponent(path.deployment ?? "");
  if (!model) throw invalid("you must provide a model parameter", { param: "model" });
  if (wire.parallel_tool_calls !== undefined && !wire.tools?.length) {
    throw invalid(
      "Invalid value for 'parallel_tool_calls': 'parallel_tool_calls' is only allowed when 'tools' are specified.",
      { param: "parallel_tool_calls" },
    );
  }
  return {
    dialect: "openai-chat",
    model,
    messages: joined(wire.messages.map(readMessage), bothResults),
    tools: (wire.tools ?? []).map(({ function: { parameters, ...rest } }) => ({ ...rest, schema: parameters })),
    choice: typeof wire.tool_choice === "object" ? wire.tool_choice.function : (wire.tool_choice ?? "auto"),
    parallel: wire.parallel_tool_calls ?? true,
    json: wire.response_format?.type.startsWith("json") ?? false,
    stream: wire.stream ?? false,
    streamUsage: wire.stream_options?.include_usage,
    maxTokens: wire.max_completion_tokens ?? wire.max_tokens,
    legacyCap: wire.max_tokens !== undefined,
    temperature: wire.temperature,
  };
}

const finishReason = { end: "stop", calls: "tool_calls", length: "length" };

const signed = (part?: { signature?: string }) =>
  part?.signature ? { extra_content: { google: { thought_signature: part.signature } } } : {};

const writeCall = (call: Call, args: string) => ({
  id: call.id,
  type: "function",
  function: { name: call.name, arguments: args },
  ...signed(call),
});

const envelope = (reply: Reply, object: string, { model }: Request) => ({
  id: `chatcmpl-${reply.id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
});

const usage = ({ inputTokens, outputTokens }: Reply) => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
});

function body(reply: Reply, { request, rules }: Exchange) {
  const calls = only("call", reply).map((call) => writeCall(call, call.args));
  const message = {
    role: "assistant",
    content: textOf(reply) || (calls.length > 0 ? rules.noContent : ""),
    reasoning_content: only("reasoning", reply)[0]?.text,
    tool_calls: calls.length > 0 ? calls : undefined,
    ...signed(only("text", reply).at(-1)),
  };
  const choices = [{ index: 0, message, finish_reason: finishReason[reply.stop] }];
  return { ...envelope(reply, "chat.completion", request), choices, usage: usage(reply) };
}

function events(reply: Reply, { request, rules }: Exchange): StreamEvent[] {
  const head = envelope(reply, "chat.completion.chunk", request);
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    data: { ...head, choices: [{ index: 0, delta, finish_reason }] },
  });
  const calls = only("call", reply);
  return [
    chunk({ role: "assistant", content: calls.length > 0 ? rules.noContent : "" }),
    ...pieces(only("reasoning", reply)[0]?.text ?? "").map((piece) => chunk({ reasoning_content: piece })),
    ...pieces(textOf(reply)).map((content) => chunk({ content })),
    ...calls.flatMap((call, position) => {
      const index = streamIndex(calls, position, rules);
      const rest = argumentPieces(call.args, rules).map((piece) => ({ function: { arguments: piece } }));
      return [writeCall(call, ""), ...rest].map((delta) => chunk({ tool_calls: [{ index, ...delta }] }));
    }),
    chunk(signed(only("text", reply).at(-1)), rules.streamEnd === "no-reason" ? null : finishReason[reply.stop]),
    ...(request.streamUsage ? [{ data: { ...head, choices: [], usage: usage(reply) } }] : []),
  ];
}

export const chat: Wire = {
  path: /(?:\/deployments\/(?<deployment>[^/]+))?\/chat\/completions$/,
  requestIdHeader: "x-request-id",
  parse,
  body,
  events,
  frame(all) {
    const { contentType, chunks } = serverSentEvents(all);
    return { contentType, chunks: [...chunks, "data: [DONE]\n\n"] };
  },
  // Google's compatible endpoint wraps its errors in an array.
  error: (refusal) => ({ body: refusal.particulars.fromGoogle ? [googleError(refusal)] : openAiError(refusal) }),
  complaints: {
    idPattern: /./,
    orphanResult: (at) =>
      invalid(
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
        { param: `messages.[${at}].role` },
      ),
    unknownId: (at, id) =>
      invalid(`Invalid parameter: 'tool_call_id' of '${id}' not found in 'tool_calls' of previous message.`, {
        param: `messages.[${at}].tool_call_id`,
      }),
    repeatedResult: (at, id) =>
      invalid(`Invalid parameter: Duplicate value for 'tool_call_id' of '${id}'.`, {
        param: `messages.[${at}].tool_call_id`,
      }),
    missingResults: (_, ids) =>
      invalid(
        `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${ids.join(", ")}`,
        { param: "messages" },
      ),
  },
};
