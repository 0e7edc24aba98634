import type { Message, Reply } from "./conversation.ts";
import { type Exchange, perInstance } from "./exchange.ts";
import { invalid } from "./refusal.ts";
import { Store } from "./store.ts";

const responses = perInstance(() => new Store<Message[]>());

export const responseId = (reply: Reply) => `resp_${reply.id}`;

// `instructions` stands outside the input list, and is not carried over to the next response.
const isInstructions = (message: Message) => message.index < 0;

/** Puts the conversation that `previous_response_id` names ahead of the new input. */
export function recall(exchange: Exchange): void {
  const { request } = exchange;
  if (!request.previousId) return;
  const earlier = responses(exchange).get(request.previousId);
  if (!earlier) {
    throw invalid(`Previous response with id '${request.previousId}' not found.`, {
      code: "previous_response_not_found",
      param: "previous_response_id",
    });
  }
  const { messages } = request;
  request.messages = [...messages.filter(isInstructions), ...earlier, ...messages.filter((m) => !isInstructions(m))];
}

export function remember(reply: Reply, exchange: Exchange): void {
  if (!exchange.request.store) return;
  const input = exchange.request.messages.filter((message) => !isInstructions(message));
  const all: Message[] = [...input, { role: "assistant", parts: reply.parts, index: input.length }];
  responses(exchange).set(
    responseId(reply),
    all.map((message) => ({ ...message, stored: true })),
  );
}
