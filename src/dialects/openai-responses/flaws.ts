import type { JsonObject } from "../../json.ts";
import {
  checkCallName,
  checkHistoryList,
  checkRole,
  checkTextArguments,
  checkTextOrParts,
  invalidBlock,
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";

const roles = ["system", "developer", "user", "assistant"];

export function* flaws(body: JsonObject): Generator<Flaw> {
  if (!body.previous_response_id && !body.conversation && !body.prompt) yield* checkHistoryList(body.input, ["input"]);
  for (const [item, path] of placed(body.input, ["input"])) {
    const { type = item.role || !item.id ? "message" : "item_reference" } = item;
    if (type === "message") {
      yield* checkRole(item, path, roles);
      if (item.tool_calls)
        yield invalidBlock(path, "The message has tool_calls. This protocol wants each call as a function_call item.");
      else yield* checkTextOrParts(item.content, path.concat("content"));
    } else if (type === "function_call") {
      yield* checkCallName(item.name, path);
      yield* checkTextArguments(item.arguments, path);
    } else if (type === "function_call_output") yield* checkTextOrParts(item.output, path.concat("output"));
    else if (type === "reasoning" && !Array.isArray(item.summary))
      yield invalidBlock(path, 'The reasoning item lacks its "summary" list, which may be empty.');
  }
}
