// Anthropic's Messages and Bedrock's Converse differ only in how a block is spelled.
import { isThinking } from "../../../dialects/anthropic/turn.ts";
import { type Json, type JsonObject, object, string } from "../../../json.ts";
import type { Path } from "../source/path.ts";
import { type Block, isPresent, type Outline, readBlocks, readEntries, roleOf } from "./outline.ts";

export function outlineAnthropic(body: JsonObject): Outline {
  const entries = readMessages(body, (block, path) => {
    if (block.type === "tool_use") return paired("call", path, block.id, block.name);
    if (block.type === "tool_result") return paired("result", path, block.tool_use_id);
    if (!isThinking(block)) return { path, kind: "content", signatures: [] };
    const key = block.type === "thinking" ? "signature" : "data";
    return reasoning(path, [key], block[key]);
  });
  return { dialect: "anthropic", entries, thinking: string(object(body.thinking).type) };
}

export function outlineBedrock(body: JsonObject): Outline {
  const entries = readMessages(body, (block, path) => {
    if (block.toolUse) return paired("call", path, object(block.toolUse).toolUseId, object(block.toolUse).name);
    if (block.toolResult) return paired("result", path, object(block.toolResult).toolUseId);
    if (!block.reasoningContent) return { path, kind: block.cachePoint ? "empty" : "content", signatures: [] };
    const { redactedContent, reasoningText } = object(block.reasoningContent);
    return redactedContent
      ? reasoning(path, ["reasoningContent", "redactedContent"], redactedContent)
      : reasoning(path, ["reasoningContent", "reasoningText", "signature"], object(reasoningText).signature);
  });
  const thinking = string(object(object(body.additionalModelRequestFields).thinking).type);
  return { dialect: "bedrock-converse", entries, thinking };
}

function readMessages(body: JsonObject, readBlock: (block: JsonObject, path: Path) => Block) {
  return readEntries(body.messages, ["messages"], ({ role, content }, path) => ({
    path,
    role: roleOf(role),
    blocks: readBlocks(content, path.concat("content"), readBlock),
    signatures: [],
  }));
}

function paired(kind: "call" | "result", path: Path, id: Json, name?: Json): Block {
  return { path, kind, id: string(id) || undefined, name: string(name), signatures: [] };
}

function reasoning(path: Path, field: Path, value: Json): Block {
  const signatures = isPresent(value)
    ? [{ path: path.concat(field), value, form: "base64" as const, holder: path }]
    : [];
  return { path, kind: "reasoning", signatures };
}
