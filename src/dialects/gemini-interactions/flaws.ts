import type { JsonObject } from "../../json.ts";
import { checkCallName, checkHistoryList, checkObjectArguments, invalidBlock, placed } from "../flaws.ts";
import type { Flaw } from "../outline.ts";
import { isCall } from "./turn.ts";

export function* flaws(body: JsonObject): Generator<Flaw> {
  if (!body.previous_interaction_id) yield* checkHistoryList(body.input, ["input"]);
  for (const [step, path] of placed(body.input, ["input"])) {
    if (isCall(step)) {
      yield* checkCallName(step.name, path);
      yield* checkObjectArguments(step.arguments, path);
    } else if (step.type === "function_result" && step.result === undefined)
      yield invalidBlock(path, 'The result lacks its "result" field.');
    else if (step.type === "function_call_output")
      yield invalidBlock(path, "The result has OpenAI's form. This protocol wants a function_result step.");
  }
}
