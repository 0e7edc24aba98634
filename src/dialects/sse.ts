import { createParser } from "eventsource-parser";
import { isObject, type JsonObject, parseJson } from "../json.ts";
import { BrokenReply, endedEarly } from "./dialect.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Damaged bytes must not pass as U+FFFD, which would look like the endpoint's doing. */
export function strictText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new BrokenReply("the reply is not valid UTF-8");
  }
}

export function throwIfError(body: JsonObject): void {
  if (body.error || body.type === "error" || body.object === "error") {
    throw new BrokenReply("an error came under status 200", body);
  }
}

/** The JSON events of a server-sent stream, and whether it closed with `[DONE]`. */
export function readEvents(stream: Uint8Array): { events: JsonObject[]; done: boolean } {
  const events: JsonObject[] = [];
  let done = false;
  let stray = "";
  const parser = createParser({
    onEvent({ event, data }) {
      if (data.trim() === "[DONE]") done = true;
      else if (data.trim() !== "" && event !== "ping") {
        const body = parseJson(data);
        if (event === "error") throwIfError(isObject(body) ? { type: "error", ...body } : { error: data });
        if (!isObject(body)) throw new BrokenReply("the stream holds an event that is cut short or not JSON");
        throwIfError(body);
        events.push(body);
      }
    },
    onError({ line }) {
      stray += line ?? "";
    },
  });
  parser.feed(`${strictText(stream)}\n\n`);

  // Google reports a failure in mid-stream as bare JSON, outside any event.
  const bare = parseJson(stray);
  if (isObject(bare)) throwIfError(bare);
  if (events.length === 0) throw stray ? new BrokenReply("the reply is not an event stream") : endedEarly();
  return { events, done };
}
