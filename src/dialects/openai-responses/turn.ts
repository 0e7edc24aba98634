import type { Call, TurnContent } from "../../conversation/conversation.ts";
import type { Edit } from "../../conversation/edits.ts";
import { type JsonObject, objects, omit, string, writeJson } from "../../json.ts";
import {
  asList,
  beforeCalls,
  changeField,
  isReasoningId,
  joinText,
  mapStrings,
  scriptedReasoning,
  toCall,
} from "../common.ts";

export const isCall = ({ type }: JsonObject): boolean => type === "function_call" || type === "custom_tool_call";
const isReasoning = ({ type }: JsonObject) => type === "reasoning";
const isMessage = ({ type }: JsonObject) => type === "message";
const contentOf = (items: JsonObject[]) => joinText(items.flatMap((item) => objects(item.content)));
const hasIdForSignature = (item: JsonObject) => isReasoningId(item.encrypted_content, contentOf([item]));

export function read(wire: JsonObject): TurnContent {
  const items = objects(wire.output);
  return {
    text: contentOf(items.filter(isMessage)),
    // A summary is for people. Only `content` is reasoning that a model gets back.
    reasoning: contentOf(items.filter(isReasoning)),
    calls: items.filter(isCall).map(readCall),
    signatures: items.flatMap((item) => (!hasIdForSignature(item) && string(item.encrypted_content)) || []),
  };
}

function readCall(item: JsonObject): Call {
  const isFreeform = item.type === "custom_tool_call";
  const call = toCall(item.call_id ?? "", item.name, (isFreeform ? item.input : item.arguments) ?? "");
  return isFreeform ? { ...call, freeform: true } : call;
}

export function edit(wire: JsonObject, change: Edit): JsonObject {
  return { output: editItems(objects(wire.output), change) };
}

function editItems(items: JsonObject[], change: Edit): JsonObject[] {
  switch (change.kind) {
    case "unsign":
      // An item that keeps its id is tied to the reasoning that it came with.
      return items.filter((item) => !isReasoning(item)).map((item) => omit(item, "id"));
    case "change-signatures":
      return items.map((item) => changeField(item, "encrypted_content", change.change));
    case "change-ids":
      return items.map((item) => changeField(item, "call_id", change.change));
    case "text": {
      const content = asList(change.text).map((text) => ({ type: "output_text", text, annotations: [] }));
      const message = { type: "message", role: "assistant", ...items.find(isMessage), content };
      const others = items.filter((item) => !isMessage(item));
      return beforeCalls(others, [message], isCall);
    }
    case "append-reasoning":
      return items.map((item) => {
        const last = string(objects(item.content).at(-1)?.text);
        // The summary may be a copy of the reasoning.
        return isReasoning(item) && last
          ? mapStrings(item, (text) => (text === last ? text + change.text : text))
          : item;
      });
    case "script":
      return [
        ...items
          .filter(hasIdForSignature)
          .map((item) => ({ ...item, content: [{ type: "reasoning_text", text: scriptedReasoning }] })),
        ...change.calls.map(({ id, name, arguments: input }) => ({
          type: "function_call",
          call_id: id,
          name,
          arguments: writeJson(input),
        })),
      ];
    case "dummy-signature":
    case "detach-signatures":
    case "rename-reasoning":
      return items;
  }
}
