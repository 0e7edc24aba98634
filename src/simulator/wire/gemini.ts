import * as z from "zod";
import {
  type Image,
  type Message,
  type Output,
  only,
  type Part,
  type Reply,
  type Request,
  type Tool,
} from "../conversation.ts";
import type { Exchange } from "../exchange.ts";
import { geminiSigning, geminiVersion } from "../families.ts";
import { asObject, isObject, readJson, writeJson } from "../json.ts";
import { invalid } from "../refusal.ts";
import { googleError } from "./errors.ts";
import {
  bothAssistant,
  builtInTool,
  choiceAmong,
  joined,
  jsonObject,
  read,
  systemField,
  tokenCap,
  toolName,
} from "./reading.ts";
import { pieces, serverSentEvents } from "./streaming.ts";
import type { Context, Parsed, StreamEvent, Wire } from "./wire.ts";

/** Protobuf's JSON form: keys may be in snake case, null means absent, and one item can stand for a list. */
function proto<Shape extends z.ZodRawShape>(shape: Shape) {
  const camel = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const normal = (value: object) =>
    Object.fromEntries(Object.entries(value).flatMap(([key, field]) => (field === null ? [] : [[camel(key), field]])));
  return z.preprocess((value) => (isObject(value) ? normal(value) : value), z.object(shape));
}
const repeated = <Item extends z.ZodType>(item: Item, least = 0) =>
  z.preprocess((value) => (isObject(value) ? [value] : value), z.array(item).min(least, "must not be empty"));

const snakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const spellings = (keys: string) => keys.split(/\s+/).flatMap((key) => [key, snakeCase(key)]);

const fields =
  spellings(`model contents tools toolConfig safetySettings systemInstruction generationConfig cachedContent
  labels modelArmorConfig serviceTier store continuationToken`);

const optional = z.string().optional();
const file = proto({ mimeType: optional, data: optional, fileUri: optional }).optional();
const mediaFields = { inlineData: file, fileData: file };
const media = proto(mediaFields);

const name = z.string().min(1, "Name cannot be empty.");

const part = proto({
  ...mediaFields,
  text: z.string().default(""),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: proto({ id: z.string().optional(), name, args: jsonObject.default({}) }).optional(),
  functionResponse: proto({
    id: z.string().optional(),
    name,
    response: jsonObject,
    parts: repeated(media).default([]),
  }).optional(),
});

const declaration = proto({
  name: toolName,
  description: z.string().optional(),
  parameters: jsonObject.optional(),
  parametersJsonSchema: jsonObject.optional(),
});

const tool = proto({ functionDeclarations: repeated(declaration).optional() });

const callingConfig = proto({
  mode: z.string().toUpperCase().default("AUTO"),
  allowedFunctionNames: z.array(z.string()).default([]),
});

const schema = proto({
  systemInstruction: proto({ parts: repeated(part) }).optional(),
  contents: repeated(proto({ role: z.enum(["user", "model", "function"]).optional(), parts: repeated(part, 1) }), 1),
  tools: repeated(tool).default([]),
  toolConfig: proto({ functionCallingConfig: callingConfig.optional() }).optional(),
  generationConfig: proto({
    maxOutputTokens: tokenCap.optional(),
    temperature: z.number().optional(),
    responseMimeType: z.string().optional(),
  }).optional(),
});

const readImages = (parts: z.output<typeof media>[]): Image[] =>
  parts
    .flatMap((each) => each.inlineData ?? each.fileData ?? [])
    .filter(({ mimeType }) => mimeType?.startsWith("image/"))
    .map(({ mimeType, data, fileUri }) => ({ type: "image", mediaType: mimeType, data, url: fileUri }));

function readPart(wire: z.output<typeof part>): Part {
  const { functionCall: call, functionResponse: result, thoughtSignature: signature } = wire;
  if (call) return { type: "call", id: call.id, name: call.name, args: JSON.stringify(call.args), signature };
  if (!result)
    return readImages([wire])[0] ?? { type: wire.thought ? "reasoning" : "text", text: wire.text, signature };
  return {
    type: "result",
    id: result.id,
    name: result.name,
    texts: [JSON.stringify(result.response)],
    images: readImages(result.parts),
    failed: "error" in result.response,
  };
}

function readTools({ functionDeclarations }: z.output<typeof tool>, position: number, isVertex: boolean): Tool[] {
  if (!functionDeclarations) return [builtInTool({ name: "built-in" })];
  return functionDeclarations.map(({ parameters, parametersJsonSchema, ...rest }, index) => ({
    ...rest,
    schema: parametersJsonSchema ?? parameters,
    subsetAt: parameters && !isVertex ? `tools[${position}].function_declarations[${index}].parameters` : undefined,
  }));
}

function parse(body: unknown, { groups }: Context): Parsed {
  const wire = read(schema, body);
  const contents = wire.contents.map(
    ({ role, parts }, index): Message => ({
      role: role === "model" ? "assistant" : "user",
      index,
      parts: parts.map(readPart),
    }),
  );
  const { mode, allowedFunctionNames = [] } = wire.toolConfig?.functionCallingConfig ?? {};
  return {
    // Google's SDK keeps a streamed reply as one content for each event.
    messages: [
      ...systemField(wire.systemInstruction?.parts.map(({ text }) => text)),
      ...joined(contents, bothAssistant),
    ],
    tools: wire.tools.flatMap((each, position) => readTools(each, position, Boolean(groups.vertex))),
    ...choiceAmong(mode === "ANY" ? "required" : mode === "NONE" ? "none" : "auto", allowedFunctionNames),
    parallel: true,
    json: wire.generationConfig?.responseMimeType === "application/json",
    stream: groups.verb === "streamGenerateContent",
    maxTokens: wire.generationConfig?.maxOutputTokens,
    temperature: wire.generationConfig?.temperature,
  };
}

const keywords =
  spellings(`type format title description nullable enum items properties required default example pattern
  minimum maximum minItems maxItems minLength maxLength minProperties maxProperties propertyOrdering anyOf oneOf allOf
  not`);

/** `parameters` is a protobuf message, so any other keyword, or a list of types, is refused. */
function checkSubset(schema: unknown, at: string): void {
  if (!isObject(schema)) return;
  const refuse = (key: string, why: string) =>
    invalid(`Invalid JSON payload received. Unknown name "${key}" at '${at}': ${why}`);
  if (Array.isArray(schema.type)) throw refuse("type", "Proto field is not repeating, cannot start list.");
  for (const [key, value] of Object.entries(schema)) {
    if (!keywords.includes(key)) throw refuse(key, "Cannot find field.");
    if (key === "items") checkSubset(value, `${at}.items`);
    const inner = key === "properties" || /^(?:any|one|all)_?of$/i.test(key) ? Object.values(value ?? {}) : [];
    for (const [index, each] of inner.entries()) {
      checkSubset(each, `${at}.${snakeCase(key)}[${index}]${key === "properties" ? ".value" : ""}`);
    }
  }
}

function check({ messages, tools, model }: Request): void {
  for (const { schema, subsetAt } of tools) if (subsetAt) checkSubset(schema, subsetAt);
  if (
    only(
      "call",
      messages.find(({ index }) => index === 0),
    ).length > 0
  ) {
    throw invalid(
      "Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
    );
  }
  if (messages.at(-1)?.role === "assistant" && (geminiVersion(model) ?? 3.6) >= 3.6) {
    throw invalid("Requests ending with a model turn are not supported.");
  }
}

function writePart(output: Output) {
  const data =
    output.type === "call"
      ? { functionCall: { id: output.id, name: output.name, args: asObject(output.args) } }
      : { text: output.text, thought: output.type === "reasoning" || undefined };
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
    output.type === "call" ? [output] : pieces(output.text).map((text) => ({ type: output.type, text })),
  );
  const closing: Output = { type: "text", text: "", signature: reply.parts.find((p) => p.type === "text")?.signature };
  return [...parts, closing].map((output) => ({ data: response(reply, request, [output], output === closing) }));
}

export const gemini: Wire = {
  dialect: "gemini",
  vendor: "google",
  servedBy: "its vendor",
  lacks: ["parallel-switch"],
  path: /(?<vertex>\/publishers\/google)?\/models\/(?<model>.{1,300})(?::|%3A)(?<verb>generateContent|streamGenerateContent)$/,
  requestIdHeader: "x-request-id",
  callIdPrefix: "call_",
  optionalIds: true,
  issuesCallIds: (model) => (geminiVersion(model) ?? 3) >= 3,
  signing: (model) => (geminiVersion(model) === 2.5 ? { vendor: "google", on: "call" } : geminiSigning(model)),
  counting: {
    path: /\/models\/(?<model>.{1,300})(?::|%3A)countTokens$/,
    request: (body) => read(proto({ generateContentRequest: jsonObject.optional() }), body).generateContentRequest,
    body: (totalTokens) => ({ totalTokens }),
  },
  fields,
  parse,
  check,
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
  },
};
