import * as z from "zod";
import type { Message, Output, Part, Prompt, Reply, Request } from "../conversation.ts";
import type { Exchange } from "../exchange.ts";
import { asObject, isObject, readJson, writeJson } from "../json.ts";
import { invalid } from "../refusal.ts";
import { googleError } from "./errors.ts";
import { bothAssistant, joined, jsonObject, read, systemField, tokenCap, toolName } from "./reading.ts";
import { pieces, serverSentEvents } from "./streaming.ts";
import type { StreamEvent, Wire } from "./wire.ts";

/** Protobuf's JSON form: keys may be in snake case, null means absent, and one item can stand for a list. */
function proto<Shape extends z.ZodRawShape>(shape: Shape) {
  const camel = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const normal = (value: object) =>
    Object.fromEntries(Object.entries(value).flatMap(([key, field]) => (field === null ? [] : [[camel(key), field]])));
  return z.preprocess((value) => (isObject(value) ? normal(value) : value), z.object(shape));
}
const repeated = <Item extends z.ZodType>(item: Item, least = 0) =>
  z.preprocess((value) => (isObject(value) ? [value] : value), z.array(item).min(least, "must not be empty"));

const name = z.string().min(1, "Name cannot be empty.");

const part = proto({
  text: z.string().default(""),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: proto({ id: z.string().optional(), name, args: jsonObject.default({}) }).optional(),
  functionResponse: proto({ id: z.string().optional(), name, response: jsonObject }).optional(),
});

const declaration = proto({
  name: toolName,
  description: z.string().optional(),
  parameters: jsonObject.optional(),
  parametersJsonSchema: jsonObject.optional(),
});

const callingConfig = proto({
  mode: z.string().toUpperCase().default("AUTO"),
  allowedFunctionNames: z.array(z.string()).default([]),
});

const schema = proto({
  systemInstruction: proto({ parts: repeated(part) }).optional(),
  contents: repeated(proto({ role: z.enum(["user", "model", "function"]).optional(), parts: repeated(part, 1) }), 1),
  tools: repeated(proto({ functionDeclarations: repeated(declaration).default([]) })).default([]),
  toolConfig: proto({ functionCallingConfig: callingConfig.optional() }).optional(),
  generationConfig: proto({
    maxOutputTokens: tokenCap.optional(),
    temperature: z.number().optional(),
    responseMimeType: z.string().optional(),
  }).optional(),
});

function readPart(wire: z.output<typeof part>): Part {
  const { functionCall: call, functionResponse: result, thoughtSignature: signature } = wire;
  if (call) return { type: "call", id: call.id, name: call.name, args: JSON.stringify(call.args), signature };
  if (!result) return { type: wire.thought ? "reasoning" : "text", text: wire.text, signature };
  return {
    type: "result",
    id: result.id,
    texts: [JSON.stringify(result.response)],
    failed: "error" in result.response,
  };
}

function readChoice(config: z.output<typeof callingConfig> | undefined): Prompt["choice"] {
  if (config?.mode !== "ANY") return config?.mode === "NONE" ? "none" : "auto";
  const [allowed] = config.allowedFunctionNames;
  return allowed ? { name: allowed } : "required";
}

function parse(body: unknown, path: Record<string, string | undefined>): Request {
  const wire = read(schema, body);
  const contents = wire.contents.map(
    ({ role, parts }, index): Message => ({
      role: role === "model" ? "assistant" : "user",
      index,
      parts: parts.map(readPart),
    }),
  );
  if (contents[0]?.parts.some(({ type }) => type === "call")) {
    throw invalid(
      "Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
    );
  }
  return {
    dialect: "gemini",
    model: decodeURIComponent(path.model ?? ""),
    // Google's SDK keeps a streamed reply as one content for each event.
    messages: [
      ...systemField(wire.systemInstruction?.parts.map(({ text }) => text)),
      ...joined(contents, bothAssistant),
    ],
    tools: wire.tools
      .flatMap((tool) => tool.functionDeclarations)
      .map(({ parameters, parametersJsonSchema, ...rest }) => ({
        ...rest,
        schema: parametersJsonSchema ?? parameters,
      })),
    choice: readChoice(wire.toolConfig?.functionCallingConfig),
    parallel: true,
    json: wire.generationConfig?.responseMimeType === "application/json",
    stream: path.verb === "streamGenerateContent",
    maxTokens: wire.generationConfig?.maxOutputTokens,
    temperature: wire.generationConfig?.temperature,
  };
}

function writePart(output: Output) {
  const data =
    output.type === "call"
      ? { functionCall: { id: output.id, name: output.name, args: asObject(output.args) } }
      : { text: output.text };
  return { ...data, thoughtSignature: output.signature };
}

/** Gemini leaves out a call that the cap cut short. */
const delivered = ({ parts }: Reply) =>
  parts.filter((output) => output.type !== "call" || !output.args || readJson(output.args) !== undefined);

function response(reply: Reply, { model }: Request, parts: Output[], finished: boolean) {
  const finishReason = reply.stop === "length" ? "MAX_TOKENS" : "STOP";
  const content = { role: "model", parts: parts.length > 0 ? parts.map(writePart) : undefined };
  return {
    candidates: [{ content, finishReason: finished ? finishReason : undefined, index: 0 }],
    usageMetadata: {
      promptTokenCount: reply.inputTokens,
      candidatesTokenCount: reply.outputTokens,
      totalTokenCount: reply.inputTokens + reply.outputTokens,
    },
    modelVersion: model,
    responseId: reply.id,
  };
}

/** One whole call an event, then an empty text part that carries the signature of a text answer. */
function events(reply: Reply, { request }: Exchange): StreamEvent[] {
  const parts = delivered(reply).flatMap((output): Output[] =>
    output.type === "call" ? [output] : pieces(output.text).map((text) => ({ type: "text", text })),
  );
  const closing: Output = { type: "text", text: "", signature: reply.parts.find((p) => p.type === "text")?.signature };
  return [...parts, closing].map((output) => ({ data: response(reply, request, [output], output === closing) }));
}

export const gemini: Wire = {
  path: /\/models\/(?<model>.{1,300})(?::|%3A)(?<verb>generateContent|streamGenerateContent)$/,
  requestIdHeader: "x-request-id",
  parse,
  body: (reply, { request }) => response(reply, request, delivered(reply), true),
  events,
  frame(all, query) {
    if (query.get("alt") === "sse") return serverSentEvents(all, "\r\n");
    // Gateways split this array by Google's exact whitespace.
    const items = all.map(({ data }, position) => `${position === 0 ? "[" : ",\r\n"}${writeJson(data)}\n`);
    return { contentType: "application/json", chunks: [...items, "]"] };
  },
  error: (refusal) => ({ body: googleError(refusal) }),
  complaints: {
    idPattern: /^/,
    orphanResult: () =>
      invalid("Please ensure that function response turn comes immediately after a function call turn."),
    missingResults: () =>
      invalid(
        "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
      ),
    endsOnAssistant: () => invalid("Requests ending with a model turn are not supported."),
  },
};
