// What the AWS SDKs need of a reply. They hand on single events, which their users join by contentBlockIndex.

import type { ReportBreach } from "../../conversation/breach.ts";
import { type JsonObject, object } from "../../json.ts";
import { Blocks } from "../strict/blocks.ts";
import { Fields } from "../strict/fields.ts";
import { readFrames } from "./frames.ts";

export function checkBody(body: JsonObject, report: ReportBreach): void {
  const reply = new Fields(body, "", report);
  const message = reply.at("output").at("message");
  checkUsage(reply);
  message.equal("role", "assistant", "field-loose");
  message.require("content", "a list");
  for (const block of message.entries("content")) {
    block.allow("text", "a string");
    if (!("toolUse" in block.value)) continue;
    const call = block.child("toolUse");
    if (call) checkCall(call);
    call?.require("input", "an object", "arguments-type");
  }
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  const blocks = new Blocks(report, "sparse-index");
  for (const { headers, payload } of readFrames(stream)) {
    const name = headers.get(":event-type") ?? "";
    const event = new Fields(payload, name, report);
    const index = payload.contentBlockIndex;
    if (name === "contentBlockStart") startBlock(event, blocks);
    else if (name === "contentBlockDelta") addDelta(event, blocks);
    else if (name === "contentBlockStop" && blocks.at(index)) blocks.stop(name, index);
    // A text block that has no fragment shows only by its stop.
    else if (name === "contentBlockStop") blocks.skip(index);
    else if (name === "metadata") checkUsage(event);
    else if (name === "messageStop" && payload.stopReason === "tool_use") blocks.requireClosed("contentBlockStop");
  }
}

function checkUsage(holder: Fields): void {
  holder.at("usage").describe("a number", "inputTokens", "outputTokens", "totalTokens");
}

function checkCall(call: Fields): void {
  call.allow("toolUseId", "a string");
  call.require("name", "a string");
}

function startBlock(event: Fields, blocks: Blocks): void {
  const call = event.at("start").at("toolUse");
  if (!object(event.value.start).toolUse) return;
  checkCall(call);
  blocks.start("contentBlockStart", event.value.contentBlockIndex, { type: "toolUse", callId: call.value.toolUseId });
}

function addDelta(event: Fields, blocks: Blocks): void {
  const index = event.value.contentBlockIndex;
  const delta = event.child("delta");
  const type = ["text", "toolUse", "reasoningContent"].find((key) => delta && key in delta.value);
  if (!delta || !type) return;
  delta.allow("text", "a string");
  if (type === "toolUse") delta.child("toolUse")?.require("input", "a string", "arguments-type");
  // Text and reasoning have no start event.
  else if (!blocks.at(index)) blocks.start("contentBlockDelta", index, { type });
  blocks.add("contentBlockDelta", index, ...(delta.value[type] ? [type] : []));
}
