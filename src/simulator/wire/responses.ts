import * as z from "zod";
import type { Message, Output, Reply, Request } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { isObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import { responseId } from "../stored-responses.ts";
import { openAiError } from "./errors.ts";
import * as reading from "./reading.ts";
import { jsonObject, maybe, text, texts } from "./reading.ts";
import { argumentPieces, pieces, serverSentEvents, streamIndex, typed } from "./streaming.ts";
import type { StreamEvent, Wire } from "./wire.ts";

const item = z.preprocess(
  (value) => (isObject(value) ? { type: "message", ...value } : value),
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("message"),
      role: z.enum(["system", "developer", "user", "assistant"]),
      content: texts,
    }),
    z.object({
      type: z.literal("reasoning"),
      id: maybe(z.string()),
      summary: texts,
      content: maybe(texts),
      encrypted_content: maybe(z.string()),
    }),
    z.object({
      type: z.literal("function_call"),
      id: maybe(z.string()),
      call_id: z.string(),
      name: z.string(),
      arguments: z.string(),
    }),
    z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: texts }),
  ]),
);

const tool = z.object({
  type: z.literal("function"),
  name: reading.toolName,
  description: maybe(z.string()),
  parameters: maybe(jsonObject),
  strict: maybe(z.boolean()),
});

const schema = z.object({
  model: z.string().min(1),
  instructions: maybe(texts),
  input: z.preprocess((v) => (typeof v === "string" ? [{ role: "user", content: v }] : v), z.array(item).min(1)),
  tools: maybe(z.array(tool)),
  tool_choice: maybe(z.union([z.enum(["auto", "none", "required"]), z.object({ name: z.string() })])),
  parallel_tool_calls: maybe(z.boolean()),
  text: maybe(z.object({ format: maybe(z.object({ type: z.string() })) })),
  max_output_tokens: maybe(z.int().min(16)),
  temperature: maybe(z.number()),
  previous_response_id: maybe(z.string()),
  store: maybe(z.boolean()),
  stream: maybe(z.boolean()),
});

function readItem(wire: z.output<typeof item>, index: number): Message {
  switch (wire.type) {
    case "message":
      return { role: wire.role === "developer" ? "system" : wire.role, index, parts: wire.content.map(text) };
    case "reasoning": {
      const { id: itemId, content = [], encrypted_content: signature } = wire;
      return { role: "assistant", index, parts: [{ type: "reasoning", text: content.join("\n"), signature, itemId }] };
    }
    case "function_call": {
      const { id: itemId, call_id: id, name, arguments: args } = wire;
      return { role: "assistant", index, parts: [{ type: "call", id, name, args, itemId }] };
    }
    case "function_call_output":
      return { role: "user", index, parts: [{ type: "result", id: wire.call_id, texts: wire.output }] };
  }
}

function parse(body: unknown): Request {
  const wire = reading.read(schema, body);
  const input = reading.joined(
    wire.input.map(readItem),
    (a, b) => reading.bothAssistant(a, b) || reading.bothResults(a, b),
  );
  return {
    dialect: "openai-responses",
    model: wire.model,
    messages: [...reading.systemField(wire.instructions), ...input],
    tools: (wire.tools ?? []).map(({ parameters, ...rest }) => ({ ...rest, schema: parameters })),
    choice: wire.tool_choice ?? "auto",
    parallel: wire.parallel_tool_calls ?? true,
    json: wire.text?.format?.type.startsWith("json") ?? false,
    stream: wire.stream ?? false,
    maxTokens: wire.max_output_tokens,
    temperature: wire.temperature,
    previousId: wire.previous_response_id,
    store: wire.store ?? true,
  };
}

const statusOf = (reply: Reply) => (reply.stop === "length" ? "incomplete" : "completed");
const outputText = (value: string) => ({ type: "output_text", text: value, annotations: [] });
const reasoningText = (value: string) => ({ type: "reasoning_text", text: value });

function writeItem(part: Output, reply: Reply) {
  const status = part === reply.parts.at(-1) ? statusOf(reply) : "completed";
  switch (part.type) {
    case "text":
      return { type: "message", id: `msg_${reply.id}`, status, role: "assistant", content: [outputText(part.text)] };
    case "reasoning": {
      const content = part.text ? [reasoningText(part.text)] : undefined;
      return { type: "reasoning", id: part.itemId, summary: [], content, encrypted_content: part.signature };
    }
    case "call":
      return {
        type: "function_call",
        id: part.itemId,
        status,
        call_id: part.id,
        name: part.name,
        arguments: part.args,
      };
  }
}

function body(reply: Reply, { request }: Exchange) {
  const { inputTokens, outputTokens } = reply;
  return {
    id: responseId(reply),
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: request.model,
    status: statusOf(reply),
    error: null,
    incomplete_details: reply.stop === "length" ? { reason: "max_output_tokens" } : null,
    previous_response_id: request.previousId ?? null,
    store: request.store,
    output: reply.parts.map((part) => writeItem(part, reply)),
    usage: { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens },
  };
}

function itemEvents(part: Output, position: number, reply: Reply, rules: Rules): StreamEvent[] {
  const done = writeItem(part, reply);
  const output_index = streamIndex(reply.parts, position, rules);
  const event = (name: string, data: object) => typed(`response.${name}`, { item_id: done.id, output_index, ...data });
  const around = (empty: object, inner: StreamEvent[]) => [
    typed("response.output_item.added", { output_index, item: { ...done, status: "in_progress", ...empty } }),
    ...inner,
    typed("response.output_item.done", { output_index, item: done }),
  ];
  if (part.type === "call") {
    return around({ arguments: "" }, [
      ...argumentPieces(part.args, rules).map((delta) => event("function_call_arguments.delta", { delta })),
      event("function_call_arguments.done", { name: part.name, arguments: part.args }),
    ]);
  }
  // Only the finished item has the encrypted content, which OpenAI also tells clients to take from there.
  if (!done.content) return around({ encrypted_content: undefined }, []);
  const content = part.type === "text" ? outputText : reasoningText;
  const { type } = content("");
  return around({ content: [] }, [
    event("content_part.added", { content_index: 0, part: content("") }),
    ...pieces(part.text).map((delta) => event(`${type}.delta`, { content_index: 0, delta })),
    event(`${type}.done`, { content_index: 0, text: part.text }),
    event("content_part.done", { content_index: 0, part: content(part.text) }),
  ]);
}

function events(reply: Reply, exchange: Exchange): StreamEvent[] {
  const response = body(reply, exchange);
  const started = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  return [
    typed("response.created", { response: started }),
    typed("response.in_progress", { response: started }),
    ...reply.parts.flatMap((part, position) => itemEvents(part, position, reply, exchange.rules)),
    typed(`response.${response.status}`, { response }),
  ].map(({ name, data }, sequence_number) => ({ name, data: { ...data, sequence_number } }));
}

export const responses: Wire = {
  path: /\/responses$/,
  requestIdHeader: "x-request-id",
  parse,
  body,
  events,
  frame: (all) => serverSentEvents(all),
  error: (refusal) => ({ body: openAiError(refusal) }),
  complaints: {
    idPattern: /^.{1,64}$/,
    orphanResult: (_, id) =>
      invalid(`No tool call found for function call output with call_id ${id}.`, { param: "input" }),
    missingResults: (_, [id]) => invalid(`No tool output found for function call ${id}.`, { param: "input" }),
  },
};
