import { isClaude } from "../../conversation/models.ts";
import { type JsonObject, object, objects, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import { pairedBlock, readMessages, reasoningBlock } from "../anthropic/outline.ts";
import { type Block, countMarks, type Outline, type RequestReader, type SignatureRules } from "../outline.ts";
import { flaws } from "./flaws.ts";

export const requests: RequestReader = {
  historyField: "messages",
  recognise,
  outline: (body) => ({
    entries: readMessages(body, readBlock),
    thinking: string(object(object(body.additionalModelRequestFields).thinking).type),
    offersTools: Boolean(body.toolConfig),
  }),
  flaws,
  traits: {
    results: "one-message",
    neighbours: "separate",
    callIds: "required",
    idFormat: { pattern: /^[\w.:-]{1,64}$/, words: 'at most 64 letters, digits, "_", ".", ":" and "-"' },
    prefersUniqueIds: false,
    opensWithPrompt: false,
    signer,
    owner: "Amazon",
  },
};

function recognise(body: JsonObject): number {
  const blocks = objects(body.messages).flatMap(({ content }) => objects(content));
  return countMarks({
    calls: blocks.some((block) => block.toolUse),
    results: blocks.some((block) => block.toolResult),
    tools: body.toolConfig,
    otherFields:
      body.modelId ||
      body.inferenceConfig ||
      blocks.some(({ type, text, reasoningContent }) => !type && (text || reasoningContent)),
  });
}

function signer(model: string | undefined, { thinking }: Outline): SignatureRules | undefined {
  // An application profile's ARN does not say which model is behind it.
  if (model === undefined || model.includes("application-inference-profile"))
    return thinking ? "claude" : "maybe-claude";
  return isClaude(model) ? "claude" : undefined;
}

function readBlock(block: JsonObject, path: JsonPath): Block {
  if (block.toolUse) return pairedBlock("call", path, object(block.toolUse).toolUseId, object(block.toolUse).name);
  if (block.toolResult) return pairedBlock("result", path, object(block.toolResult).toolUseId);
  if (!block.reasoningContent) return { path, kind: block.cachePoint ? "empty" : "content", signatures: [] };
  const { redactedContent, reasoningText } = object(block.reasoningContent);
  return redactedContent
    ? reasoningBlock(path, ["reasoningContent", "redactedContent"], redactedContent)
    : reasoningBlock(path, ["reasoningContent", "reasoningText", "signature"], object(reasoningText).signature);
}
