import { exemptFromSignatures, signsByName } from "../../conversation/models.ts";
import { isObject, type JsonObject, object, objects, string } from "../../json.ts";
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
  type Signature,
} from "../outline.ts";
import { flaws } from "./flaws.ts";

export const requests: RequestReader = {
  historyField: "contents",
  recognise,
  outline: (body) => ({
    entries: readEntries(body.contents, ["contents"], readContent),
    partial: Boolean(body.cachedContent ?? body.cached_content),
    offersTools: objects(body.tools).length > 0,
  }),
  flaws,
  traits: {
    results: "one-message",
    neighbours: "share-a-message",
    callIds: "optional",
    prefersUniqueIds: false,
    opensWithPrompt: true,
    // The body names no model, and today's models sign.
    signer: (model) =>
      model === undefined || (signsByName(model) && !exemptFromSignatures(model)) ? "gemini" : undefined,
    owner: "Google",
  },
};

function recognise(body: JsonObject): number {
  const contents = objects([body.contents].flat());
  const hasPart = (...keys: string[]) =>
    contents.some(({ parts }) => objects(parts).some((part) => keys.some((key) => part[key])));
  return countMarks({
    calls: hasPart(...callKeys),
    results: hasPart(...resultKeys),
    tools: false,
    otherFields: contents.some(({ parts }) => parts),
  });
}

const callKeys = ["functionCall", "function_call"];
const resultKeys = ["functionResponse", "function_response"];
const signatureKeys = ["thoughtSignature", "thought_signature"];
const fieldsUnder: Record<string, Pick<Block, "nameField" | "signatureField">> = {
  functionCall: { signatureField: ["thoughtSignature"] },
  function_call: { signatureField: ["thought_signature"] },
  functionResponse: { nameField: ["functionResponse", "name"] },
  function_response: { nameField: ["function_response", "name"] },
};
const none: Signature[] = [];

function readContent(content: JsonObject, path: JsonPath): OutlineEntry {
  const blocks = readBlocks(content.parts, path.concat("parts"), readPart);
  const role = content.role || (blocks.some(({ kind }) => kind === "call") ? "model" : "user");
  return { path, role: roleOf(role), blocks, signatures: signaturesOn(content, path, true) };
}

function readPart(part: JsonObject, path: JsonPath): Block {
  const signatures = signaturesOn(part, path, false);
  const holds = (key: string) => isObject(part[key]);
  const key = callKeys.find(holds) ?? resultKeys.find(holds);
  if (!key) {
    const isData = (key: string) => key !== "thought" && !signatureKeys.includes(key) && isPresent(part[key]);
    return { path, kind: Object.keys(part).some(isData) ? "content" : "empty", signatures };
  }
  const inner = object(part[key]);
  const strays = signaturesOn(inner, path.concat(key), true);
  return {
    path,
    kind: callKeys.includes(key) ? "call" : "result",
    id: string(inner.id) || undefined,
    name: string(inner.name) || undefined,
    ...fieldsUnder[key],
    signatures: strays === none ? signatures : signatures.concat(strays),
  };
}

function signaturesOn(holder: JsonObject, path: JsonPath, stray: boolean): Signature[] {
  if (!signatureKeys.some((key) => key in holder)) return none;
  return signatureKeys
    .filter((key) => isPresent(holder[key]))
    .map((key) => ({ path: path.concat(key), value: holder[key], form: "base64", stray }));
}
