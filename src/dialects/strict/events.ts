import { createParser } from "eventsource-parser";
import { type JsonObject, object, parseJson } from "../../json.ts";
import { strictText } from "../sse.ts";

export interface SentEvent {
  /** From its `event:` line. */
  name?: string;
  body: JsonObject;
  /** It is `[DONE]`, and so has no body. */
  isDone: boolean;
}

/** Every event of a server-sent stream as an SDK gets it, with the names and pings that the lenient reader drops. */
export function sentEvents(stream: Uint8Array): SentEvent[] {
  const events: SentEvent[] = [];
  const parser = createParser({
    onEvent({ event: name, data }) {
      if (data.trim()) events.push({ name, body: object(parseJson(data)), isDone: data.trim() === "[DONE]" });
    },
  });
  parser.feed(`${strictText(stream)}\n\n`);
  return events;
}
