import type { Json, JsonObject } from "../../json.ts";
import {
  checkCallName,
  checkFields,
  checkHistoryList,
  checkObjectArguments,
  checkTextOrParts,
  checkType,
  invalidBlock,
  kindOfValue,
  placed,
} from "../flaws.ts";
import type { Flaw } from "../outline.ts";
import { isCall } from "./turn.ts";

const stepTypes = /^(user_input|model_output|thought|text|image|audio|video|document)$|_(call|result|output)$/;
const partTypes = /^(text|image|audio|video|document|function_result)$/;
const isResultValue = (value: Json) => typeof value === "string" || (typeof value === "object" && value !== null);

export function* flaws(body: JsonObject): Generator<Flaw> {
  if (!body.previous_interaction_id) yield* checkHistoryList(body.input, ["input"]);
  for (const [step, path] of placed(body.input, ["input"])) {
    yield* checkType(step, path, stepTypes);
    yield* checkFields(step, path, { name: "text", summary: "a list of objects" });
    if (step.type === "user_input" || step.type === "model_output") {
      yield* checkTextOrParts(step.content, path.concat("content"));
      for (const [part, place] of placed(step.content, path.concat("content")))
        yield* checkType(part, place, partTypes);
    } else if (isCall(step)) {
      yield* checkCallName(step.name, path);
      yield* checkObjectArguments(step.arguments, path);
    } else if (step.type === "function_result" && !isResultValue(step.result))
      yield invalidBlock(path, `The "result" field is ${kindOfValue(step.result)}, not text, an object or parts.`);
    else if (step.type === "function_call_output")
      yield invalidBlock(path, "The result has OpenAI's form. This protocol wants a function_result step.");
  }
}
