import { isCall } from "../../../dialects/openai-responses/turn.ts";
import { type JsonObject, objects, string } from "../../../json.ts";
import type { Path } from "../source/path.ts";
import { type Block, type Entry, isPresent, type Outline, readEntries, roleOf } from "./outline.ts";

const isReference = (item: JsonObject) => item.type === "item_reference" || (!item.type && !item.role && item.id);

export function outlineResponses(body: JsonObject): Outline {
  return {
    dialect: "openai-responses",
    entries: readEntries(body.input, ["input"], readItem),
    partial: Boolean(body.previous_response_id || body.conversation) || objects(body.input).some(isReference),
    stateless: body.store === false,
  };
}

function readItem(item: JsonObject, path: Path): Entry {
  const kind = kindOf(item);
  const value = item.encrypted_content;
  const block: Block = {
    path,
    kind,
    id: string(item.call_id) || undefined,
    name: string(item.name),
    itemId: string(item.id) || undefined,
    needsItemId: kind !== "call" && !item.role,
    signatures:
      kind === "reasoning" && isPresent(value)
        ? [{ path: path.concat("encrypted_content"), value, form: "opaque", holder: path }]
        : [],
  };
  const isOutput = /_(output|response)$/.test(string(item.type) ?? "");
  return { path, role: isOutput ? "tool" : roleOf(item.role ?? "assistant"), blocks: [block], signatures: [] };
}

function kindOf(item: JsonObject): Block["kind"] {
  if (isCall(item) || item.type === "custom_tool_call") return "call";
  if (item.type === "function_call_output" || item.type === "custom_tool_call_output") return "result";
  if (item.type !== "reasoning") return "content";
  return objects(item.content).length > 0 && !item.encrypted_content ? "plain-reasoning" : "reasoning";
}
