// What is kept of a fault: the reply that canary sent, the request that came back, and the vendor's answer to it.

import type { Evidence, Transcript } from "../schema/run.ts";
import { answerText, every, type Message, type Output, type Part } from "../simulator/index.ts";
import { clip } from "../text.ts";
import type { Fault } from "./fault.ts";
import { prompt } from "./scenarios.ts";

export function evidenceOf({ round, source, path, sent, returned }: Fault): Evidence {
  return {
    trial: {
      outline: (round.request?.messages ?? []).flatMap(outlineOf),
      request: JSON.stringify(round.body ?? null, withoutProse, 2),
      curl: "",
      status: round.sent.status,
      answer: round.refusal?.message ?? said(round.reply?.parts ?? []),
      reply: answerText(round),
    },
    contrast: { expected: `What canary sent: ${sent}`, actual: `${path ? `At ${path}: ` : ""}${clip(returned, 400)}` },
    earlierReply: answerText(source),
    setup: {},
  };
}

/** Longer than anything that canary sends. */
const longestKept = 200;

/** An agent's requests hold its instructions and the user's files, and reports get published. */
function withoutProse(name: string, value: unknown): unknown {
  const isProse = typeof value === "string" && value.length > longestKept && !/signature|encrypted/i.test(name);
  return isProse ? `[${value.length} characters left out]` : value;
}

function lineOf(part: Output): string {
  const signed = part.signature ? " [signed]" : "";
  if (part.type === "call") return clip(`${part.name}(${part.args})`, longestKept) + signed;
  const label = part.type === "text" ? "" : part.redacted ? "[redacted reasoning] " : "[reasoning] ";
  return `${label}${clip(part.text, longestKept)}${signed}`;
}

function said(parts: Part[]): string {
  const lines = parts.flatMap((part) => (part.type === "result" || part.type === "image" ? [] : lineOf(part)));
  return lines.filter(Boolean).join("\n");
}

function outlineOf(message: Message): Transcript["outline"] {
  if (message.role === "assistant") return [{ role: "assistant", text: said(message.parts) }];
  const results = every("result", [message]).map(({ id, texts }) => ({
    role: "tool" as const,
    text: `${id ? `for ${id}: ` : ""}${clip(texts.join(" "), longestKept)}`,
  }));
  if (results.length > 0) return results;
  const isPrompt = every("text", [message]).some(({ text }) => text.includes(prompt));
  return [{ role: message.role, text: isPrompt ? prompt : "[the client's own text]" }];
}
