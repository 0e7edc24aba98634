// An outage can look like a refusal, or like an answer. This tells the replies that a working model gave from the rest.

import type { Conversation } from "../conversation/conversation.ts";
import { withoutParticulars } from "../conversation/crash.ts";
import type { Reply } from "../conversation/exchange.ts";
import type { Attempt } from "./sender.ts";

/** The error blames what the model wrote. A blocked account can get the same words for every request. */
export const isSlip = ({ problem }: Attempt): boolean => problem?.kind === "bad-generation";

export const isBusy = ({ http }: Attempt): boolean => http !== undefined && (http.status >= 500 || http.status === 429);

/** A text that is the same whenever this trouble comes again. */
export function troubleIn(attempt: Attempt): string {
  const said = attempt.problem ? attempt.problem.message : attempt.reply.turn.text;
  return `${attempt.http?.status} ${withoutParticulars(said)}`;
}

/** Names in mid-sentence, such as a city, the codes that canary makes up, and names of tools. */
const tellingWord = /(?<=[a-z,] )[A-Z][a-z]{2,}\b|\b[A-Z]\d[A-Z\d]{4}\b|\b[a-z]+_\w+/g;

export function isFromModel({ turn, stop }: Reply, { system = [], messages }: Conversation): boolean {
  // A model may spend the whole cap on thought. A text is read on, since a notice can claim any stop reason.
  if (turn.calls.length > 0 || (stop === "length" && !turn.text)) return true;
  if (messages.some((message) => message.role === "user" && quotes(turn.text, message.text))) return false;
  const said = new Set(`${turn.text} ${turn.reasoning}`.toLowerCase().match(/\w+/g));
  const repeats = (text: string) => text.match(tellingWord)?.some((word) => said.has(word.toLowerCase()));
  const texts = messages.flatMap((message) =>
    message.role === "results" ? message.results.flatMap(({ content }) => content) : message.text,
  );
  return [...system, ...texts].some(repeats);
}

/** A notice may quote the request that it turns down, telling words and all. Six words are more than a label has. */
function quotes(reply: string, prompt: string): boolean {
  const [start] = /^(\S+\s+){5}\w+/.exec(prompt) ?? [];
  return start !== undefined && reply.includes(start);
}

/** Whether two texts could be one notice, each around a quotation of its own. */
export function haveSameWording(one: string, other: string): boolean {
  const phrases = (text: string) => {
    const words = text.match(/[\p{Script=Han}\p{Script=Hiragana}]|\p{L}+/gu) ?? [];
    return words.slice(2).map((_, at) => words.slice(at, at + 3).join(" "));
  };
  const known = new Set(phrases(other));
  return one === other || phrases(one).some((phrase) => known.has(phrase));
}
