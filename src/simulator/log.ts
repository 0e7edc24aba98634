import { appendFileSync, openSync } from "node:fs";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { readJson, writeJson } from "./json.ts";
import type { Observed } from "./settings.ts";
import { serverSentEvents } from "./wire/streaming.ts";

/** An observer that appends each exchange to a file, as one line of JSON. */
export function logTo(file: string): (observed: Observed) => void {
  const descriptor = open(file);
  return ({ method, path, dialect, text, sent: { status, body, events } }) => {
    const request = readJson(text) ?? (text || undefined);
    const entry = { at: new Date().toISOString(), method, path, dialect, request, status, response: body, events };
    appendFileSync(descriptor, `${writeJson(entry)}\n`);
  };
}

/** What went back, as a reader would see it on the wire. A binary stream is written as events too. */
export const answerText = ({ sent: { body, events } }: Observed): string =>
  events ? serverSentEvents(events).chunks.join("") : writeJson(body);

function open(file: string): number {
  try {
    // Conversations are private, so a new file is its owner's alone.
    return openSync(file, "a", 0o600);
  } catch (error) {
    throw new UsageError(`Cannot write the log: ${oneLine((error as Error).message)}`);
  }
}
