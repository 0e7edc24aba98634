import type { Conversation, Message } from "../conversation/conversation.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Target } from "../experiment/probe.ts";

const words =
  "amber brook cedar delta ember fjord grove heath inlet knoll ledge marsh north oasis plain ridge shore".split(" ");

/** Text of about one token a word, with no run that repeats. */
export function filler(wordCount: number): string {
  return Array.from({ length: wordCount }, (_, at) => words[(at * at + Math.floor(at / 7)) % words.length]).join(" ");
}

export const padding = filler(150);

export interface TokenCheck {
  base: Exchange;
  /** The same request, with only the part under test made longer. */
  padded: Conversation;
  /** Where more text must move the count. Default: `base`. */
  reference?: Conversation;
  /** The share of that movement that still counts as none. Default: exactly none. */
  tolerance?: number;
}

/**
 * Whether a part reaches the model, going by the reported input tokens. Only `dropped` is proof:
 * a gateway may count tokens itself, before it drops anything.
 */
export async function checkTokens(target: Target, check: TokenCheck): Promise<"dropped" | "counted" | "unknown"> {
  const { base, padded, reference, tolerance = 0 } = check;
  const before = base.inputTokens;
  // Where canary serves the upstream, it sees what arrives.
  if (before === undefined || target.exact) return "unknown";
  const count = async (conversation: Conversation) => (await target.send(conversation)).inputTokens ?? Number.NaN;
  const [after, short, long] = await Promise.all([
    count(padded),
    reference ? count(reference) : before,
    count(withLongerEnd(reference ?? base.conversation)),
  ]);
  if (!(long > short) || Number.isNaN(after)) return after > before ? "counted" : "unknown";
  return Math.abs(after - before) <= tolerance * (long - short) ? "dropped" : "counted";
}

/** A signature may cover all that comes before its turn, so only the last message is safe to change. */
function withLongerEnd(conversation: Conversation): Conversation {
  const { messages } = conversation;
  return {
    ...conversation,
    messages: messages.map((message) => (message === messages.at(-1) ? longer(message) : message)),
  };
}

function longer(message: Message): Message {
  if (message.role !== "results") return { ...message, text: `${padding}\n\n${message.text}` };
  const results = message.results.map((result) => ({
    ...result,
    content: [result.content, padding].flat().join("\n"),
  }));
  return { ...message, results };
}
