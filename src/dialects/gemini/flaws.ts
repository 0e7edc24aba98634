import { isObject, type Json, type JsonObject, object } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  checkCallName,
  checkFields,
  checkHistoryList,
  checkObjectArguments,
  checkRole,
  emptyContent,
  invalidBlock,
  kindOfValue,
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";

const roles = ["user", "model", "function"];

export function* flaws(body: JsonObject): Generator<Flaw> {
  yield* checkHistoryList(body.contents, ["contents"]);
  for (const [content, path] of placed(body.contents, ["contents"])) {
    // Google's own examples have sent results under "tool".
    if (content.role !== undefined && content.role !== null)
      for (const flaw of checkRole(content, path, roles))
        yield { ...flaw, tolerated: content.role === "tool" || content.role === "" };
    if (isEmpty(content.parts)) yield emptyContent(path, "The content has no parts.");
    else if (!isObject(content.parts)) yield* checkFields(content, path, { parts: "a list of objects" });
    for (const [part, place] of placed(content.parts, path.concat("parts"))) yield* checkPart(part, place);
  }
}

const isEmpty = (parts: Json) => !parts || (Array.isArray(parts) && parts.length === 0);

function* checkPart(part: JsonObject, path: JsonPath): Generator<Flaw> {
  yield* checkFields(part, path, { text: "text", functionCall: "an object", functionResponse: "an object" });
  for (const key of ["functionCall", "functionResponse"])
    yield* checkFields(object(part[key]), path.concat(key), { id: "text" });
  const call = part.functionCall ?? part.function_call;
  if (isObject(call)) {
    yield* checkCallName(call.name, path);
    yield* checkObjectArguments(call.args ?? {}, path);
  }
  const result = part.functionResponse ?? part.function_response;
  if (isObject(result) && !isObject(result.response))
    yield invalidBlock(path, `The result's response is ${kindOfValue(result.response)}, not a JSON object.`);
}
