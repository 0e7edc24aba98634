import {
  type Conversation,
  codesIn,
  type Exchange,
  mentions,
  observed,
  type Target,
  type Verdict,
} from "../../src/kit.ts";

/** The pass that other probes' replies give for nothing, if any of them `shows` that a part arrives. */
export function alreadySeen(
  target: Target,
  shows: (exchange: Exchange) => boolean,
  what: string,
): Verdict<"delivered"> | undefined {
  const proofs = target.received().filter(shows);
  if (proofs.length === 0) return undefined;
  const experiment = observed(proofs.map((exchange) => ({ exchange })));
  return { outcome: "delivered", experiment, summary: `${proofs.length} of the replies ${what}.` };
}

/** Whether a reply holds a code that was in this part of its request, and in none of its messages. */
export const quotes =
  (part: (conversation: Conversation) => unknown) =>
  (exchange: Exchange): boolean => {
    const { conversation } = exchange;
    const codes = codesIn(JSON.stringify(part(conversation) ?? ""));
    return codes.some(
      (code) => mentions(exchange, code) && !conversation.messages.some(({ text }) => text?.includes(code)),
    );
  };
