// What Google's SDKs need of a reply. Each event of a stream has the form of a whole reply.

import type { ReportBreach } from "../../conversation/breach.ts";
import type { JsonObject } from "../../json.ts";
import { sentEvents } from "../strict/events.ts";
import { Fields } from "../strict/fields.ts";

export function checkBody(body: JsonObject, report: ReportBreach): void {
  const reply = new Fields(body, "", report);
  reply.allow("usageMetadata", "an object");
  reply.at("usageMetadata").describe("a number", "promptTokenCount", "candidatesTokenCount", "totalTokenCount");
  for (const candidate of reply.entries("candidates")) {
    candidate.allow("content", "an object");
    candidate.allow("finishReason", "a string");
    const content = candidate.at("content");
    const parts = content.entries("parts");
    if (parts.length > 0) content.equal("role", "model", "field-loose");
    for (const part of parts) checkPart(part);
  }
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  for (const { body, isDone } of sentEvents(stream)) {
    if (isDone) report("foreign-event", "every event holds JSON", "one holds [DONE], which is OpenAI's");
    checkBody(body, report);
  }
}

function checkPart(part: Fields): void {
  part.allow("text", "a string");
  part.allow("thoughtSignature", "a string");
  // Google takes snake case in requests, but its JavaScript SDK reads none in replies.
  if (!part.value.functionCall && !part.value.function_call) return;
  const call = part.child("functionCall");
  call?.allow("id", "a string");
  call?.allow("args", "an object", "arguments-type");
  // Vertex can continue a call in parts that have no name.
  if (call?.value.args || call?.value.name !== undefined) call?.require("name", "a string");
}
