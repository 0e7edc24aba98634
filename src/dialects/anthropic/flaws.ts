import { type JsonObject, objects, string } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import {
  checkCallName,
  checkHistoryList,
  checkObjectArguments,
  checkRole,
  checkTextOrParts,
  checkType,
  emptyContent,
  invalidBlock,
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";

const roles = ["user", "assistant", "system"];
const blockTypes = /^(text|image|document|(redacted_)?thinking|compaction)$|tool_|_(result|upload)$/;

export function* flaws(body: JsonObject): Generator<Flaw> {
  yield* checkHistoryList(body.messages, ["messages"]);
  const last = objects(body.messages).at(-1);
  for (const [message, path] of placed(body.messages, ["messages"])) {
    const { role, content } = message;
    yield* checkRole(message, path, roles);
    if (role === "system" && path[1] === 0) {
      const text = 'The history opens with a system message, which many models take only in the "system" field.';
      yield { kind: "wrong-role", path, message: text, tolerated: true };
    }
    if (message.tool_calls) yield invalidBlock(path, "The message has tool_calls, not tool_use blocks.");
    else yield* checkTextOrParts(content, path.concat("content"));
    const isEmpty = content === "" || (Array.isArray(content) && content.length === 0);
    if (isEmpty && !(message === last && role === "assistant")) yield emptyContent(path, "The message is empty.");
    for (const [block, place] of placed(content, path.concat("content"))) yield* checkBlock(block, place, message);
  }
}

function* checkBlock(block: JsonObject, path: JsonPath, { content }: JsonObject): Generator<Flaw> {
  if (string(block.type)) yield* checkType(block, path, blockTypes);
  if (block.type === "text" && block.text === "")
    yield {
      ...emptyContent(path, "The text block is empty."),
      removable: Array.isArray(content) && content.length > 1,
    };
  else if (block.type === "thinking" && typeof block.thinking !== "string")
    yield invalidBlock(path, 'The thinking block lacks its "thinking" text, which may be empty.');
  else if (block.type === "tool_use") {
    yield* checkCallName(block.name, path);
    yield* checkObjectArguments(block.input, path);
  } else if (block.type === "tool_result") {
    yield* checkTextOrParts(block.content ?? "", path.concat("content"));
    if (block.is_error === true && !block.content) yield emptyContent(path, "The result is an error, and is empty.");
  }
}
