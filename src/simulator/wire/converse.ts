import * as z from "zod";
import { every, type Output, type Part, type Reply, type Request } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { asObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import { stopReason } from "./anthropic.ts";
import { eventFrame } from "./event-stream.ts";
import { jsonObject, maybe, read, systemField, text, thinking, tokenCap, toolName } from "./reading.ts";
import { argumentPieces, pieces, streamIndex } from "./streaming.ts";
import type { StreamEvent, Wire } from "./wire.ts";

const resultContent = z
  .object({ text: maybe(z.string()), json: z.unknown().optional() })
  .transform((content) => content.text ?? JSON.stringify(content.json) ?? "");

const block = z.object({
  text: maybe(z.string().regex(/\S/, "The text field in the ContentBlock object is blank.")),
  toolUse: maybe(z.object({ toolUseId: z.string(), name: z.string(), input: jsonObject })),
  toolResult: maybe(
    z.object({ toolUseId: z.string(), content: z.array(resultContent), status: maybe(z.enum(["success", "error"])) }),
  ),
  reasoningContent: maybe(
    z.union([
      z.object({ reasoningText: z.object({ text: z.string(), signature: maybe(z.string()) }) }),
      z.object({ redactedContent: z.string() }),
    ]),
  ),
});

const toolSpec = z.object({
  name: toolName,
  description: maybe(z.string()),
  inputSchema: z.object({ json: jsonObject }),
  strict: maybe(z.boolean()),
});

const schema = z.object({
  system: maybe(z.array(z.object({ text: z.string().default("") }))),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })).min(1),
  toolConfig: maybe(
    z.object({
      tools: z.array(z.object({ toolSpec: maybe(toolSpec) })).min(1),
      toolChoice: maybe(z.object({ any: maybe(jsonObject), tool: maybe(z.object({ name: z.string() })) })),
    }),
  ),
  inferenceConfig: maybe(z.object({ maxTokens: maybe(tokenCap), temperature: maybe(z.number()) })),
  outputConfig: maybe(z.object({ textFormat: maybe(jsonObject) })),
  additionalModelRequestFields: maybe(z.object({ thinking: maybe(thinking) })),
});

function readBlock({ toolUse: call, toolResult: result, reasoningContent, ...rest }: z.output<typeof block>): Part {
  if (call) return { type: "call", id: call.toolUseId, name: call.name, args: JSON.stringify(call.input) };
  if (result) return { type: "result", id: result.toolUseId, texts: result.content, failed: result.status === "error" };
  if (!reasoningContent) return text(rest.text ?? "");
  return "reasoningText" in reasoningContent
    ? { type: "reasoning", ...reasoningContent.reasoningText }
    : { type: "reasoning", text: "", signature: reasoningContent.redactedContent };
}

function parse(body: unknown, path: Record<string, string | undefined>): Request {
  const wire = read(schema, body);
  const messages = wire.messages.map(({ role, content }, index) => ({ role, index, parts: content.map(readBlock) }));
  if (!wire.toolConfig && every("call", messages).length > 0) {
    throw invalid("The toolConfig field must be defined when using toolUse and toolResult content blocks.");
  }
  const { tools = [], toolChoice } = wire.toolConfig ?? {};
  return {
    dialect: "bedrock-converse",
    model: decodeURIComponent(path.model ?? ""),
    messages: [...systemField(wire.system?.map((entry) => entry.text)), ...messages],
    tools: tools
      .flatMap((tool) => tool.toolSpec ?? [])
      .map(({ inputSchema, ...rest }) => ({ ...rest, schema: inputSchema.json })),
    choice: toolChoice?.tool ?? (toolChoice?.any ? "required" : "auto"),
    parallel: true,
    json: Boolean(wire.outputConfig?.textFormat),
    stream: Boolean(path.stream),
    thinking: wire.additionalModelRequestFields?.thinking,
    ...wire.inferenceConfig,
  };
}

function writeBlock(part: Output) {
  if (part.type === "call") return { toolUse: { toolUseId: part.id, name: part.name, input: asObject(part.args) } };
  if (part.type === "text") return { text: part.text };
  return { reasoningContent: { reasoningText: { text: part.text, signature: part.signature } } };
}

const metadata = ({ inputTokens, outputTokens }: Reply) => ({
  usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
  metrics: { latencyMs: 0 },
});

function deltas(part: Output, rules: Rules): object[] {
  if (part.type === "call") return argumentPieces(part.args, rules).map((input) => ({ toolUse: { input } }));
  const texts = pieces(part.text).map((piece) => ({ text: piece }));
  if (part.type === "text") return texts;
  const signature = part.signature ? [{ signature: part.signature }] : [];
  return [...texts, ...signature].map((reasoningContent) => ({ reasoningContent }));
}

function events(reply: Reply, { rules }: Exchange): StreamEvent[] {
  return [
    { name: "messageStart", data: { role: "assistant" } },
    ...reply.parts.flatMap((part, position) => {
      const contentBlockIndex = streamIndex(reply.parts, position, rules);
      const event = (name: string, data = {}) => ({ name, data: { contentBlockIndex, ...data } });
      const start = part.type === "call" && { toolUse: { toolUseId: part.id, name: part.name } };
      return [
        ...(start ? [event("contentBlockStart", { start })] : []),
        ...deltas(part, rules).map((delta) => event("contentBlockDelta", { delta })),
        event("contentBlockStop"),
      ];
    }),
    { name: "messageStop", data: rules.streamEnd === "no-reason" ? {} : { stopReason: stopReason[reply.stop] } },
    { name: "metadata", data: metadata(reply) },
  ];
}

const exceptions: Record<number, string> = {
  403: "UnrecognizedClientException",
  404: "ResourceNotFoundException",
  429: "ThrottlingException",
  500: "InternalServerException",
};

export const converse: Wire = {
  path: /\/model\/(?<model>.{1,2048})\/converse(?<stream>-stream)?$/,
  requestIdHeader: "x-amzn-requestid",
  parse,
  body: (reply) => ({
    output: { message: { role: "assistant", content: reply.parts.map(writeBlock) } },
    stopReason: stopReason[reply.stop],
    ...metadata(reply),
  }),
  events,
  frame: (all) => ({ contentType: "application/vnd.amazon.eventstream", chunks: all.map(eventFrame) }),
  error: ({ status, message, particulars: { fromModel, exception } }) => ({
    body: { message: fromModel ? `The model returned the following errors: ${message}` : message },
    headers: { "x-amzn-errortype": exception ?? exceptions[status] ?? "ValidationException" },
  }),
  complaints: {
    idPattern: /^[a-zA-Z0-9_.:-]{1,64}$/,
    orphanResult: (at) =>
      invalid(
        `The number of toolResult blocks at messages.${at}.content exceeds the number of toolUse blocks of previous turn.`,
      ),
    repeatedResult: (at, id) => invalid(`The toolResult blocks at messages.${at}.content contain duplicate Ids: ${id}`),
    missingResults: (at, ids) =>
      invalid(`Expected toolResult blocks at messages.${at}.content for the following Ids: ${ids.join(", ")}`),
  },
};
