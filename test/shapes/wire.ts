// Replies as lists of events that a test can change, and back to bytes.

import { readFrames } from "../../src/dialects/bedrock-converse/frames.ts";
import { parseJson, writeJson } from "../../src/json.ts";
import { eventFrame } from "../../src/simulator/wire/event-stream.ts";

const isBinary = (dialect) => dialect === "bedrock-converse";

/** Each event is `{ name, data }`. A plain reply is one event. */
export function toEvents(dialect, bytes, streamed) {
  if (!streamed) return [{ data: parseJson(String(bytes)) }];
  if (isBinary(dialect))
    return [...readFrames(bytes)].map(({ headers, payload }) => ({ name: headers.get(":event-type"), data: payload }));
  return [...String(bytes).matchAll(/^(?:event: (.*)\r?\n)?data: (.*)/gm)].map(([, name, data]) => ({
    name,
    data: data === "[DONE]" ? data : parseJson(data),
  }));
}

export function toBytes(dialect, events, streamed) {
  if (!streamed) return Buffer.from(writeJson(events[0].data));
  if (isBinary(dialect)) return Buffer.concat(events.map(eventFrame));
  const write = ({ name, data }) =>
    `${name ? `event: ${name}\n` : ""}data: ${typeof data === "string" ? data : writeJson(data)}\n\n`;
  return Buffer.from(events.map(write).join(""));
}
