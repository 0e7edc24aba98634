import { type JsonObject, string } from "../../json.ts";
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
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";

const roles = ["system", "developer", "user", "assistant"];

const itemTypes = /^(message|reasoning|compaction)|_(call|output|request|response|tools|reference|message)$/;

export function* flaws(body: JsonObject): Generator<Flaw> {
  if (!body.previous_response_id && !body.conversation && !body.prompt) yield* checkHistoryList(body.input, ["input"]);
  for (const [item, path] of placed(body.input, ["input"])) {
    const type = item.type ?? (item.role || !item.id ? "message" : "item_reference");
    yield* checkType({ type }, path, itemTypes);
    yield* checkFields(item, path, { id: "text" });
    if (type === "message") yield* checkMessage(item, path);
    else if (type === "function_call") {
      yield* checkCallName(item.name, path);
      yield* checkTextArguments(item.arguments, path);
    } else if (type === "function_call_output") yield* checkTextOrParts(item.output, path.concat("output"));
    else if (type === "reasoning") {
      // Only OpenAI's own reasoning, which has no text, needs one.
      if (!Array.isArray(item.summary))
        yield {
          ...invalidBlock(path, 'The reasoning item lacks its "summary" list.'),
          tolerated: Boolean(item.content),
        };
      yield* checkTextOrParts(item.content ?? [], path.concat("content"));
    } else if (type === "item_reference" && body.store === false) {
      const message =
        "The item is only a reference, and with store: false the server may have kept nothing under its id.";
      yield { ...invalidBlock(path, message), tolerated: true };
    }
  }
}

function* checkMessage(item: JsonObject, path: JsonPath): Generator<Flaw> {
  yield* checkRole(item, path, roles);
  if (Array.isArray(item.content) && item.content.length === 0)
    yield { ...emptyContent(path, "The message is empty."), tolerated: true };
  if (item.tool_calls)
    yield invalidBlock(path, "The message has tool_calls. This protocol wants each call as a function_call item.");
  else yield* checkTextOrParts(item.content, path.concat("content"));
  for (const [part, place] of placed(item.content, path.concat("content")))
    if (string(part.type)) yield* checkType(part, place, item.role === "assistant" ? /^(output_|refusal)/ : /^input_/);
}
