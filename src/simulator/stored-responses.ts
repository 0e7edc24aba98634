import type { Message, Output, Part, Reply } from "./conversation.ts";
import { type Exchange, perInstance } from "./exchange.ts";
import { invalid, Refusal } from "./refusal.ts";
import { Store } from "./store.ts";

const conversations = perInstance(() => new Store<Message[]>());
const items = perInstance(() => new Store<Output>());

// System text in a field of its own is not carried over to the next response.
const isInstructions = (message: Message) => message.index < 0;

/** Fills in what a request only names: stored items, and the conversation that it continues. */
export function recall(exchange: Exchange): void {
  const { request } = exchange;
  for (const message of request.messages) message.parts = message.parts.map((part) => resolved(part, exchange));
  if (!request.previousId) return;
  const earlier = conversations(exchange).get(request.previousId);
  if (!earlier) {
    throw invalid(`Previous response with id '${request.previousId}' not found.`, {
      code: "previous_response_not_found",
      param: "previous_response_id",
    });
  }
  const { messages } = request;
  request.messages = [...messages.filter(isInstructions), ...earlier, ...messages.filter((m) => !isInstructions(m))];
}

function resolved(part: Part, exchange: Exchange): Part {
  if (part.type !== "text" || !part.reference) return part;
  const item = items(exchange).get(part.itemId ?? "");
  if (!item) throw new Refusal(404, `Item with id '${part.itemId}' not found.`, { param: "input" });
  return item;
}

export function remember(reply: Reply, exchange: Exchange): void {
  const { request, wire } = exchange;
  if (!request.store || !wire.storedId) return;
  for (const part of reply.parts) if (part.itemId) items(exchange).set(part.itemId, part);
  const input = request.messages.filter((message) => !isInstructions(message));
  const all: Message[] = [...input, { role: "assistant", parts: reply.parts, index: input.length }];
  conversations(exchange).set(
    wire.storedId(reply),
    all.map((message) => ({ ...message, stored: true })),
  );
}
