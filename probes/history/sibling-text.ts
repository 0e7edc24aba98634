import {
  type Calls,
  type Conversation,
  defineProbe,
  deliver,
  extend,
  label,
  newCode,
  openOrScript,
  replay,
  results,
  type Screen,
  type Target,
  withLabels,
} from "../../src/kit.ts";
import { textAndRef, textParts } from "./screens.ts";

export default defineProbe({
  id: "sibling-text",
  group: "tools",
  severity: "medium",
  requirement: "Text that shares a message with a call or a result reaches the model.",
  method:
    "A value stands in the assistant's text beside its call, as a string or as parts, or in user text beside the result. The control puts it inside the result, and a loss is checked against the reported input tokens.",
  impact: "The model forgets what it told the user, or never sees an instruction that came with a result.",
  outcomes: {
    delivered: { status: "pass", title: "Text beside calls and results reaches the model" },
    dropped: { status: "fail", defect: "sibling-text", title: "Text beside a call or a result is lost" },
  },
  dependsOn: ["response-cache"],
  run: (target) =>
    judge(
      target,
      "the text beside the call",
      (opening, text) => replay(opening, undefined, { kind: "text", text }),
      textAndRef,
    ),
  variants: {
    parts: {
      needs: "nullable-text",
      run: (target) =>
        judge(
          target,
          "the text parts beside the call",
          (opening, text) => replay(opening, undefined, { kind: "text", text: ["I will look it up. ", text] }),
          textParts,
        ),
    },
    "beside-result": {
      needs: "text-beside-results",
      run: (target) =>
        judge(target, "the text beside the result", ({ conversation, turn }, text) =>
          extend(conversation, turn, { ...results(...turn.calls.map(newCode)), text }),
        ),
    },
  },
});

function judge(target: Target, place: string, build: (opening: Calls, text: string) => Conversation, screen?: Screen) {
  return deliver(target, {
    screen,
    slots: { value: place },
    trial: async ({ value }, which) => build(await openOrScript(target, withLabels, which), label("Amber", value)),
    twin: async ({ value }, which) =>
      replay(await openOrScript(target, withLabels, which), [`${newCode()}\n${label("Amber", value)}`]),
    twinIs: "with it inside the result",
    remedy: "text-in-result",
    needsProof: true,
    arrived: "delivered",
    lost: "dropped",
  });
}
