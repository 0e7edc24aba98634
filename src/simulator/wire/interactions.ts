import * as z from "zod";
import type { Message, Output, Part, Prompt, Reply, Result } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { geminiSigning } from "../families.ts";
import { asObject, isObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import { googleError } from "./errors.ts";
import * as reading from "./reading.ts";
import { jsonObject, maybe, text } from "./reading.ts";
import { argumentPieces, pieces, serverSentEvents, streamIndex } from "./streaming.ts";
import type { Parsed, StreamEvent, Wire } from "./wire.ts";

const fields = `background cached_content continuation_token environment generation_config input labels model
  previous_interaction_id response_format response_mime_type response_modalities safety_settings service_tier store
  stream system_instruction tools webhook_config`.split(/\s+/);

const mediaTypes = ["text", "image", "audio", "video", "document"] as const;
const media = z.object({ type: z.enum(mediaTypes), ...reading.contentFields });

const functionResult = z.object({
  type: z.literal("function_result"),
  call_id: z.string(),
  name: maybe(z.string()),
  is_error: maybe(z.boolean()),
  result: z.union([
    reading.contentOf(z.enum(mediaTypes)),
    jsonObject.transform((value) => [text(JSON.stringify(value))]),
  ]),
});

// The SDK makes a result a step of its own. Google also takes it inside a user_input.
const content = reading.blocks(z.discriminatedUnion("type", [media, functionResult])).default([]);

const step = reading.withBuiltIns(/^(?!function_)\w+_(?:call|result)$/, [
  z.object({ type: z.enum(["user_input", "model_output"]), content }),
  z.object({ type: z.literal("thought"), signature: maybe(z.string()), summary: maybe(reading.texts) }),
  z.object({ type: z.literal("function_call"), id: z.string(), name: z.string(), arguments: jsonObject }),
  functionResult,
  media,
]);

const tool = reading.withBuiltIns(
  /^(?:google_search|google_maps|url_context|code_execution|computer_use|mcp_server|file_search|retrieval)$/,
  [z.object({ type: z.literal("function"), ...reading.functionFields })],
);

const mode = z.enum(["auto", "any", "none", "validated"]);
const toolChoice = z.union([
  mode.transform((value) => ({ mode: value, tools: [] })),
  z
    .object({ allowed_tools: z.object({ mode: mode.default("auto"), tools: z.array(z.string()).default([]) }) })
    .transform(({ allowed_tools }) => allowed_tools),
]);

const schema = z.object({
  model: z.string().min(1),
  input: z.preprocess((value) => (isObject(value) ? [value] : value), reading.blocks(step)),
  system_instruction: maybe(reading.texts),
  tools: maybe(z.array(tool)),
  generation_config: maybe(
    z.object({
      max_output_tokens: maybe(reading.tokenCap),
      temperature: maybe(z.number()),
      tool_choice: maybe(toolChoice),
    }),
  ),
  response_format: maybe(z.union([z.array(jsonObject), jsonObject])),
  response_mime_type: maybe(z.string()),
  previous_interaction_id: maybe(z.string()),
  store: maybe(z.boolean()),
  stream: maybe(z.boolean()),
});

function readResult({ call_id, name, is_error, result }: z.output<typeof functionResult>): Result {
  return { ...reading.result(call_id, result), name, failed: is_error };
}

const readContent = (wire: z.output<typeof content>[number]): Part =>
  wire.type === "function_result" ? readResult(wire) : reading.readContent(wire);

function readStep(wire: z.output<typeof step>, index: number): Message {
  const fromModel = (...parts: Part[]): Message => ({ role: "assistant", index, parts });
  switch (wire.type) {
    case "user_input":
      return { role: "user", index, parts: wire.content.map(readContent) };
    case "model_output":
      return fromModel(...wire.content.map(readContent));
    case "thought":
      return fromModel({ type: "reasoning", text: wire.summary?.join("") ?? "", signature: wire.signature });
    case "function_call":
      return fromModel({ type: "call", id: wire.id, name: wire.name, args: JSON.stringify(wire.arguments) });
    case "built-in":
      return fromModel();
    default:
      return { role: "user", index, parts: [readContent(wire)] };
  }
}

function readChoice(choice: z.output<typeof toolChoice> | undefined): Pick<Prompt, "choice" | "among"> {
  const { mode, tools = [] } = choice ?? {};
  return reading.choiceAmong(mode === "any" ? "required" : mode === "none" ? "none" : "auto", tools);
}

/** A format is an entry with a media type or, in the older form, a bare JSON schema. */
const asksForJson = (format: Record<string, unknown>) =>
  format.mime_type === "application/json" || format.type === "object" || format.type === "array";

function parse(body: unknown): Parsed {
  const wire = reading.read(schema, body);
  if (wire.input.length === 0) throw invalid("input: must not be empty");
  const turns = reading.joined(
    wire.input.map(readStep),
    (a, b) => reading.bothAssistant(a, b) || reading.bothResults(a, b),
  );
  return {
    messages: [...reading.systemField(wire.system_instruction), ...turns],
    tools: (wire.tools ?? []).map((each) =>
      each.type === "function" ? reading.asTool(each) : reading.builtInTool(each),
    ),
    ...readChoice(wire.generation_config?.tool_choice),
    parallel: true,
    json: [wire.response_format ?? [], { mime_type: wire.response_mime_type }].flat().some(asksForJson),
    stream: wire.stream ?? false,
    maxTokens: wire.generation_config?.max_output_tokens,
    temperature: wire.generation_config?.temperature,
    previousId: wire.previous_interaction_id,
    store: wire.store ?? true,
  };
}

const storedId = (reply: Reply) => `v1_${reply.id}`;
const statuses = { end: "completed", calls: "requires_action", length: "incomplete" };
const textContent = (value: string) => ({ type: "text", text: value });

function writeStep(part: Output) {
  if (part.type === "call") {
    return { type: "function_call", id: part.id ?? "", name: part.name, arguments: asObject(part.args) };
  }
  if (part.type === "text") return { type: "model_output", content: [textContent(part.text)] };
  return { type: "thought", signature: part.signature, summary: part.text ? [textContent(part.text)] : undefined };
}

function summary(reply: Reply, { request }: Exchange) {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  return {
    id: storedId(reply),
    object: "interaction",
    model: request.model,
    status: statuses[reply.stop],
    created: now,
    updated: now,
    usage: {
      total_input_tokens: reply.inputTokens,
      total_output_tokens: reply.outputTokens,
      total_thought_tokens: 0,
      total_cached_tokens: 0,
      total_tokens: reply.inputTokens + reply.outputTokens,
    },
  };
}

function deltas(part: Output, rules: Rules): object[] {
  if (part.type === "text") return pieces(part.text).map(textContent);
  if (part.type === "call") {
    return argumentPieces(part.args, rules).map((piece) => ({ type: "arguments_delta", arguments: piece }));
  }
  return [
    ...pieces(part.text).map((piece) => ({ type: "thought_summary", content: textContent(piece) })),
    ...(part.signature ? [{ type: "thought_signature", signature: part.signature }] : []),
  ];
}

function events(reply: Reply, exchange: Exchange): StreamEvent[] {
  const { rules } = exchange;
  const event = (name: string, data: object): StreamEvent => ({ name, data: { event_type: name, ...data } });
  const finished = summary(reply, exchange);
  const { id, object, model } = finished;
  const status = rules.streamEnd === "no-reason" ? undefined : finished.status;
  return [
    event("interaction.created", { interaction: { id, object, model, status: "in_progress" } }),
    event("interaction.status_update", { interaction_id: id, status: "in_progress" }),
    ...reply.parts.flatMap((part, position) => {
      const index = streamIndex(reply.parts, position, rules);
      const step = part.type === "call" ? writeStep({ ...part, args: "{}" }) : { type: writeStep(part).type };
      return [
        event("step.start", { index, step }),
        ...deltas(part, rules).map((delta) => event("step.delta", { index, delta })),
        event("step.stop", { index }),
      ];
    }),
    event("interaction.completed", { interaction: { ...finished, status } }),
  ];
}

export const interactions: Wire = {
  dialect: "gemini-interactions",
  vendor: "google",
  servedBy: "its vendor",
  lacks: ["parallel-switch"],
  path: /\/interactions$/,
  requestIdHeader: "x-request-id",
  callIdPrefix: "call_",
  // Whether Google refuses a history without its thought steps is not known, so they are not required.
  signing: (model) => geminiSigning(model) && { vendor: "google", on: "reasoning" },
  storedId,
  fields,
  parse,
  body: (reply, exchange) => ({ ...summary(reply, exchange), steps: reply.parts.map(writeStep) }),
  events,
  frame: (all) => {
    const { contentType, chunks } = serverSentEvents(all);
    return { contentType, chunks: [...chunks, "event: done\ndata: [DONE]\n\n"] };
  },
  error: (refusal) => ({ body: googleError(refusal) }),
  // Google documents that results must match their calls. Its words for a mismatch are not recorded.
  complaints: {
    idPattern: /./,
    orphanResult: (_, id) => invalid(`The function_result with call_id '${id}' matches no function_call before it.`),
    missingResults: (_, ids) => invalid(`Each function_call needs one function_result. Missing: ${ids.join(", ")}.`),
  },
};
