import type { Conversation } from "../conversation/conversation.ts";
import type { Target } from "../engine/probe.ts";

const words =
  "amber brook cedar delta ember fjord grove heath inlet knoll ledge marsh north oasis plain ridge shore".split(" ");

/** Text of about one token a word, with no run that repeats. */
export function filler(wordCount: number): string {
  return Array.from({ length: wordCount }, (_, at) => words[(at * at + Math.floor(at / 7)) % words.length]).join(" ");
}

export const padding = filler(150);

export interface TokenCheck {
  base: Conversation;
  /** `base`, with only the field under test made longer. */
  padded: Conversation;
  /** Where a longer prompt must move the count. Default: `base`. */
  reference?: Conversation;
  /** The share of the prompt's movement that still counts as none. Default: exactly none. */
  tolerance?: number;
}

/**
 * Whether a field reaches the model, going by the reported input tokens. Only `dropped` is proof:
 * a gateway may count tokens itself, before it drops anything.
 */
export async function checkTokens(target: Target, check: TokenCheck): Promise<"dropped" | "counted" | "unknown"> {
  const { base, padded, reference = base, tolerance = 0 } = check;
  const count = async (conversation: Conversation) => (await target.send(conversation)).inputTokens ?? Number.NaN;
  const longerPrompt = reference.messages.map((message, at) =>
    at === 0 && message.role === "user" ? { ...message, text: `${padding}\n\n${message.text}` } : message,
  );
  const baseCount = count(base);
  const [before, after, short, long] = await Promise.all([
    baseCount,
    count(padded),
    reference === base ? baseCount : count(reference),
    count({ ...reference, messages: longerPrompt }),
  ]);
  if (!(long > short) || Number.isNaN(after - before)) return after > before ? "counted" : "unknown";
  return Math.abs(after - before) <= tolerance * (long - short) ? "dropped" : "counted";
}
