import type { Deviation } from "../../conversation/exchange.ts";
import { type Json, type JsonObject, object, objects, string } from "../../json.ts";
import { append, joinedArguments } from "../common.ts";
import { endedEarly } from "../dialect.ts";
import { readEvents } from "../sse.ts";

interface OpenStep {
  index: Json;
  step: JsonObject;
  fragments: string;
}

/** For each type of delta: the type of step that it adds to, and the field that holds its piece. */
export const deltaTypes = new Map<Json, { stepType: string; field: string }>([
  ["text", { stepType: "model_output", field: "text" }],
  ["arguments_delta", { stepType: "function_call", field: "arguments" }],
  ["thought_signature", { stepType: "thought", field: "signature" }],
  ["thought_summary", { stepType: "thought", field: "content" }],
]);

export function assemble(stream: Uint8Array, note: (deviation: Deviation) => void): JsonObject {
  const steps: OpenStep[] = [];
  let first: JsonObject = {};
  let last: JsonObject | undefined;

  for (const event of readEvents(stream).events) {
    if (event.event_type === "interaction.created") first = object(event.interaction);
    else if (event.event_type === "step.start") startStep(steps, event);
    else if (event.event_type === "step.delta") addDelta(steps, event);
    else if (event.event_type === "interaction.completed") last = object(event.interaction);
  }

  if (!last) throw endedEarly();
  if (!last.status) note("no-finish-reason");
  if (first.id && last.id && first.id !== last.id) note("response-id-changed");
  const whole = steps.map(({ step, fragments }) =>
    fragments ? { ...step, arguments: joinedArguments(fragments, note) } : step,
  );
  return { id: first.id, model: first.model, ...last, steps: whole };
}

function startStep(steps: OpenStep[], { index, step: started }: JsonObject): void {
  const step = object(started);
  const earlier = steps.findLast((open) => index !== undefined && open.index === index)?.step;
  const repeated = earlier && earlier.type === step.type && earlier.id === step.id;
  if (!repeated) steps.push({ index, step, fragments: "" });
}

function addDelta(steps: OpenStep[], event: JsonObject): void {
  const delta = object(event.delta);
  const { stepType } = deltaTypes.get(delta.type) ?? {};
  if (!stepType) return;
  const fitting = steps.filter(({ step }) => step.type === stepType);
  let open = fitting.findLast(({ index }) => index === event.index) ?? fitting.at(-1);
  if (!open) {
    if (stepType === "function_call") return;
    open = { index: event.index, step: { type: stepType }, fragments: "" };
    steps.push(open);
  }
  const { step } = open;
  if (delta.type === "arguments_delta") open.fragments += string(delta.arguments) ?? "";
  else if (delta.type === "thought_signature") step.signature = delta.signature;
  else if (delta.type === "text") step.content = withPiece(step.content, delta);
  else step.summary = withPiece(step.summary, object(delta.content));
}

function withPiece(list: Json, piece: JsonObject): JsonObject[] {
  const parts = objects(list);
  const last = parts.at(-1);
  if (last?.type !== "text" || piece.type !== "text") return [...parts, piece];
  return parts.with(-1, { ...last, text: append(last.text, piece.text) });
}
