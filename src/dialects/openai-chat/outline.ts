import { exemptFromSignatures, signsByName } from "../../conversation/models.ts";
import { isObject, type Json, type JsonObject, object, objects, string } from "../../json.ts";
import { type JsonPath, valueAt } from "../../json-path.ts";
import { placed } from "../flaws.ts";
import {
  type Block,
  countMarks,
  isPresent,
  type OutlineEntry,
  type RequestReader,
  readBlocks,
  readEntries,
  roleOf,
  type Signature,
} from "../outline.ts";
import { flaws, isCallPart } from "./flaws.ts";
import { inCallId, opaqueTypes, signatureKey } from "./signatures.ts";

export const requests: RequestReader = {
  historyField: "messages",
  recognise,
  outline: (body) => ({
    entries: readEntries(body.messages, ["messages"], readMessage),
    thinking: body.reasoning_effort === "none" ? "disabled" : string(object(body.thinking).type),
    offersTools: objects(body.tools).length > 0,
  }),
  flaws,
  traits: {
    results: "own-messages",
    neighbours: "separate",
    callIds: "expected",
    prefersUniqueIds: false,
    opensWithPrompt: false,
    signer: (model) =>
      model !== undefined && signsByName(model) && !exemptFromSignatures(model) ? "gemini" : undefined,
    reasoningField: "reasoning_content",
    owner: "OpenAI",
  },
};

const ownFields = ["max_completion_tokens", "stream_options", "response_format", "reasoning_effort", "stop", "n"];

function recognise(body: JsonObject): number {
  const messages = objects(body.messages);
  return countMarks({
    calls: messages.some((message) => message.tool_calls),
    results: messages.some(({ role }) => role === "tool"),
    tools: objects(body.tools).some((tool) => tool.function),
    otherFields: ownFields.some((field) => field in body) || messages[0]?.role === "system",
  });
}

const reasoningFields = ["reasoning_content", "reasoning"];
const idField = ["tool_call_id"];
const signatureField = ["extra_content", "google", "thought_signature"];

function readMessage(message: JsonObject, path: JsonPath): OutlineEntry {
  const role = roleOf(message.role);
  if (message.role === "tool") {
    const id = string(message.tool_call_id) || undefined;
    return { path, role, blocks: [{ path, kind: "result", id, idField, signatures: [] }], signatures: [] };
  }
  const blocks = readBlocks(message.tool_calls, path.concat("tool_calls"), readCall);
  if (message.content) blocks.push({ path, kind: "content", signatures: [] });
  if (role !== "assistant") return { path, role, blocks, signatures: [] };

  for (const name of reasoningFields)
    if (typeof message[name] === "string")
      blocks.push({ path, kind: message[name] ? "plain-reasoning" : "empty", name, signatures: [] });
  for (const [part, place] of placed(message.content, path.concat("content")))
    if (isCallPart(part))
      blocks.push({ path: place, kind: "foreign-call", id: string(part.id ?? part.toolCallId), signatures: [] });
  const signatures = signaturesIn(message, path);
  // Gateways keep a call's signature on the message, but Google's own field there is for the text.
  for (const signature of signatures) {
    const [field, index = ""] = signature.path.slice(path.length);
    signature.textOnly = field === "extra_content";
    if (field !== "reasoning_details") continue;
    const { id, format } = object(valueAt(message, [field, index]));
    signature.callId = (string(format)?.startsWith("google") && string(id)) || "";
  }
  return { path, role, blocks, signatures, prefill: message.prefix === true };
}

function readCall(call: JsonObject, path: JsonPath): Block {
  const id = string(call.id) || undefined;
  const signatures = signaturesIn(call, path);
  const inId = inCallId.exec(id ?? "");
  if (inId)
    signatures.push({ path: path.concat("id"), value: inId[2], form: "opaque", bareId: id?.slice(0, inId.index) });
  return {
    path,
    kind: "call",
    id,
    name: string(object(call.function ?? call.custom).name),
    signatureField,
    signatures,
  };
}

/** Finds signatures in whichever extra field a gateway keeps them. */
function signaturesIn(root: JsonObject, start: JsonPath): Signature[] {
  const found: Signature[] = [];
  const path = [...start];
  const visit = (value: Json, step: string | number, key: string, holder: JsonObject): void => {
    path.push(step);
    if (Array.isArray(value) && (value.length > 0 || key.endsWith("s")))
      for (const [index, item] of value.entries()) visit(item, index, key, holder);
    else if (isObject(value) && !holdsSignature(holder, key)) visitMembers(value);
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
