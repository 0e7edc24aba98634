import type { TurnContent } from "../../conversation/conversation.ts";
import type { Edit } from "../../conversation/edits.ts";
import { type JsonObject, objects, string } from "../../json.ts";
import {
  asList,
  beforeCalls,
  changeField,
  isReasoningId,
  joinText,
  scriptedReasoning,
  signaturesIn,
  toCall,
} from "../common.ts";
import { textBlock } from "./request.ts";

const isCall = ({ type }: JsonObject) => type === "tool_use";
export const isThinking = ({ type }: JsonObject): boolean => type === "thinking" || type === "redacted_thinking";

const hasIdForSignature = ({ signature, thinking }: JsonObject) => isReasoningId(signature, thinking);

const mapSignatures = (blocks: JsonObject[], change: (signature: string) => string) =>
  blocks.map((block) =>
    hasIdForSignature(block)
      ? block
      : changeField(block, block.type === "redacted_thinking" ? "data" : "signature", change),
  );

export function read(message: JsonObject): TurnContent {
  const blocks = objects(message.content);
  return {
    text: string(message.content) ?? joinText(blocks.filter(({ type }) => type === "text")),
    reasoning: joinText(blocks, "thinking"),
    calls: blocks.filter(isCall).map(({ id, name, input }) => toCall(id ?? "", name, input)),
    signatures: signaturesIn((collect) => mapSignatures(blocks, collect)),
  };
}

export function edit(message: JsonObject, change: Edit): JsonObject {
  return { role: "assistant", content: editBlocks(objects(message.content), change) };
}

function editBlocks(blocks: JsonObject[], change: Edit): JsonObject[] {
  switch (change.kind) {
    case "unsign":
      return blocks.filter((block) => !isThinking(block));
    case "change-signatures":
      return mapSignatures(blocks, change.change);
    case "change-ids":
      return blocks.map((block) => (isCall(block) ? changeField(block, "id", change.change) : block));
    case "text": {
      const kept = blocks.filter(({ type }) => type !== "text");
      return beforeCalls(kept, asList(change.text).map(textBlock), isCall);
    }
    case "append-reasoning":
      return blocks.map((block) => changeField(block, "thinking", (text) => text + change.text));
    case "script":
      return [
        ...blocks.filter(hasIdForSignature).map((block) => ({ ...block, thinking: scriptedReasoning })),
        ...change.calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
      ];
    case "dummy-signature":
    case "detach-signatures":
    case "rename-reasoning":
      return blocks;
  }
}
