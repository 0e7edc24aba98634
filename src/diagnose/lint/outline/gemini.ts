import { isObject, type JsonObject, object, string } from "../../../json.ts";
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

const signatureKeys = ["thoughtSignature", "thought_signature"];
const none: Signature[] = [];

export function outlineGemini(body: JsonObject): Outline {
  const partial = Boolean(body.cachedContent ?? body.cached_content);
  return { dialect: "gemini", entries: readEntries(body.contents, ["contents"], readContent), partial };
}

function readContent(content: JsonObject, path: Path): Entry {
  const blocks = readBlocks(content.parts, path.concat("parts"), readPart);
  const role = content.role || (blocks.some(({ kind }) => kind === "call") ? "model" : "user");
  return { path, role: roleOf(role), blocks, signatures: signaturesOn(content, path, true) };
}

function readPart(part: JsonObject, path: Path): Block {
  const signatures = signaturesOn(part, path, false);
  const key = ["functionCall", "function_call", "functionResponse", "function_response"].find((key) =>
    isObject(part[key]),
  );
  if (!key) {
    const isData = (key: string) => key !== "thought" && !signatureKeys.includes(key) && isPresent(part[key]);
    return { path, kind: Object.keys(part).some(isData) ? "content" : "empty", signatures };
  }
  const inner = object(part[key]);
  const fields = path.concat(key);
  return {
    path,
    kind: /call/i.test(key) ? "call" : "result",
    id: string(inner.id) || undefined,
    name: string(inner.name) || undefined,
    fields,
    signatures: signatures.concat(signaturesOn(inner, fields, true)),
  };
}

function signaturesOn(holder: JsonObject, path: Path, stray: boolean): Signature[] {
  if (!signatureKeys.some((key) => key in holder)) return none;
  return signatureKeys
    .filter((key) => isPresent(holder[key]))
    .map((key) => ({ path: path.concat(key), value: holder[key], form: "base64", stray }));
}
