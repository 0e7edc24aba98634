import { type Call, hasResults, type Message, type Prompt, type Result, steps, textOf } from "../conversation.ts";
import type { Pair } from "./intent.ts";

export interface Lookup {
  call: Call;
  result?: Result;
  /** The position of the message that made the call. */
  position: number;
}

/** Every call with its result: by id where each result names a call of its own, else by position. */
export function lookups(messages: Message[], readsIds: boolean): Lookup[] {
  return steps(messages).flatMap(({ calls, results, position }) => {
    const byId = new Map(results.map((result) => [result.id, result]));
    const usable = readsIds && byId.size === calls.length && calls.every(({ id }) => id && byId.has(id));
    return calls.map((call, index) => ({ call, position, result: usable ? byId.get(call.id) : results[index] }));
  });
}

export const contentOf = (result: Result | undefined) => result?.texts.join("\n").trim() ?? "";

export function codeOf(result: Result | undefined): string {
  if (result?.failed) return "FAILED";
  const content = contentOf(result);
  const code = /(?<=^|[^A-Za-z0-9]|\\n)[A-Z0-9]{6}(?![A-Za-z0-9])/.exec(content)?.[0];
  return code ?? (content && content.length <= 80 ? content : "NONE");
}

export function labels({ messages, tools }: Prompt): Pair[] {
  const seen = messages
    .flatMap((message) => message.parts)
    .flatMap((part) =>
      part.type === "result" ? part.texts : part.type === "call" ? [part.args] : "text" in part ? [part.text] : [],
    );
  const found = [
    ...[...tools.map(({ description }) => description), ...seen]
      .join("\n")
      .matchAll(/the ([\w-]+) label is ([\w-]+)/gi),
  ];
  return [...new Map(found.map(([, name = "", value = ""]) => [`${name}=${value}`, [name, value] as Pair])).values()];
}

/** What the user has said since the newest request began, newest first. Remarks beside results begin nothing. */
export function userTexts({ messages }: Prompt): { text: string; position: number }[] {
  const texts = [];
  for (const [position, message] of [...messages.entries()].reverse()) {
    const text = message.role === "user" ? textOf(message) : "";
    if (!text.trim()) continue;
    texts.push({ text, position });
    const before = messages[position - 1];
    if (!hasResults(message) && !hasResults(before) && before?.role !== "user") break;
  }
  return texts;
}
