import { isClaude } from "../../conversation/models.ts";
import { type Json, type JsonObject, object, objects, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  type Block,
  countMarks,
  isPresent,
  type OutlineEntry,
  type RequestReader,
  readBlocks,
  readEntries,
  roleOf,
} from "../outline.ts";
import { flaws } from "./flaws.ts";
import { isThinking } from "./turn.ts";

export const requests: RequestReader = {
  historyField: "messages",
  recognise,
  outline: (body) => ({
    entries: readMessages(body, readBlock),
    thinking: string(object(body.thinking).type),
    offersTools: objects(body.tools).length > 0,
  }),
  flaws,
  traits: {
    results: "one-message",
    neighbours: "one-step",
    callIds: "required",
    idFormat: { pattern: /^[\w-]+$/, words: 'letters, digits, "_" and "-"' },
    prefersUniqueIds: true,
    opensWithPrompt: false,
    signer: (model) => (model === undefined || isClaude(model) ? "claude" : undefined),
    owner: "Anthropic",
  },
};

const ownFields = ["anthropic_version", "stop_sequences", "output_config", "context_management"];

function recognise(body: JsonObject): number {
  const blocks = objects(body.messages).flatMap(({ content }) => objects(content));
  const isOwnBlock = ({ type, thinking, source }: JsonObject) =>
    typeof thinking === "string" || type === "redacted_thinking" || type === "server_tool_use" || (type && source);
  return countMarks({
    calls: blocks.some(({ type }) => type === "tool_use"),
    results: blocks.some(({ type }) => type === "tool_result"),
    // The tools that Anthropic runs have a dated type, such as web_search_20250305.
    tools: objects(body.tools).some((tool) => tool.input_schema || /_\d{8}$/.test(string(tool.type) ?? "")),
    otherFields:
      blocks.some(isOwnBlock) ||
      ownFields.some((field) => field in body) ||
      string(body.system) ||
      objects(body.system).some(({ type }) => type) ||
      object(body.thinking).budget_tokens ||
      (string(body.model)?.startsWith("claude") && body.max_tokens),
  });
}

function readBlock(block: JsonObject, path: JsonPath): Block {
  if (block.type === "tool_use") return pairedBlock("call", path, block.id, block.name);
  if (block.type === "tool_result") return pairedBlock("result", path, block.tool_use_id);
  if (!isThinking(block)) return { path, kind: "content", signatures: [] };
  const key = block.type === "thinking" ? "signature" : "data";
  return reasoningBlock(path, [key], block[key]);
}

// Bedrock's Converse differs only in how a block is spelled, and shares what follows.

export function readMessages(body: JsonObject, read: (block: JsonObject, path: JsonPath) => Block): OutlineEntry[] {
  return readEntries(body.messages, ["messages"], ({ role, content }, path) => ({
    path,
    role: roleOf(role),
    blocks: readBlocks(content, path.concat("content"), read),
    signatures: [],
  }));
}

export function pairedBlock(kind: "call" | "result", path: JsonPath, id: Json, name?: Json): Block {
  return { path, kind, id: string(id) || undefined, name: string(name), signatures: [] };
}

export function reasoningBlock(path: JsonPath, field: JsonPath, value: Json): Block {
  const signatures = isPresent(value)
    ? [{ path: path.concat(field), value, form: "base64" as const, holder: path }]
    : [];
  return { path, kind: "reasoning", signatures };
}
