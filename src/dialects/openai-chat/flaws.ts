import { isObject, type JsonObject, object, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  checkCallName,
  checkFields,
  checkHistoryList,
  checkRole,
  checkTextArguments,
  checkTextOrParts,
  checkType,
  emptyContent,
  invalidBlock,
  kindOfValue,
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";

const roles = ["system", "developer", "user", "assistant", "tool", "function"];

/** A call as Anthropic or a client library writes it, among the parts of the content. */
export const isCallPart = ({ type }: JsonObject): boolean =>
  /^(function|function_call|tool_use|tool[-_]call)$/.test(string(type) ?? "");

export function* flaws(body: JsonObject): Generator<Flaw> {
  yield* checkHistoryList(body.messages, ["messages"]);
  for (const [message, path] of placed(body.messages, ["messages"])) {
    yield* checkRole(message, path, roles);
    const mayLackContent = message.role === "assistant" || message.role === "function";
    if (!mayLackContent || (message.content ?? undefined) !== undefined)
      yield* checkTextOrParts(message.content, path.concat("content"));
    for (const [part, place] of placed(message.content, path.concat("content")))
      if (/^tool[-_]result$/.test(string(part.type) ?? ""))
        yield invalidBlock(place, 'The result is written as a content part, not as a message with the role "tool".');
    yield* checkCalls(message, path.concat("tool_calls"));
    yield* checkExtensions(message, path);
  }
}

/** The fields in which vendors carry reasoning and signatures, on a message or a call. */
function* checkExtensions(holder: JsonObject, path: JsonPath): Generator<Flaw> {
  yield* checkFields(holder, path, {
    reasoning_content: "text",
    reasoning: "text",
    reasoning_details: "a list of objects",
    extra_content: "an object",
  });
  const extra = object(holder.extra_content);
  yield* checkFields(extra, path.concat("extra_content"), { google: "an object" });
  for (const [detail, place] of placed(holder.reasoning_details, path.concat("reasoning_details"))) {
    yield* checkType(detail, place, /^reasoning\./);
    yield* checkFields(detail, place, { text: "text", id: "text", format: "text", index: "a number" });
  }
}

function* checkCalls({ tool_calls: calls }: JsonObject, list: JsonPath): Generator<Flaw> {
  if (calls === undefined || calls === null) return;
  if (!Array.isArray(calls)) yield invalidBlock(list, `tool_calls is ${kindOfValue(calls)}, not a list.`);
  else if (!calls.every(isObject)) yield invalidBlock(list, "tool_calls holds something that is not an object.");
  else if (calls.length === 0) {
    const flaw = emptyContent(list, "tool_calls is an empty list, which OpenAI and DeepSeek refuse.");
    yield { ...flaw, tolerated: true, removable: true };
  }
  for (const [call, path] of placed(calls, list)) {
    yield* checkExtensions(call, path);
    if (call.type === "custom") continue;
    if (!isObject(call.function)) {
      yield invalidBlock(path, 'The call has no "function" object with its name and arguments.');
      continue;
    }
    // Mistral streams calls without a type, and takes them back so.
    if (call.type !== "function")
      yield { ...invalidBlock(path, 'The call lacks "type": "function".'), tolerated: true };
    yield* checkCallName(object(call.function).name, path);
    yield* checkTextArguments(object(call.function).arguments, path);
  }
}
