import type { DefectTable } from "./defect.ts";
import { references } from "./references.ts";

export const pairingDefects = {
  "tool-order": {
    title: "Tool results are paired by position, not by id",
    severity: "critical",
    impact:
      "A client that appends results as they finish hands the model one call's data as another's. The reply is a normal 200, so nothing shows that the answer is wrong.",
    remedy:
      "Sort each turn's results into the order of their calls, by id, before the chat template or the upstream sees them.",
    references: [references.chatTypes, references.claudeToolCalls, references.publishedSwap],
  },
  "tool-order-scrambled": {
    title: "Tool results out of call order give wrong answers",
    severity: "critical",
    impact: "A client that appends results as they finish gets an answer with missing or wrong data, in a normal 200.",
    remedy: "Look each result up by its id, and keep those that are not in their call's position.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "tool-order-refused": {
    title: "Tool results out of call order are refused",
    severity: "high",
    impact: "A client that appends results as they finish gets a 400 whenever a later call finishes first.",
    remedy: "Accept results in any order, and sort them by call id if the upstream needs call order.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "parallel-calls": {
    title: "Never two tool calls in one turn",
    severity: "low",
    impact: "Every call costs a round trip of its own, and the whole history is billed again each time.",
    remedy:
      "Let generation go on after the first call and return every call, or document that parallel calls are not served.",
    references: [references.chatTypes, references.claudeParallelCalls],
  },
} satisfies DefectTable;
