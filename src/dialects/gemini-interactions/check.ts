// What Google's SDKs need of an interaction. They hand on single events, which their users join by index.

import type { ReportBreach } from "../../conversation/breach.ts";
import { type JsonObject, object, string } from "../../json.ts";
import { Blocks } from "../strict/blocks.ts";
import { sentEvents } from "../strict/events.ts";
import { Fields } from "../strict/fields.ts";
import { deltaTypes } from "./stream.ts";
import { isCall } from "./turn.ts";

export function checkBody(body: JsonObject, report: ReportBreach): void {
  const interaction = new Fields(body, "", report);
  checkEnvelope(interaction);
  for (const step of interaction.entries("steps")) {
    checkStep(step);
    if (isCall(step.value)) step.require("arguments", "an object", "arguments-type");
  }
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  const steps = new Blocks(report, "sparse-index");
  let done = false;
  for (const { body, isDone } of sentEvents(stream)) {
    done ||= isDone;
    if (isDone) continue;
    const type = string(body.event_type) ?? "event";
    const event = new Fields(body, type, report);
    if (done) report("early-end", "[DONE] is the last event", `${type} follows it`);
    if (body.step || body.delta) event.require("event_type", "a string");

    if (type === "step.start") startStep(event, steps);
    else if (type === "step.delta") addDelta(event, steps);
    else if (type === "step.stop" && steps.at(body.index)) steps.stop(type, body.index);
    else if (type === "interaction.completed") {
      checkEnvelope(event.at("interaction"));
      if (object(body.interaction).status !== "incomplete") steps.requireClosed("step.stop");
    }
  }
}

function checkEnvelope(interaction: Fields): void {
  interaction.describe("a string", "id", "model");
  interaction.at("usage").describe("a number", "total_input_tokens", "total_output_tokens", "total_tokens");
}

function checkStep(step: Fields): void {
  step.require("type", "a string");
  step.allow("signature", "a string");
  if (isCall(step.value)) {
    step.allow("id", "a string");
    step.require("name", "a string");
  }
  for (const part of step.value.type === "model_output" ? step.entries("content") : []) {
    part.require("type", "a string");
    if (part.value.type === "text") part.require("text", "a string");
  }
}

function startStep(event: Fields, steps: Blocks): void {
  const step = event.child("step");
  if (step) checkStep(step);
  const { type, id } = object(step?.value);
  steps.start("step.start", event.value.index, { type, ...(type === "function_call" && { callId: id }) });
}

function addDelta(event: Fields, steps: Blocks): void {
  const delta = event.child("delta");
  delta?.require("type", "a string");
  const known = deltaTypes.get(delta?.value.type);
  if (known?.field === "arguments") delta?.allow("arguments", "a string", "arguments-type");
  else if (known) delta?.allow(known.field, known.field === "content" ? "an object" : "a string");
  if (known?.field === "text") delta?.require("text", "a string");
  steps.add("step.delta", event.value.index, ...(known ? [known.stepType] : []));
}
