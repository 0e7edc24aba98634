// What Anthropic's SDKs need of a reply. They go by each event's name, and keep blocks in a list in order of arrival.

import type { ReportBreach } from "../../conversation/breach.ts";
import { isObject, type Json, type JsonObject, object, omit, string } from "../../json.ts";
import { Blocks } from "../strict/blocks.ts";
import { type SentEvent, sentEvents } from "../strict/events.ts";
import { Fields, quoted } from "../strict/fields.ts";

/** Each delta's field, and the types of block that it can add to. */
const deltas = new Map<unknown, [field: string, ...blockTypes: string[]]>([
  ["text_delta", ["text", "text"]],
  ["thinking_delta", ["thinking", "thinking"]],
  ["signature_delta", ["signature", "thinking"]],
  ["input_json_delta", ["partial_json", "tool_use", "server_tool_use", "mcp_tool_use"]],
]);

export function checkBody(body: JsonObject, report: ReportBreach): void {
  const message = new Fields(body, "", report);
  checkEnvelope(message);
  message.require("usage", "an object", "field-loose");
  for (const block of message.entries("content")) {
    checkBlock(block);
    block.allow("signature", "a string");
    if (block.value.type === "text") block.require("text", "a string");
    if (block.value.type === "tool_use") block.require("input", "an object", "arguments-type");
  }
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  const blocks = new Blocks(report, "index-gap");
  let started = false;
  let stopped = false;
  let stopReason: string | undefined;

  const events = sentEvents(stream);
  const byArrival = isAddressedByArrival(events);

  for (const { name, body, isDone } of events) {
    if (isDone && name) report("foreign-event", "every named event holds JSON", "one holds [DONE]");
    const type = string(body.type) ?? name ?? "";
    if (!/^(message_(start|delta|stop)|content_block_(start|delta|stop))$/.test(type)) continue;
    // The SDKs skip an event without a name or a type, which loses nothing if it holds nothing.
    const isEmpty = type === "content_block_stop" || (type === "content_block_delta" && isEmptyDelta(body.delta));
    if (isEmpty && (!name || !string(body.type))) continue;
    const event = new Fields(body, type, report);
    event.require("type", "a string");
    if (!name || name === "ping")
      report("unnamed-event", `the line "event: ${type}" comes before its data`, "it does not");
    if (started === (type === "message_start")) {
      const actual = started ? "a second one follows" : `${type} comes before any`;
      report("bad-opening", "one message_start opens the stream", actual);
    }
    if (stopped && /^(message_delta|content_block_(start|delta))$/.test(type))
      report("early-end", "message_stop is the last event", `${type} follows it`);
    started = true;

    if (type === "message_start") checkStart(event.child("message"), report);
    else if (type === "content_block_start") {
      const position = blocks.all.length;
      if (byArrival && body.index !== position)
        report("sparse-index", `block ${position + 1} starts under index ${position}`, `it has ${quoted(body.index)}`);
      startBlock(event, byArrival ? position : body.index, blocks);
    } else if (type === "content_block_delta") addDelta(event, blocks);
    else if (type === "content_block_stop") blocks.stop(type, body.index);
    else if (type === "message_stop") stopped = true;
    else {
      event.child("usage")?.describe("a number", "output_tokens");
      const delta = event.child("delta");
      // The SDKs take the stop reason from the last of these events, even if it has none.
      if (stopReason) delta?.require("stop_reason", "a string");
      stopReason = string(delta?.value.stop_reason);
    }
  }

  if (!stopped) report("missing-end", "message_stop ends the stream", "it never comes");
  if (stopReason === "end_turn" || stopReason === "tool_use") blocks.requireClosed("content_block_stop");
}

/** Whether every fragment and stop names the newest block's place in the list. The SDKs then need no start's index. */
function isAddressedByArrival(events: SentEvent[]): boolean {
  let newest = -1;
  return events.every(({ body: { type, index } }) => {
    if (type === "content_block_start") newest++;
    return (type !== "content_block_delta" && type !== "content_block_stop") || index === newest;
  });
}

const isEmptyDelta = (delta: Json): boolean =>
  isObject(delta) && Object.values(omit(delta, "type")).every((piece) => piece === "");

function checkEnvelope(message: Fields): void {
  message.equal("role", "assistant", "field-loose");
  message.describe("a string", "id", "model");
  message.at("usage").describe("a number", "input_tokens", "output_tokens");
}

function checkStart(message: Fields | undefined, report: ReportBreach): void {
  if (!message) return;
  checkEnvelope(message);
  message.require("usage", "an object");
  message.require("content", "a list");
  if (message.entries("content").length > 0)
    report("bad-opening", "message_start has no content yet", `it has ${quoted(message.value.content)}`);
}

function checkBlock(block: Fields): void {
  block.require("type", "a string");
  if (block.value.type === "thinking") block.require("thinking", "a string");
  if (block.value.type !== "tool_use") return;
  block.allow("id", "a string");
  block.require("name", "a string");
}

function startBlock(event: Fields, index: Json, blocks: Blocks): void {
  const block = event.child("content_block");
  if (block) checkBlock(block);
  const { type, id } = object(block?.value);
  if (type === "text") block?.require("text", "a string");
  if (type === "tool_use") block?.allow("input", "an object", "field-loose");
  blocks.start("content_block_start", index, { type, ...(type === "tool_use" && { callId: id }) });
}

function addDelta(event: Fields, blocks: Blocks): void {
  const delta = event.child("delta");
  if (!isEmptyDelta(delta?.value)) delta?.require("type", "a string");
  const [field, ...blockTypes] = deltas.get(delta?.value.type) ?? [];
  if (field) delta?.require(field, "a string", field === "partial_json" ? "arguments-type" : undefined);
  // A known field under an unknown type is a fragment that the SDKs drop.
  for (const [type, [key]] of field ? [] : deltas)
    if (delta?.value[key] && delta.value.type) delta.equal("type", String(type), "field-type");
  // An empty fragment in the wrong block loses nothing.
  blocks.add("content_block_delta", event.value.index, ...(field && delta?.value[field] ? blockTypes : []));
}
