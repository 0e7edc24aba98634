// An outage can look like a refusal, or like an answer. This tells the replies that a working model gave from the rest.

import type { Conversation } from "../conversation/conversation.ts";
import { withoutParticulars } from "../conversation/crash.ts";
import type { Reply } from "../conversation/exchange.ts";
import type { Attempt } from "./sender.ts";

/** Whether a model surely read the request. */
export const wasRead = (attempt: Attempt): boolean =>
  !attempt.problem && isFromModel(attempt.reply, attempt.conversation);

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

function isFromModel({ turn, stop }: Reply, { system = [], messages }: Conversation): boolean {
  if (turn.calls.length > 0 || stop === "length") return true;
  if (messages.some((message) => message.role === "user" && quotes(turn.text, message.text))) return false;
  const said = new Set(`${turn.text} ${turn.reasoning}`.toLowerCase().match(/\w+/g));
  const repeats = (text: string) => text.match(tellingWord)?.some((word) => said.has(word.toLowerCase()));
  const texts = messages.flatMap((message) =>
    message.role === "results" ? message.results.flatMap(({ content }) => content) : message.text,
  );
  return [...system, ...texts].some(repeats);
}

const quotedLength = 40;

/** A notice may quote the request that it turns down, telling words and all. */
const quotes = (reply: string, prompt: string): boolean =>
  prompt.length >= quotedLength && reply.includes(prompt.slice(0, quotedLength));
