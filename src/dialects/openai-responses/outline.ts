import { type JsonObject, object, objects, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  type Block,
  countMarks,
  isPresent,
  type OutlineEntry,
  type RequestReader,
  readEntries,
  roleOf,
} from "../outline.ts";
import { flaws } from "./flaws.ts";
import { isCall } from "./turn.ts";

export const requests: RequestReader = {
  historyField: "input",
  recognise,
  outline: (body) => ({
    entries: readEntries(body.input, ["input"], readItem),
    partial: Boolean(body.previous_response_id || body.conversation) || objects(body.input).some(isReference),
    stateless: body.store === false,
    thinking: object(body.reasoning).effort === "none" ? "disabled" : undefined,
    offersTools: objects(body.tools).length > 0,
  }),
  flaws,
  traits: {
    results: "anywhere",
    neighbours: "one-step",
    callIds: "required",
    idFormat: { pattern: /^.{1,64}$/s, words: "at most 64 characters" },
    prefersUniqueIds: false,
    opensWithPrompt: false,
    signer: () => "openai",
    owner: "OpenAI",
  },
};

const ownFields = ["previous_response_id", "instructions", "include", "max_output_tokens"];

function recognise(body: JsonObject): number {
  const items = objects(body.input);
  const isOwnPart = ({ type }: JsonObject) => type === "input_text" || type === "output_text";
  return countMarks({
    calls: items.some((item) => kindOf(item) === "call" && "call_id" in item),
    results: items.some((item) => kindOf(item) === "result"),
    tools: false,
    otherFields:
      ownFields.some((field) => field in body) ||
      items.some(({ type, content }) => type === "reasoning" || objects(content).some(isOwnPart)),
  });
}

const isReference = (item: JsonObject) => item.type === "item_reference" || (!item.type && !item.role && item.id);

function readItem(item: JsonObject, path: JsonPath): OutlineEntry {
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
