import * as z from "zod";
import type { Message, Output, Part, Reply, Request } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { asObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import * as reading from "./reading.ts";
import { jsonObject, maybe, text, texts } from "./reading.ts";
import { argumentPieces, pieces, serverSentEvents, streamIndex, typed } from "./streaming.ts";
import type { StreamEvent, Wire } from "./wire.ts";

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string().min(1, "text content blocks must be non-empty") }),
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: maybe(z.string()) }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: jsonObject }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: maybe(texts),
    is_error: maybe(z.boolean()),
  }),
  z.object({ type: z.enum(["image", "document"]) }),
]);

const tool = z.object({
  name: reading.toolName,
  description: maybe(z.string()),
  input_schema: jsonObject,
  strict: maybe(z.boolean()),
});

const schema = z.object({
  model: z.string().min(1),
  max_tokens: reading.tokenCap,
  system: maybe(texts),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: reading.blocks(block) })).min(1),
  tools: maybe(z.array(tool)),
  tool_choice: maybe(
    z.object({
      type: z.enum(["auto", "any", "none", "tool"]),
      name: z.string().default(""),
      disable_parallel_tool_use: maybe(z.boolean()),
    }),
  ),
  thinking: maybe(reading.thinking),
  output_config: maybe(z.object({ format: maybe(jsonObject) })),
  output_format: maybe(jsonObject),
  temperature: maybe(z.number()),
  stream: maybe(z.boolean()),
});

function readBlock(wire: z.output<typeof block>): Part {
  switch (wire.type) {
    case "text":
      return text(wire.text);
    case "thinking":
      return { type: "reasoning", text: wire.thinking, signature: wire.signature };
    case "redacted_thinking":
      return { type: "reasoning", text: "", signature: wire.data };
    case "tool_use":
      return { type: "call", id: wire.id, name: wire.name, args: JSON.stringify(wire.input) };
    case "tool_result":
      return { type: "result", id: wire.tool_use_id, texts: wire.content ?? [], failed: wire.is_error };
    default:
      return text("");
  }
}

const missingResults = (at: number, ids: string[]) =>
  invalid(
    `messages.${at - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids.join(", ")}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
  );

/** Results count only when they come ahead of any text in their message. */
function checkResultsLead({ parts, index }: Message): void {
  const firstText = parts.findIndex((part) => part.type === "text");
  const late = parts.flatMap((part, i) =>
    part.type === "result" && firstText >= 0 && i > firstText ? [`${part.id}`] : [],
  );
  if (late.length > 0) throw missingResults(index, late);
}

function parse(body: unknown): Request {
  const wire = reading.read(schema, body);
  const messages = wire.messages.map(({ role, content }, index) => ({ role, index, parts: content.map(readBlock) }));
  messages.forEach(checkResultsLead);
  const { type = "auto", name = "", disable_parallel_tool_use } = wire.tool_choice ?? {};
  return {
    dialect: "anthropic",
    model: wire.model,
    messages: [
      ...reading.systemField(wire.system),
      ...reading.joined(messages, (a, b) => reading.bothAssistant(a, b) || reading.bothResults(a, b)),
    ],
    tools: (wire.tools ?? []).map(({ input_schema, ...rest }) => ({ ...rest, schema: input_schema })),
    choice: type === "tool" ? { name } : type === "any" ? "required" : type,
    parallel: !disable_parallel_tool_use,
    json: Boolean(wire.output_config?.format ?? wire.output_format),
    stream: wire.stream ?? false,
    maxTokens: wire.max_tokens,
    temperature: wire.temperature,
    thinking: wire.thinking,
  };
}

export const stopReason = { end: "end_turn", calls: "tool_use", length: "max_tokens" };

function writeBlock(part: Output) {
  if (part.type === "call") return { type: "tool_use", id: part.id, name: part.name, input: asObject(part.args) };
  if (part.type === "text") return { type: "text", text: part.text };
  return { type: "thinking", thinking: part.text, signature: part.signature ?? "" };
}

function body(reply: Reply, { request }: Exchange) {
  return {
    id: `msg_${reply.id}`,
    type: "message",
    role: "assistant",
    model: request.model,
    content: reply.parts.map(writeBlock),
    stop_reason: stopReason[reply.stop],
    stop_sequence: null,
    usage: { input_tokens: reply.inputTokens, output_tokens: reply.outputTokens },
  };
}

function deltas(part: Output, rules: Rules): object[] {
  if (part.type === "text") return pieces(part.text).map((piece) => ({ type: "text_delta", text: piece }));
  if (part.type === "call") {
    // A call without arguments streams as one empty piece.
    const json = part.args === "{}" ? [] : argumentPieces(part.args, rules);
    return ["", ...json].map((partial_json) => ({ type: "input_json_delta", partial_json }));
  }
  return [
    ...pieces(part.text).map((thinking) => ({ type: "thinking_delta", thinking })),
    ...(part.signature ? [{ type: "signature_delta", signature: part.signature }] : []),
  ];
}

function events(reply: Reply, exchange: Exchange): StreamEvent[] {
  const { rules } = exchange;
  const { stop_reason, usage, ...message } = body(reply, exchange);
  const delta = { stop_reason: rules.streamEnd === "no-reason" ? null : stop_reason, stop_sequence: null };
  return [
    typed("message_start", {
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    }),
    typed("ping"),
    ...reply.parts.flatMap((part, position) => {
      const index = streamIndex(reply.parts, position, rules);
      const empty = part.type === "call" ? { ...part, args: "{}" } : { ...part, text: "", signature: "" };
      return [
        typed("content_block_start", { index, content_block: writeBlock(empty) }),
        ...deltas(part, rules).map((piece) => typed("content_block_delta", { index, delta: piece })),
        typed("content_block_stop", { index }),
      ];
    }),
    typed("message_delta", { delta, usage }),
    typed("message_stop"),
  ];
}

const errorType: Record<number, string> = {
  401: "authentication_error",
  402: "billing_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  500: "api_error",
};

export const anthropic: Wire = {
  path: /\/messages$/,
  requestIdHeader: "request-id",
  parse,
  body,
  events,
  frame: (all) => serverSentEvents(all),
  error: ({ status, message }) => ({
    body: { type: "error", error: { type: errorType[status] ?? "invalid_request_error", message } },
  }),
  complaints: {
    idPattern: /^[a-zA-Z0-9_-]+$/,
    missingResults,
    orphanResult: (at, id) =>
      invalid(
        `messages.${at}.content.0: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
      ),
    repeatedResult: (at, id) =>
      invalid(
        `messages.${at}: each tool_use must have a single result. Found multiple \`tool_result\` blocks with id: ${id}`,
      ),
    endsOnAssistant: () =>
      invalid("This model does not support assistant message prefill. The conversation must end with a user message."),
  },
};
