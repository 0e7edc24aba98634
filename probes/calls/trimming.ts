// White space that is missing in both stream modes may never have been written. These controls tell.

import { type Exchange, isFinished, isObject, newCode, type Target } from "../../src/kit.ts";
import { askToStore } from "./store.ts";

/** Irregular, so that no tokenizer makes it one token. */
const blanks = " \t  \n\t \n  \t\t \n \t   \n\t\t  \t \n";
const leastTokens = 8;
/** Two codes of one length differ by a few tokens, but the same code does not. */
const noise = 2;
/** More than a short call takes, with its markup. */
const callTokens = 60;

/** The cause, if the white space can be shown to get lost after the model wrote it. */
export async function whoTrims(target: Target): Promise<string | undefined> {
  const extra = await Promise.all(Array.from({ length: 3 }, () => tokensForBlanks(target)));
  const [least, most] = [Math.min(...extra), Math.max(...extra)];
  if (least >= leastTokens && most - least <= noise)
    return `The server: calls that arrive alike take ${least} more output tokens when white space was asked for, so the model wrote it.`;
  if (least >= -noise && most <= noise) return undefined;

  const spared = await Promise.all(Array.from({ length: 7 }, () => sparesNested(target)));
  return spared.every(Boolean)
    ? "The server or the model's call format: in 7 of 7 calls a nested copy of the value kept its white space."
    : undefined;
}

/** How many more tokens a call takes when its value has white space that does not arrive. NaN if they cannot tell. */
async function tokensForBlanks(target: Target): Promise<number> {
  const code = newCode();
  const store = (text: string) => target.send(askToStore({ text }));
  const [bare, padded] = await Promise.all([store(code), store(blanks + code + blanks)]);
  const isTrimmed = (exchange: Exchange) =>
    isFinished(exchange) && exchange.turn.calls.length === 1 && exchange.turn.calls[0]?.arguments?.text === code;
  const unaccounted = ({ turn, reasoningTokens }: Exchange) => turn.text + (reasoningTokens ? "" : turn.reasoning);
  const written = ({ outputTokens = Number.NaN, reasoningTokens = 0 }: Exchange) => outputTokens - reasoningTokens;
  // Hidden reasoning could be what grew.
  const hidesNothing = written(bare) > 0 && written(bare) <= callTokens + unaccounted(bare).length / 3;
  const alike = isTrimmed(bare) && isTrimmed(padded) && unaccounted(bare) === unaccounted(padded);
  return alike && hidesNothing ? written(padded) - written(bare) : Number.NaN;
}

/** Parsers of XML-like calls trim each parameter, and read a nested one as JSON. */
async function sparesNested(target: Target): Promise<boolean> {
  const text = `    ${newCode()}\n`;
  const { turn } = await target.send(askToStore({ text, copy: { text } }));
  const { text: outer, copy } = turn.calls[0]?.arguments ?? {};
  return outer === text.trim() && isObject(copy) && copy.text === text;
}
