import type { TurnContent } from "../../conversation/conversation.ts";
import type { Edit } from "../../conversation/edits.ts";
import { type JsonObject, objects, omit, string } from "../../json.ts";
import { asList, beforeCalls, changeField, joinText, toCall } from "../common.ts";
import { textContent } from "./request.ts";

export const isCall = ({ type }: JsonObject): boolean => type === "function_call";
const isThought = ({ type }: JsonObject) => type === "thought";
const isOutput = ({ type }: JsonObject) => type === "model_output";

export function read(wire: JsonObject): TurnContent {
  const steps = objects(wire.steps);
  return {
    text: joinText(steps.filter(isOutput).flatMap(({ content }) => objects(content))),
    // A thought's summary is for people. The model gets its reasoning back from the signature.
    reasoning: "",
    calls: steps.filter(isCall).map(({ id, name, arguments: input }) => toCall(id ?? "", name, input)),
    signatures: steps.flatMap(({ signature }) => string(signature) || []),
  };
}

export function edit(wire: JsonObject, change: Edit): JsonObject {
  return { steps: editSteps(objects(wire.steps), change) };
}

function editSteps(steps: JsonObject[], change: Edit): JsonObject[] {
  switch (change.kind) {
    case "unsign":
      return steps.filter((step) => !isThought(step)).map((step) => omit(step, "signature"));
    case "change-signatures":
      return steps.map((step) => changeField(step, "signature", change.change));
    case "change-ids":
      return steps.map((step) => (isCall(step) ? changeField(step, "id", change.change) : step));
    case "text": {
      const content = asList(change.text).map(textContent);
      const others = steps.filter((step) => !isOutput(step));
      return beforeCalls(others, content.length > 0 ? [{ type: "model_output", content }] : [], isCall);
    }
    case "script":
      return change.calls.map(({ id, name, arguments: input }) => ({
        type: "function_call",
        id,
        name,
        arguments: input,
      }));
    case "dummy-signature":
    case "detach-signatures":
    case "append-reasoning":
    case "rename-reasoning":
      return steps;
  }
}
