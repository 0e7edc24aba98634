import type { TurnContent } from "../../conversation/conversation.ts";
import { dummySignature, type Edit, type ScriptedCall } from "../../conversation/edits.ts";
import { type JsonObject, object, objects, omit, string, writeJson } from "../../json.ts";
import { mapStrings, scriptedReasoning, signaturesIn, toCall } from "../common.ts";
import { textIn, thinkingIn, withText } from "./content.ts";
import { isSignedByGoogle, mapSignatures, signCall } from "./signatures.ts";

export function read(message: JsonObject): TurnContent {
  return {
    text: textIn(message.content),
    reasoning: string(message.reasoning_content) || string(message.reasoning) || thinkingIn(message.content),
    calls: objects(message.tool_calls).map((call) => {
      const { name, arguments: input } = object(call.function);
      return toCall(call.id ?? "", name, input ?? "");
    }),
    signatures: signaturesIn((collect) => mapSignatures(message, collect)),
  };
}

export function edit(message: JsonObject, change: Edit): JsonObject {
  switch (change.kind) {
    case "unsign":
      return standardFields(message);
    case "change-signatures":
      return mapSignatures(message, change.change);
    case "dummy-signature":
      return withDummy(message);
    case "detach-signatures":
      return message;
    case "change-ids":
      return withIds(message, change.change);
    case "text":
      return withText(message, change.text);
    case "append-reasoning":
      return withLongerReasoning(message, change.text);
    case "rename-reasoning":
      return { ...message, reasoning: message.reasoning_content, reasoning_content: message.reasoning };
    case "script":
      return script(message, change.calls, change.signed || isSignedByGoogle(message));
  }
}

/** Other fields may refer to a call by its id, as OpenRouter's `reasoning_details` do. */
function withIds(message: JsonObject, change: (id: string) => string): JsonObject {
  const changed = new Map(read(message).calls.flatMap(({ id }) => (id ? [[id, change(id)] as const] : [])));
  return mapStrings(message, (value) => changed.get(value) ?? value);
}

/** The reasoning may be held several times over, whole or in pieces. Each copy's end gets the note. */
function withLongerReasoning(message: JsonObject, note: string): JsonObject {
  const { text, reasoning } = read(message);
  const endsReasoning = (value: string) =>
    value.trim() !== "" && (value === reasoning || (value !== text && reasoning.endsWith(value)));
  return mapStrings(message, (value) => (endsReasoning(value) ? value + note : value));
}

function mapCalls(message: JsonObject, change: (call: JsonObject, index: number) => JsonObject): JsonObject {
  const calls = objects(message.tool_calls);
  return calls.length > 0 ? { ...message, tool_calls: calls.map(change) } : message;
}

/** Ids are a standard field, so a signature inside one stays. */
function standardFields({ content = null, tool_calls }: JsonObject): JsonObject {
  return mapCalls({ role: "assistant", content, tool_calls }, (call) => {
    const { name, arguments: input } = object(call.function);
    return { id: call.id, type: "function", function: { name, arguments: input } };
  });
}

function withDummy(message: JsonObject): JsonObject {
  if (read(message).signatures.length > 0) return mapSignatures(message, () => dummySignature);
  return mapCalls(message, (call, index) => (index === 0 ? signCall(call, dummySignature) : call));
}

/** A signed script keeps the real turn's extra fields, so that the placeholder travels where this gateway looks. */
function script(real: JsonObject, calls: ScriptedCall[], signed: boolean): JsonObject {
  const tool_calls = calls.map(({ id, name, arguments: input }, index) => {
    const model = signed && index === 0 ? object(objects(real.tool_calls)[0]) : {};
    const call = { ...object(model.function), name, arguments: writeJson(input) };
    return { ...model, id, type: "function", function: call };
  });
  const message = { role: "assistant", content: real.content === "" ? "" : null, tool_calls };
  if (!signed)
    return {
      ...message,
      reasoning_content: typeof real.reasoning_content === "string" ? scriptedReasoning : undefined,
    };

  const details = objects(real.reasoning_details)
    .filter((detail) => detail.data)
    .map((detail) => ({ ...detail, id: calls[0]?.id }));
  const extras = omit(withText(real, null), "function_call", "reasoning", "reasoning_content", "reasoning_details");
  return withDummy({ ...extras, ...message, reasoning_details: details.length > 0 ? details : undefined });
}
