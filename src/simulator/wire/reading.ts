import * as z from "zod";
import { type Image, type Message, only, type Prompt, type Result, type Text, type Tool } from "../conversation.ts";
import { isObject } from "../json.ts";
import { invalid } from "../refusal.ts";

export function read<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const parsed = schema.safeParse(body, { error: ({ input }) => (input === undefined ? "Field required" : undefined) });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const param = issue?.path.join(".") || "body";
  throw invalid(`${param}: ${issue?.message}`, { param });
}

/** A field that may be absent or null. */
export function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.nullish().transform((value) => value ?? undefined);
}

/** A list of blocks, for which a bare string stands as one text block. */
export function blocks<Block extends z.ZodType>(block: Block, textType = "text") {
  return z.preprocess(
    (value) => (typeof value === "string" ? [{ type: textType, text: value }] : value),
    z.array(block),
  );
}

const builtIn = z.object({ type: z.literal("built-in"), name: z.string() });

/** One of the `read` kinds, or a tool or block of the vendor's own, which is accepted and not looked into. */
export function withBuiltIns<const Read extends readonly z.core.$ZodTypeDiscriminable[]>(types: RegExp, read: Read) {
  const marked = (value: unknown) =>
    isObject(value) && typeof value.type === "string" && types.test(value.type)
      ? { type: "built-in", name: value.name ?? value.type }
      : value;
  return z.preprocess(marked, z.discriminatedUnion("type", [builtIn, ...read]));
}

export const builtInTool = ({ name }: { name: string }): Tool => ({ name, schema: undefined, kind: "built-in" });

const optionalString = maybe(z.string());

/** The fields in which the dialects with typed blocks hold text or an image. */
export const contentFields = {
  text: optionalString,
  image_url: maybe(z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)])),
  source: z
    .object({ media_type: optionalString, data: optionalString, url: optionalString })
    .optional()
    .catch(undefined),
  mime_type: optionalString,
  data: optionalString,
  uri: optionalString,
};

/** Files and audio count as empty text. */
export function readContent(block: { type: string } & z.output<z.ZodObject<typeof contentFields>>): Text | Image {
  if (!block.type.includes("image")) return text(block.text ?? "");
  const url = block.image_url ?? block.source?.url ?? block.uri;
  const [, mediaType, data] = /^data:([^;,]*);base64,(.*)/s.exec(url ?? "") ?? [];
  if (data !== undefined) return { type: "image", mediaType, data };
  return {
    type: "image",
    mediaType: block.source?.media_type ?? block.mime_type,
    data: block.source?.data ?? block.data,
    url,
  };
}

export const contentOf = (type: z.ZodType<string>, textType?: string) =>
  blocks(z.object({ type, ...contentFields }).transform(readContent), textType);
export const content = contentOf(z.string());

/** Content read for its text alone. */
export const texts = content.transform((parts) => only("text", { parts }).map((part) => part.text));

export function result(id: string | undefined, parts: (Text | Image)[]): Result {
  const texts = only("text", { parts }).map((part) => part.text);
  return { type: "result", id, texts, images: only("image", { parts }) };
}

export const jsonObject = z.record(z.string(), z.unknown());
export const tokenCap = z.int().min(1);
export const toolName = z.string().regex(/^[\w.:-]{1,128}$/);
export const thinking = z.object({ type: z.string(), budget_tokens: maybe(z.int()) });

/** A function as OpenAI declares it. */
export const functionFields = {
  name: toolName,
  description: optionalString,
  parameters: maybe(jsonObject),
  strict: maybe(z.boolean()),
};
const declared = z.object(functionFields);

export function asTool({ name, description, parameters, strict }: z.output<typeof declared>): Tool {
  return { name, description, schema: parameters, strict };
}
export const functionTool = declared.transform(asTool);

/** A choice that is narrowed to some tools. A required call to just one is a named choice. */
export function choiceAmong(mode: "auto" | "none" | "required", names: string[]): Pick<Prompt, "choice" | "among"> {
  const [name, another] = names;
  if (name === undefined) return { choice: mode };
  return mode === "required" && another === undefined ? { choice: { name } } : { choice: mode, among: names };
}

export const text = (value: string): Text => ({ type: "text", text: value });

/** System text that has a field of its own, outside the list of messages. */
export function systemField(values: string[] = []): Message[] {
  return values.length > 0 ? [{ role: "system", parts: values.map(text), index: -1 }] : [];
}

/** Joins each message to the one before it where `together` says that they are one. */
export function joined(messages: Message[], together: (before: Message, next: Message) => boolean): Message[] {
  const result: Message[] = [];
  for (const message of messages) {
    const before = result.at(-1);
    if (before && together(before, message)) for (const part of message.parts) before.parts.push(part);
    else result.push(message);
  }
  return result;
}

export const bothAssistant = (a: Message, b: Message) => a.role === "assistant" && b.role === "assistant";
export const bothResults = (a: Message, b: Message) => a.parts[0]?.type === "result" && b.parts[0]?.type === "result";
