import { type JsonObject, objects, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  type Block,
  countMarks,
  isPresent,
  type OutlineEntry,
  type RequestReader,
  readBlocks,
  readEntries,
} from "../outline.ts";
import { flaws } from "./flaws.ts";
import { isCall } from "./turn.ts";

export const requests: RequestReader = {
  historyField: "input",
  recognise,
  outline: (body) => ({
    entries: readEntries(body.input, ["input"], readStep),
    partial: Boolean(body.previous_interaction_id),
    stateless: body.store === false,
    offersTools: objects(body.tools).length > 0,
  }),
  flaws,
  traits: {
    results: "anywhere",
    neighbours: "one-step",
    callIds: "required",
    prefersUniqueIds: false,
    opensWithPrompt: false,
    // Whether Google refuses a history without its thought steps is not known, so none is demanded.
    signer: () => undefined,
    owner: "Google",
  },
};

const ownFields = ["previous_interaction_id", "generation_config", "system_instruction"];
const ownSteps = ["user_input", "model_output", "thought"];
const isResult = ({ type }: JsonObject) => type === "function_result";

function recognise(body: JsonObject): number {
  const steps = objects([body.input].flat());
  return countMarks({
    calls: steps.some((step) => isCall(step) && !("call_id" in step) && typeof step.arguments !== "string"),
    results: steps.some((step) => isResult(step) || objects(step.content).some(isResult)),
    tools: false,
    otherFields:
      "input" in body &&
      (ownFields.some((field) => field in body) || steps.some(({ type }) => ownSteps.includes(string(type) ?? ""))),
  });
}

function readStep(step: JsonObject, path: JsonPath): OutlineEntry {
  // Google also takes results inside a user_input.
  if (step.type === "user_input")
    return { path, role: "user", blocks: readBlocks(step.content, path.concat("content"), readBlock), signatures: [] };
  // A bare text or image is the user's. The steps of built-in tools are the model's.
  const isModels = /^(model_output|thought|\w+_(call|result))$/.test(string(step.type) ?? "");
  const role = isResult(step) ? "tool" : isModels ? "assistant" : "user";
  return { path, role, blocks: [readBlock(step, path)], signatures: [] };
}

function readBlock(block: JsonObject, path: JsonPath): Block {
  const { type, signature: value } = block;
  if (isCall(block) || isResult(block)) {
    const id = string(isCall(block) ? block.id : block.call_id) || undefined;
    return { path, kind: isCall(block) ? "call" : "result", id, name: string(block.name), signatures: [] };
  }
  if (type !== "thought") return { path, kind: "content", signatures: [] };
  const signatures = isPresent(value) ? [{ path: path.concat("signature"), value, form: "base64" as const }] : [];
  return { path, kind: "reasoning", signatures };
}
