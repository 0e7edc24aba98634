import type { TurnContent } from "../../conversation/conversation.ts";
import { dummySignature, type Edit } from "../../conversation/edits.ts";
import { type JsonObject, object, objects, omit, string } from "../../json.ts";
import { asList, beforeCalls, changeField, joinText, toCall } from "../common.ts";

// Requests, and some gateways' replies, spell keys in snake case.
export const signatureOf = (part: JsonObject): string | undefined =>
  string(part.thoughtSignature ?? part.thought_signature) || undefined;
export const isCall = (part: JsonObject): boolean => Boolean(part.functionCall ?? part.function_call);

const unsigned = (part: JsonObject) => omit(part, "thoughtSignature", "thought_signature");
const signed = (part: JsonObject, thoughtSignature: string) => ({ ...unsigned(part), thoughtSignature });

export function read(content: JsonObject): TurnContent {
  const parts = objects(content.parts);
  return {
    text: joinText(parts.filter((part) => !part.thought)),
    reasoning: joinText(parts.filter((part) => part.thought)),
    calls: parts.filter(isCall).map((part) => {
      const { id, name, args } = object(part.functionCall ?? part.function_call);
      return toCall(id, name, args);
    }),
    signatures: parts.flatMap((part) => signatureOf(part) ?? []),
  };
}

export function edit(content: JsonObject, change: Edit): JsonObject {
  return { ...content, role: "model", parts: editParts(objects(content.parts), change) };
}

function editParts(parts: JsonObject[], change: Edit): JsonObject[] {
  switch (change.kind) {
    case "unsign":
      return parts.map(unsigned).filter((part) => part.text !== "" && Object.keys(part).length > 0);
    case "change-signatures":
      return parts.map((part) => {
        const signature = signatureOf(part);
        return signature ? signed(part, change.change(signature)) : part;
      });
    case "dummy-signature": {
      const firstCall = parts.find(isCall);
      return parts.map((part) => (part === firstCall || signatureOf(part) ? signed(part, dummySignature) : part));
    }
    case "detach-signatures":
      return parts.flatMap((part) => {
        const signature = signatureOf(part);
        return signature && isCall(part) ? [unsigned(part), signed({ text: "" }, signature)] : [part];
      });
    case "change-ids":
      return parts.map((part) =>
        part.functionCall
          ? { ...part, functionCall: changeField(object(part.functionCall), "id", change.change) }
          : part,
      );
    case "text": {
      const kept = parts.filter((part) => part.text === undefined || part.thought || signatureOf(part));
      const texts = asList(change.text).map((text) => ({ text }));
      return beforeCalls(kept, texts, isCall);
    }
    case "append-reasoning":
    case "rename-reasoning":
      return parts;
    case "script": {
      const calls = change.calls.map(({ id, name, arguments: args }) => ({ functionCall: { id, name, args } }));
      return change.signed || parts.some(signatureOf) ? editParts(calls, { kind: "dummy-signature" }) : calls;
    }
  }
}
