import type { Conversation, Message, Turn } from "../conversation/conversation.ts";
import type { Edit } from "../conversation/edits.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Transcript } from "../schema/run.ts";
import { publicModel } from "../secrets/accounts.ts";
import type { Scrub } from "../secrets/scrub.ts";
import { clip } from "../text.ts";

const editNames: Record<Edit["kind"], string> = {
  unsign: "sent back without signature or extra fields",
  "change-signatures": "signature changed",
  "dummy-signature": "placeholder signature",
  "detach-signatures": "signature moved to a part of its own",
  "change-ids": "ids changed",
  text: "text replaced",
  "append-reasoning": "note added to the reasoning",
  "rename-reasoning": "reasoning field renamed",
  script: "written by canary",
};

const longestKept = 100_000;
const mostHops = 4;

export function transcribe(exchange: Exchange, scrub: Scrub): Transcript {
  const { conversation, turn, refusal, stopReason, streamed, http } = exchange;
  const system = (conversation.system ?? []).map((text) => ({ role: "system" as const, text }));
  const outline = [...system, ...messagesSent(conversation)];
  // A stream can spell a secret in pieces too small to recognise one by one.
  const assembled = JSON.stringify([turn.text, turn.reasoning, turn.calls.map((call) => call.argumentsText)]);
  const withheld = streamed && scrub(assembled) !== assembled;
  // Scrubbed before it is cut, so that the cut leaves no stub of a secret.
  const kept = (text: string, length: number) => clip(scrub(text.slice(0, length + 4000)), length);
  return {
    outline: outline.map(({ role, text }) => ({ role, text: kept(text, 400) })),
    request: http.request,
    curl: http.curl(),
    sentTo: { ...exchange.sentTo, model: publicModel(exchange.sentTo.model) },
    status: http.status,
    stopReason,
    answer: refusal?.message ?? kept(said(turn), longestKept),
    reply: withheld
      ? "[withheld: the stream spelled out a secret]"
      : kept(new TextDecoder().decode(http.reply), longestKept),
    upstream: exchange.relay?.hops.slice(0, mostHops).map((hop) => ({ ...hop, reply: kept(hop.reply, longestKept) })),
  };
}

/** A conversation that is continued by reference sends only what follows its last turn. */
function messagesSent({ messages, byReference }: Conversation): Transcript["outline"] {
  if (!byReference) return messages.flatMap(outlineOf);
  const sent = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return [
    { role: "assistant", text: "[not sent: the request names the stored response by its id]" },
    ...sent.flatMap(outlineOf),
  ];
}

function said({ text, calls }: Turn): string {
  return [text, ...calls.map((call) => `${call.name}(${call.argumentsText})`)].filter(Boolean).join("\n");
}

function outlineOf(message: Message): Transcript["outline"] {
  if (message.role === "assistant") {
    const script = message.edits.find((change) => change.kind === "script");
    const written = script?.calls.map((call) => `${call.name}(${JSON.stringify(call.arguments)})`).join("\n");
    const notes = [
      ...(message.signatures.length > 0 ? ["signed"] : []),
      ...message.edits.map(({ kind }) => editNames[kind]),
    ];
    return [
      { role: "assistant", text: (written ?? said(message)) + (notes.length > 0 ? `\n[${notes.join(", ")}]` : "") },
    ];
  }
  if (message.role !== "results") return [message];
  const results = message.results.map(({ call, content }) => ({
    role: "tool" as const,
    text: `for call ${call + 1}: ${[content].flat().join(" | ")}`,
  }));
  return message.text ? [...results, { role: "user", text: message.text }] : results;
}
