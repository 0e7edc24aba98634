import { isObject, type Json, type JsonObject, object, string, writeJson } from "../../json.ts";
import { isReasoningId } from "../common.ts";

// This protocol has no place for a signature, so each gateway has made one.
export const signatureKey = /^(thought_?signatures?|signature|reasoning_opaque|encrypted_content)$/i;
export const opaqueTypes = ["reasoning.encrypted", "redacted_thinking"];
export const inCallId = /(__thought__|__ts\d+__|_TSIG_)(.+)$/s;

/** Changes every signature in a message or a call, wherever it travels. */
export function mapSignatures(holder: JsonObject, change: (signature: string) => string): JsonObject {
  const visit = (key: string, value: Json): Json => {
    if (key === "arguments") return value;
    if (Array.isArray(value)) return value.map((item) => visit(key, item));
    if (isObject(value)) return mapSignatures(value, change);
    if (typeof value !== "string" || value === "") return value;
    if (key === "id") return value.replace(inCallId, (_, marker: string, signature) => marker + change(signature));
    if (isReasoningId(value, holder.thinking ?? holder.text)) return value;
    const opaque = key === "data" && opaqueTypes.includes(string(holder.type) ?? "");
    return opaque || signatureKey.test(key) ? change(value) : value;
  };
  return Object.fromEntries(Object.entries(holder).map(([key, value]) => [key, visit(key, value)]));
}

/** Claude's and OpenAI's signatures travel in some of the same places, but have no placeholder. */
export function isSignedByGoogle(message: JsonObject): boolean {
  return /"thought_?signature":"|"google-gemini|__thought__/i.test(writeJson(message));
}

/** Signs a call where Google's own compatible endpoint does. */
export function signCall(call: JsonObject, signature: string): JsonObject {
  return { ...call, extra_content: { ...object(call.extra_content), google: { thought_signature: signature } } };
}
