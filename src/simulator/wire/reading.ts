import * as z from "zod";
import type { Message, Text } from "../conversation.ts";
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
export function blocks<Block extends z.ZodType>(block: Block) {
  return z.preprocess((value) => (typeof value === "string" ? [{ type: "text", text: value }] : value), z.array(block));
}

/** Content read for its text alone. Images and files count as empty. */
export const texts = blocks(z.object({ type: z.string(), text: z.string().default("") }).transform(({ text }) => text));
export const jsonObject = z.record(z.string(), z.unknown());
export const tokenCap = z.int().min(1);
export const toolName = z.string().regex(/^[\w.:-]{1,128}$/);
export const thinking = z.object({ type: z.string(), budget_tokens: maybe(z.int()) });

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
