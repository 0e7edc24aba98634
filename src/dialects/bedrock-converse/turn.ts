import type { TurnContent } from "../../conversation/conversation.ts";
import type { Edit } from "../../conversation/edits.ts";
import { type JsonObject, object, objects } from "../../json.ts";
import { asList, beforeCalls, changeField, joinText, signaturesIn, toCall } from "../common.ts";
import { textBlock } from "./request.ts";

const isCall = ({ toolUse }: JsonObject) => Boolean(toolUse);
const reasoningOf = (block: JsonObject) => object(object(block.reasoningContent).reasoningText);

function changeReasoning(block: JsonObject, key: string, change: (text: string) => string): JsonObject {
  if (!object(block.reasoningContent).reasoningText) return block;
  return { reasoningContent: { reasoningText: changeField(reasoningOf(block), key, change) } };
}

function mapSignatures(blocks: JsonObject[], change: (signature: string) => string): JsonObject[] {
  return blocks.map((block) => {
    const reasoning = object(block.reasoningContent);
    if (reasoning.redactedContent) return { reasoningContent: changeField(reasoning, "redactedContent", change) };
    return changeReasoning(block, "signature", change);
  });
}

export function read(message: JsonObject): TurnContent {
  const blocks = objects(message.content);
  return {
    text: joinText(blocks),
    reasoning: joinText(blocks.map(reasoningOf)),
    calls: blocks.filter(isCall).map(({ toolUse }) => {
      const { toolUseId, name, input } = object(toolUse);
      return toCall(toolUseId ?? "", name, input);
    }),
    signatures: signaturesIn((collect) => mapSignatures(blocks, collect)),
  };
}

export function edit(message: JsonObject, change: Edit): JsonObject {
  return { role: "assistant", content: editBlocks(objects(message.content), change) };
}

function editBlocks(blocks: JsonObject[], change: Edit): JsonObject[] {
  switch (change.kind) {
    case "unsign":
      return blocks.filter((block) => !block.reasoningContent);
    case "change-signatures":
      return mapSignatures(blocks, change.change);
    case "change-ids":
      return blocks.map((block) =>
        isCall(block) ? { toolUse: changeField(object(block.toolUse), "toolUseId", change.change) } : block,
      );
    case "text": {
      const kept = blocks.filter(({ text }) => text === undefined);
      return beforeCalls(kept, asList(change.text).map(textBlock), isCall);
    }
    case "append-reasoning":
      return blocks.map((block) => changeReasoning(block, "text", (text) => text + change.text));
    case "script":
      return change.calls.map(({ id, name, arguments: input }) => ({ toolUse: { toolUseId: id, name, input } }));
    case "dummy-signature":
    case "detach-signatures":
    case "rename-reasoning":
      return blocks;
  }
}
