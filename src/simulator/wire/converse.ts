import * as z from "zod";
import { every, type Image, type Output, type Part, type Reply, type Request, type Tool } from "../conversation.ts";
import type { Exchange, Rules } from "../exchange.ts";
import { claudeSigning } from "../families.ts";
import { asObject } from "../json.ts";
import { invalid } from "../refusal.ts";
import { checkThinking, readChoice, stopReason, toolChoice } from "./claude.ts";
import { eventFrame } from "./event-stream.ts";
import * as reading from "./reading.ts";
import { jsonObject, maybe, text, tokenCap, toolName } from "./reading.ts";
import { argumentPieces, pieces, streamIndex } from "./streaming.ts";
import type { Context, Parsed, StreamEvent, Wire } from "./wire.ts";

const image = z
  .object({ format: z.string(), source: z.object({ bytes: maybe(z.string()) }) })
  .transform(({ format, source }): Image => ({ type: "image", mediaType: `image/${format}`, data: source.bytes }));

const resultContent = z
  .object({ text: maybe(z.string()), json: z.unknown().optional(), image: maybe(image) })
  .transform((content) => content.image ?? text(content.text ?? JSON.stringify(content.json) ?? ""));

const block = z.object({
  text: maybe(z.string().regex(/\S/, "The text field in the ContentBlock object is blank.")),
  image: maybe(image),
  toolUse: maybe(z.object({ toolUseId: z.string(), name: z.string(), input: jsonObject, type: maybe(z.string()) })),
  toolResult: maybe(
    z.object({
      toolUseId: z.string(),
      content: z.array(resultContent),
      status: maybe(z.enum(["success", "error"])),
      type: maybe(z.string()),
    }),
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

const tool = z.object({ toolSpec: maybe(toolSpec), systemTool: maybe(z.object({ name: z.string() })) });

const schema = z.object({
  system: maybe(z.array(z.object({ text: z.string().default("") }))),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.array(block).min(1) })).min(1),
  toolConfig: maybe(
    z.object({
      tools: z.array(tool).min(1),
      toolChoice: maybe(z.object({ any: maybe(jsonObject), tool: maybe(z.object({ name: z.string() })) })),
    }),
  ),
  inferenceConfig: maybe(z.object({ maxTokens: maybe(tokenCap), temperature: maybe(z.number()) })),
  outputConfig: maybe(z.object({ textFormat: maybe(jsonObject) })),
  additionalModelRequestFields: maybe(
    z.object({ thinking: maybe(reading.thinking), tool_choice: maybe(toolChoice.partial()) }),
  ),
});

function readBlock({ toolUse: call, toolResult: result, reasoningContent, ...rest }: z.output<typeof block>): Part {
  // A type marks the blocks of a built-in tool.
  if (call?.type === "server_tool_use" || result?.type) return text("");
  if (call) return { type: "call", id: call.toolUseId, name: call.name, args: JSON.stringify(call.input) };
  if (result) return { ...reading.result(result.toolUseId, result.content), failed: result.status === "error" };
  if (!reasoningContent) return rest.image ?? text(rest.text ?? "");
  return "reasoningText" in reasoningContent
    ? { type: "reasoning", ...reasoningContent.reasoningText }
    : { type: "reasoning", text: "", signature: reasoningContent.redactedContent, redacted: true };
}

function readTool({ toolSpec: spec, systemTool }: z.output<typeof tool>): Tool[] {
  if (spec) return [reading.asTool({ ...spec, parameters: spec.inputSchema.json })];
  return systemTool ? [reading.builtInTool(systemTool)] : [];
}

function parse(body: unknown, { groups }: Context): Parsed {
  const wire = reading.read(schema, body);
  const messages = wire.messages.map(({ role, content }, index) => ({ role, index, parts: content.map(readBlock) }));
  const { tools = [], toolChoice: chosen } = wire.toolConfig ?? {};
  // Bedrock hands these fields to the model, which is the only way to Claude's parallel switch.
  const { thinking, tool_choice } = wire.additionalModelRequestFields ?? {};
  const { choice, parallel } = readChoice(tool_choice);
  return {
    messages: [...reading.systemField(wire.system?.map((entry) => entry.text)), ...messages],
    tools: tools.flatMap(readTool),
    choice: chosen?.tool ?? (chosen?.any ? "required" : choice),
    parallel,
    json: Boolean(wire.outputConfig?.textFormat),
    stream: Boolean(groups.stream),
    thinking,
    ...wire.inferenceConfig,
  };
}

function check(request: Request): void {
  checkThinking(request);
  if (request.tools.length === 0 && every("call", request.messages).length > 0) {
    throw invalid("The toolConfig field must be defined when using toolUse and toolResult content blocks.");
  }
}

function writeBlock(part: Output) {
  if (part.type === "call") return { toolUse: { toolUseId: part.id, name: part.name, input: asObject(part.args) } };
  if (part.type === "text") return { text: part.text };
  if (part.redacted) return { reasoningContent: { redactedContent: part.signature } };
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
  if (part.redacted) return [writeBlock(part)];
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
  dialect: "bedrock-converse",
  vendor: "bedrock-converse",
  servedBy: "its vendor",
  lacks: ["parallel-switch", "choice-none", "json-answer"],
  path: /\/model\/(?<model>.{1,2048})\/converse(?<stream>-stream)?$/,
  requestIdHeader: "x-amzn-requestid",
  callIdPrefix: "tooluse_",
  signing: claudeSigning,
  counting: {
    path: /\/model\/(?<model>.{1,2048})\/count-tokens$/,
    request: (body) => reading.read(z.object({ input: z.object({ converse: jsonObject }) }), body).input.converse,
    body: (inputTokens) => ({ inputTokens }),
  },
  fields: undefined,
  parse,
  check,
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
