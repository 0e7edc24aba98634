// An outage can look like a refusal, or like an answer. This tells the replies that a working model gave from the rest.

import type { Conversation } from "../conversation/conversation.ts";
import { withoutParticulars } from "../conversation/crash.ts";
import type { Reply } from "../conversation/exchange.ts";
import type { Attempt } from "./sender.ts";

/** Nothing if a model surely read the request. Otherwise a text that is the same whenever that trouble comes again. */
export function doubtAbout(attempt: Attempt, conversation: Conversation): string | undefined {
  if (attempt.problem?.kind === "bad-generation") return undefined;
  if (!attempt.problem && isFromModel(attempt.reply, conversation)) return undefined;
  return troubleIn(attempt);
}

export function troubleIn(attempt: Attempt): string {
  const said = attempt.problem ? attempt.problem.message : attempt.reply.turn.text;
  return `${attempt.http?.status} ${withoutParticulars(said)}`;
}

/** Names in mid-sentence, such as a city, the codes that canary makes up, and names of tools. */
const tellingWord = /(?<=[a-z,] )[A-Z][a-z]{2,}\b|\b[A-Z]\d[A-Z\d]{4}\b|\b[a-z]+_\w+/g;

function isFromModel({ turn, stop }: Reply, { system = [], messages }: Conversation): boolean {
  if (turn.calls.length > 0 || stop === "length") return true;
  const said = new Set(`${turn.text} ${turn.reasoning}`.toLowerCase().match(/\w+/g));
  const repeats = (text: string) => text.match(tellingWord)?.some((word) => said.has(word.toLowerCase()));
  const texts = messages.flatMap((message) =>
    message.role === "results" ? message.results.flatMap(({ content }) => content) : message.text,
  );
  return [...system, ...texts].some(repeats);
}
