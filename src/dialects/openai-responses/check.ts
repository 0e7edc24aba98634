// What OpenAI's SDKs need of a response. Their stream helpers follow every index, and return the final event's copy.

import type { ReportBreach } from "../../conversation/breach.ts";
import { type Json, type JsonObject, object, objects, string } from "../../json.ts";
import { append } from "../common.ts";
import { Blocks } from "../strict/blocks.ts";
import { sentEvents } from "../strict/events.ts";
import { Fields, isAbsent, quoted, readIndex } from "../strict/fields.ts";
import { checkFinal, inputField, type StreamedItem } from "./check-final.ts";

const lifecycle = /^response\.(created|queued|in_progress|completed|incomplete|failed)$/;
const ending = /^response\.(completed|incomplete|failed)$/;
/** Events of built-in tools and of audio, which hold nothing that canary asks for. */
const unrelated = /^(keepalive$|response\.(audio|mcp_|\w+_call(_code)?\.|output_text\.annotation\.))/;

/** The events that fill an item: its type, and the list that their second index points into. */
const fillers = new Map<string, { itemTypes: string[]; list?: "content" | "summary" }>([
  ["content_part", { itemTypes: ["message", "reasoning"], list: "content" }],
  ["output_text", { itemTypes: ["message"], list: "content" }],
  ["refusal", { itemTypes: ["message"], list: "content" }],
  ["reasoning_text", { itemTypes: ["reasoning"], list: "content" }],
  ["reasoning_summary_part", { itemTypes: ["reasoning"], list: "summary" }],
  ["reasoning_summary_text", { itemTypes: ["reasoning"], list: "summary" }],
  ["function_call_arguments", { itemTypes: ["function_call"] }],
  ["custom_tool_call_input", { itemTypes: ["custom_tool_call"] }],
]);

export function checkBody(body: JsonObject, report: ReportBreach): void {
  checkResponse(new Fields(body, "", report));
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  const items = new Blocks<StreamedItem>(report, "index-gap");
  let done = false;
  let final: JsonObject | undefined;

  for (const [at, { body, isDone }] of sentEvents(stream).entries()) {
    done ||= isDone;
    if (done && !isDone && !final) report("early-end", "[DONE] is the last event", "more of the reply follows it");
    if (done) continue;
    const type = string(body.type) ?? "";
    const event = new Fields(body, type, report);
    const [, subject = "", step = ""] = /^response\.(\w+)\.(added|delta|done)$/.exec(type) ?? [];
    if (at === 0 && type !== "response.created")
      report("bad-opening", "response.created opens the stream", `${quoted(body.type)} does`);

    if (ending.test(type)) final = checkEnding(event, items, report);
    else if (lifecycle.test(type)) checkProgress(event, items, report);
    else if (type === "response.output_item.added") addItem(event, items, report);
    else if (type === "response.output_item.done") finishItem(event, items, report);
    else if (fillers.has(subject)) fill(event, subject, step, items, report);
    else if (!unrelated.test(type)) {
      // One in OpenAI's own namespace may be newer than canary.
      const kind = type.startsWith("response.") ? "unknown-event" : "foreign-event";
      report(kind, "every event has a type that the protocol defines", `one has ${quoted(body.type)}`);
    }
  }
}

function checkResponse(response: Fields): void {
  response.describe("a string", "id", "model", "status");
  response.describe("a number", "created_at");
  response.at("usage").describe("a number", "input_tokens", "output_tokens", "total_tokens");
  for (const item of response.entries("output")) checkItem(item);
}

function checkItem(item: Fields): void {
  const { type } = item.value;
  const input = inputField(type);
  item.require("type", "a string");
  if (input) {
    item.allow("call_id", "a string");
    item.require("name", "a string");
    item.allow(input, "a string", "arguments-type");
  }
  if (type === "message") checkParts(item);
}

function checkParts(message: Fields): void {
  message.require("content", "a list");
  for (const part of message.entries("content")) {
    if (part.value.type === "refusal") continue;
    part.equal("type", "output_text", part.value.type ? "field-type" : "field-missing");
    // The SDK reads a part without text as an empty one.
    part.require("text", "a string", isAbsent(part.value.text) ? "field-loose" : undefined);
  }
}

/** The JavaScript SDK starts afresh from the response in each of these. */
function checkProgress(event: Fields, items: Blocks<StreamedItem>, report: ReportBreach): void {
  const response = event.child("response");
  response?.require("output", "a list");
  const [sent, streamed] = [objects(response?.value.output).length, items.all.length];
  if (sent !== streamed)
    report("bad-opening", `${event.value.type} has the ${streamed} items streamed so far`, `it has ${sent}`);
}

function checkEnding(event: Fields, items: Blocks<StreamedItem>, report: ReportBreach): JsonObject {
  const response = event.at("response");
  checkResponse(response);
  if (event.value.type === "response.completed" && response.value.status !== "incomplete") {
    checkFinal(items.all, response.value, report);
    items.requireClosed("response.output_item.done");
  } else response.require("output", "a list");
  return response.value;
}

const countOf = (list: Json) => (Array.isArray(list) ? list.length : undefined);

function addItem(event: Fields, items: Blocks<StreamedItem>, report: ReportBreach): void {
  const added = event.child("item");
  const item = object(added?.value);
  const { type } = item;
  const input = inputField(type);
  added?.require("type", "a string");
  if (added && type === "message") checkParts(added);
  if (input && !item.name) report("unsteady-identity", "a call has its name when it is added", "it has none yet");
  items.start("response.output_item.added", event.value.output_index, {
    type,
    ...(input && { callId: item.call_id }),
    added: item,
    parts: { content: countOf(item.content) ?? 0, summary: countOf(item.summary) },
    copies: [],
  });
}

function finishItem(event: Fields, items: Blocks<StreamedItem>, report: ReportBreach): void {
  const finished = event.child("item");
  if (finished?.value.type === "message") {
    finished.require("content", "a list");
    finished.entries("content");
  }
  // For the rest, the SDKs go on to the final event's copy, but other clients keep this one.
  if (finished)
    checkItem(
      new Fields(finished.value, `${event.value.type}.item`, (_, ...contrast) => report("field-loose", ...contrast)),
    );
  const item = items.stop("response.output_item.done", event.value.output_index);
  if (!item || !finished) return;
  item.finished = finished.value;
  for (const key of ["id", "call_id"]) {
    const [first, last] = [item.added[key], finished.value[key]];
    if (first !== last)
      report("unsteady-identity", `an item keeps its ${key}, ${quoted(first)}`, `it ends as ${quoted(last)}`);
  }
}

function fill(event: Fields, subject: string, step: string, items: Blocks<StreamedItem>, report: ReportBreach): void {
  const { itemTypes = [], list } = fillers.get(subject) ?? {};
  const { type, output_index, delta } = event.value;
  const item = items.add(String(type), output_index, ...itemTypes);
  if (!item) return;
  const input = inputField(item.type);

  if (step === "added" && list) {
    const part = event.child("part");
    if (item.type === "message") part?.require("type", "a string");
    if (part?.value.type === "output_text") part.require("text", "a string");
    if (list === "summary") new Fields(item.added, "response.output_item.added.item", report).require(list, "a list");
    // A reasoning item takes no other part, so the next fragment finds none.
    if (list === "summary" || (item.type === "reasoning") === (part?.value.type === "reasoning_text"))
      item.parts[list] = (item.parts[list] ?? 0) + 1;
  } else if (list) {
    const index = readIndex(event.value[`${list}_index`], report);
    if (subject.endsWith("_part")) event.child("part");
    if (subject === "content_part" && item.type === "reasoning" && object(event.value.part).type !== "reasoning_text")
      return;
    if (typeof index !== "number") report("missing-index", `${type} has a ${list}_index`, `it has ${quoted(index)}`);
    else if (index < 0 || index >= (item.parts[list] ?? 0))
      report(
        "orphan-delta",
        `part ${index} of item ${output_index} is added before its ${type}`,
        "no such part was added",
      );
  }

  if (step === "delta" && (input || subject === "output_text")) {
    event.require("delta", "a string", input ? "arguments-type" : undefined);
    if (input) new Fields(item.added, "response.output_item.added.item", report).require(input, "a string");
    item.fragments = append(item.fragments, delta);
  } else if (step === "done" && input && event.value[input] !== undefined) item.copies.push(event.value[input]);
}
