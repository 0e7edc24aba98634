import { inCallId, opaqueTypes, signatureKey } from "../../../dialects/openai-chat/signatures.ts";
import { isObject, type Json, type JsonObject, object, string } from "../../../json.ts";
import type { Path } from "../source/path.ts";
import {
  type Block,
  type Entry,
  isPresent,
  type Outline,
  readBlocks,
  readEntries,
  roleOf,
  type Signature,
} from "./outline.ts";

export function outlineChat(body: JsonObject): Outline {
  return { dialect: "openai-chat", entries: readEntries(body.messages, ["messages"], readMessage) };
}

function readMessage(message: JsonObject, path: Path): Entry {
  const role = roleOf(message.role);
  if (message.role === "tool") {
    const id = string(message.tool_call_id) || undefined;
    return { path, role, blocks: [{ path, kind: "result", id, signatures: [] }], signatures: [] };
  }
  const blocks = readBlocks(message.tool_calls, path.concat("tool_calls"), readCall);
  if (message.content || message.reasoning_content || message.reasoning)
    blocks.push({ path, kind: "content", signatures: [] });
  return { path, role, blocks, signatures: role === "assistant" ? signaturesIn(message, path) : [] };
}

function readCall(call: JsonObject, path: Path): Block {
  const id = string(call.id) || undefined;
  const signatures = signaturesIn(call, path);
  const inId = inCallId.exec(id ?? "");
  if (inId)
    signatures.push({ path: path.concat("id"), value: inId[2], form: "opaque", bareId: id?.slice(0, inId.index) });
  return { path, kind: "call", id, name: string(object(call.function ?? call.custom).name), signatures };
}

/** Finds signatures in whichever extra field a gateway keeps them. */
function signaturesIn(root: JsonObject, start: Path): Signature[] {
  const found: Signature[] = [];
  const path = [...start];
  const visit = (value: Json, step: string | number, key: string, holder: JsonObject): void => {
    path.push(step);
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, index, key, holder);
    else if (isObject(value)) visitMembers(value);
    else if (isPresent(value) && holdsSignature(holder, key)) {
      // A typed block, such as an entry of `reasoning_details`, is worthless without its signature.
      const block = holder !== root && holder.type && step === key ? path.slice(0, -1) : undefined;
      found.push({ path: path.slice(), value, form: /^thought/i.test(key) ? "base64" : "opaque", holder: block });
    }
    path.pop();
  };
  const visitMembers = (holder: JsonObject): void => {
    for (const key in holder) if (!notCarriers.has(key)) visit(holder[key], key, key, holder);
  };
  visitMembers(root);
  return found;
}

const notCarriers = new Set(["tool_calls", "arguments", "input", "args"]);

const holdsSignature = (holder: JsonObject, key: string) =>
  key === "data" ? opaqueTypes.includes(string(holder.type) ?? "") : signatureKey.test(key);
