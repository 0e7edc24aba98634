import * as z from "zod";
import type { Message, Output, Part, Reply, Request, Tool } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { claudeSigning, claudeVersion } from "../families.ts";
import { asObject, isObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import { checkThinking, readChoice, stopReason, toolChoice } from "./claude.ts";
import * as reading from "./reading.ts";
import { jsonObject, maybe, text, texts } from "./reading.ts";
import { argumentPieces, pieces, serverSentEvents, streamIndex, typed } from "./streaming.ts";
import type { Parsed, StreamEvent, Wire } from "./wire.ts";

const fields = `billing_policy cache_control compaction container context_management diagnostics fallback_credit_token
  fallbacks inference_geo max_tokens mcp_servers messages metadata model output_config output_format resumption
  server_timeout_minutes service_tier speed stop_sequences stream system temperature thinking thread tool_choice tools
  top_k top_p`.split(/\s+/);

const builtInBlocks =
  /_tool_(?:use|result|listing)$|^(?:document|search_result|container_upload|compaction|fallback|tool_addition|tool_removal)$/;

const block = reading.withBuiltIns(builtInBlocks, [
  z.object({ type: z.literal("text"), text: z.string().min(1, "text content blocks must be non-empty") }),
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: maybe(z.string()) }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: jsonObject }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: maybe(reading.content),
    is_error: maybe(z.boolean()),
  }),
  z.object({ type: z.literal("image"), ...reading.contentFields }),
]);

// Anthropic's own tools have a date in their type, as in web_search_20250305.
const tool = z.preprocess(
  (value) => (isObject(value) ? { ...value, type: value.type ?? "custom" } : value),
  reading.withBuiltIns(/_\d{8}$|^(?:mcp_toolset|tool_search_tool_\w+)$/, [
    z.object({
      type: z.literal("custom"),
      name: reading.toolName,
      description: maybe(z.string()),
      input_schema: jsonObject,
      strict: maybe(z.boolean()),
    }),
  ]),
);

const schema = z.object({
  model: z.string().min(1),
  max_tokens: reading.tokenCap,
  system: maybe(texts),
  messages: z.array(z.object({ role: z.enum(["user", "assistant", "system"]), content: reading.blocks(block) })).min(1),
  tools: maybe(z.array(tool)),
  tool_choice: maybe(toolChoice),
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
      return { type: "reasoning", text: "", signature: wire.data, redacted: true };
    case "tool_use":
      return { type: "call", id: wire.id, name: wire.name, args: JSON.stringify(wire.input) };
    case "tool_result":
      return { ...reading.result(wire.tool_use_id, wire.content ?? []), failed: wire.is_error };
    case "image":
      return reading.readContent(wire);
    case "built-in":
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

function check(request: Request): void {
  const { messages, model } = request;
  checkThinking(request);
  messages.forEach(checkResultsLead);
  if (messages.at(-1)?.role === "assistant" && (claudeVersion(model) ?? 4.6) >= 4.6) {
    throw invalid(
      "This model does not support assistant message prefill. The conversation must end with a user message.",
    );
  }
}

const readTool = (wire: z.output<typeof tool>): Tool =>
  wire.type === "custom" ? reading.asTool({ ...wire, parameters: wire.input_schema }) : reading.builtInTool(wire);

function parse(body: unknown): Parsed {
  const wire = reading.read(schema, body);
  const messages = wire.messages.map(({ role, content }, index) => ({ role, index, parts: content.map(readBlock) }));
  return {
    messages: [
      ...reading.systemField(wire.system),
      ...reading.joined(messages, (a, b) => reading.bothAssistant(a, b) || reading.bothResults(a, b)),
    ],
    tools: (wire.tools ?? []).map(readTool),
    ...readChoice(wire.tool_choice),
    json: Boolean(wire.output_config?.format ?? wire.output_format),
    stream: wire.stream ?? false,
    maxTokens: wire.max_tokens,
    temperature: wire.temperature,
    thinking: wire.thinking,
  };
}

function writeBlock(part: Output) {
  if (part.type === "call") return { type: "tool_use", id: part.id ?? "", name: part.name, input: asObject(part.args) };
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.redacted) return { type: "redacted_thinking", data: part.signature ?? "" };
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
  if (part.redacted) return [];
  return [
    ...pieces(part.text).map((thinking) => ({ type: "thinking_delta", thinking })),
    ...(part.signature ? [{ type: "signature_delta", signature: part.signature }] : []),
  ];
}

/** A block starts empty, except redacted thinking, which arrives whole. */
function atStart(part: Output): Output {
  if (part.type === "call") return { ...part, args: "{}" };
  return part.type === "reasoning" && part.redacted ? part : { ...part, text: "", signature: "" };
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
      return [
        typed("content_block_start", { index, content_block: writeBlock(atStart(part)) }),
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
  dialect: "anthropic",
  vendor: "anthropic",
  servedBy: "a few",
  // Its formats need a schema, so it cannot ask for just any JSON.
  lacks: ["json-answer"],
  path: /\/messages$/,
  requestIdHeader: "request-id",
  callIdPrefix: "toolu_",
  signing: claudeSigning,
  counting: {
    path: /\/messages\/count_tokens$/,
    request: (body) => ({ ...reading.read(jsonObject, body), max_tokens: 1 }),
    body: (tokens) => ({ input_tokens: tokens }),
  },
  fields,
  parse,
  check,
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
  },
};
