// A loss that touches no label, such as repeated lines or indentation, shows in the token counts alone.

import {
  type Conversation,
  type Exchange,
  everyLabel,
  filler,
  newCode,
  observed,
  openOrScript,
  remedy,
  replay,
  type Target,
  user,
  type Verdict,
  withLabels,
} from "../../src/kit.ts";
import { code, json, log, short, slots, type Values, type Writer } from "./long-results.ts";

/** No common tokenizer packs these texts as tightly as this. */
const mostCharactersPerToken = 4.05;

/** Whether fewer tokens were reported than the results must take. It only prompts the measurement. */
export function seemsShort({ conversation, inputTokens }: Exchange, openingTokens = 0): boolean {
  const results = conversation.messages.flatMap((message) => (message.role === "results" ? message.results : []));
  const { length } = results.flatMap(({ content }) => content).join("");
  return inputTokens !== undefined && inputTokens - openingTokens < length / mostCharactersPerToken;
}

/**
 * A verdict if some text adds fewer input tokens as a result than as a user message. JSON may be written more tightly
 * with nothing lost, so it counts only if its labels were missed.
 */
export async function judgeShortening(
  target: Target,
  size: number,
  missedJson: boolean,
): Promise<Verdict<"shortened"> | undefined> {
  // A gateway that does not count results like other text can prove nothing.
  const prose = await measure(target, (_, each) => `${newCode()} ${each === short ? "" : filler(150)}`, size, 0);
  if (!(Math.abs(prose.lost) <= 0.03 * prose.whole && prose.whole > 0)) return undefined;

  const kinds = { "A log": log, Code: code, ...(missedJson && { JSON: json }) };
  for (const [kind, write] of Object.entries(kinds)) {
    const first = await measure(target, write, size, 0);
    if (!isLoss(first)) continue;
    const second = await measure(target, write, size, 1);
    if (!isLoss(second)) continue;
    const both = [first, second];
    return {
      outcome: "shortened",
      experiment: observed(
        both.map(({ asResult }) => ({ exchange: asResult, wrong: "shortened" })),
        both.map(({ asMessage }) => ({ exchange: asMessage })),
      ),
      summary: `${kind} that adds ${first.whole} input tokens to a user message added ${first.whole - first.lost} to a result, and ${second.whole - second.lost} with another prompt.`,
      cause: "The server: short prose adds the same number of tokens in both places.",
      contrast: { expected: `${first.whole} more input tokens`, actual: `${first.whole - first.lost} more` },
      remedies: [remedy("text-in-message", true)],
    };
  }
  return undefined;
}

const isLoss = ({ whole, lost }: { whole: number; lost: number }): boolean => lost > Math.max(50, 0.04 * whole);

/** `whole` is what the long text adds to a user message, beyond the short one. `lost` is how much less it adds to a result. */
async function measure(target: Target, write: Writer, size: number, which: number) {
  const values = Object.fromEntries(Object.keys(slots).map((slot) => [slot, newCode()])) as Values;
  const opening = await openOrScript(target, withLabels, which);
  const growth = async (place: (text: string) => Conversation) => {
    const send = (each: number) => target.send(place(write(values, each)));
    const [base, exchange] = await Promise.all([send(short), send(size)]);
    return { exchange, tokens: (exchange.inputTokens ?? Number.NaN) - (base.inputTokens ?? Number.NaN) };
  };
  const [result, message] = await Promise.all([
    growth((text) => replay(opening, [text])),
    growth((text) => ({ messages: [user(`${text}\n\nList ${everyLabel}`)] })),
  ]);
  return {
    whole: message.tokens,
    lost: message.tokens - result.tokens,
    asResult: result.exchange,
    asMessage: message.exchange,
  };
}
