import { isObject, type JsonObject, object, objects, string } from "../../json.ts";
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

const roles = ["user", "assistant", "system"];

export function* flaws(body: JsonObject): Generator<Flaw> {
  // A stored prompt brings its own messages and tools.
  if (!body.promptVariables) yield* checkHistoryList(body.messages, ["messages"]);
  let usesTools = false;
  for (const [message, path] of placed(body.messages, ["messages"])) {
    const { content } = message;
    yield* checkRole(message, path, roles);
    if (!Array.isArray(content))
      yield invalidBlock(path, `The content is ${kindOfValue(content)}, not a list of blocks.`);
    else if (content.length === 0) yield emptyContent(path, "The message is empty.");
    else yield* checkFields(message, path, { content: "a list of objects" });
    for (const [block, place] of placed(content, path.concat("content"))) {
      usesTools ||= Boolean(block.toolUse || block.toolResult);
      yield* checkBlock(block, place, message);
    }
  }
  if (usesTools && objects(object(body.toolConfig).tools).length === 0) {
    const has = body.toolConfig ? "its toolConfig lists no tool" : "the request has no toolConfig";
    yield { kind: "tools-missing", path: ["toolConfig"], message: `The history has tool blocks, and ${has}.` };
  }
}

function* checkBlock(block: JsonObject, path: JsonPath, { role, content }: JsonObject): Generator<Flaw> {
  const { text, toolUse, toolResult, reasoningContent } = block;
  yield* checkFields(block, path, {
    text: "text",
    toolUse: "an object",
    toolResult: "an object",
    reasoningContent: "an object",
  });
  if (string(text)?.trim() === "")
    yield {
      ...emptyContent(path, "The text block is blank."),
      removable: Array.isArray(content) && content.length > 1,
    };
  if (isObject(toolUse)) {
    yield* checkCallName(toolUse.name, path);
    yield* checkObjectArguments(toolUse.input, path);
  }
  if (isObject(toolResult)) yield* checkResult(toolResult, path);
  if (!isObject(reasoningContent)) return;
  if (role === "user") yield { kind: "wrong-role", path, message: "A user message holds reasoning." };
  if (!reasoningContent.redactedContent && typeof object(reasoningContent.reasoningText).text !== "string")
    yield invalidBlock(path, "The reasoning has no reasoningText.text. A stream sends it flat, but a replay nests it.");
}

function* checkResult({ content, status }: JsonObject, path: JsonPath): Generator<Flaw> {
  if (!Array.isArray(content) || !content.every(isObject))
    yield invalidBlock(path, 'The result\'s content is not a list of blocks, such as [{"text": "…"}].');
  else if (status === "error" && content.length === 0)
    yield emptyContent(path, "The result is an error, and is empty.");
  for (const [block, place] of placed(content, path.concat("toolResult", "content")))
    yield* checkFields(block, place, { text: "text", json: "an object" });
}
