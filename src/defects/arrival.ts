import type { DefectTable } from "./defect.ts";
import { references } from "./references.ts";

/** A whole part of the request is lost, so that the model only seems to be at fault. */
export const arrivalDefects = {
  "tool-definitions": {
    title: "The tools never reach the model",
    severity: "critical",
    impact: "The model answers in prose and never calls a tool, in a normal 200.",
    remedy: "Pass the tools upstream and use a chat template that renders them, or refuse them with a 400.",
    references: [references.functionDefinition],
  },
  "tool-parameters-lost": {
    title: "A tool's parameters never reach the model",
    severity: "critical",
    impact: "The model calls tools with no arguments, or with names that it guessed.",
    remedy: "Pass each tool's schema upstream, under the field name that the upstream reads.",
    references: [references.functionDefinition],
  },
  "system-prompt": {
    title: "The system prompt never reaches the model",
    severity: "critical",
    impact: "The agent works without its instructions and its rules, in a normal 200.",
    remedy: "Pass the system text upstream. Where there is no place for it, put it before the first user message.",
    references: [references.chatTypes],
  },
  "earlier-calls": {
    title: "Earlier calls never reach the model",
    severity: "critical",
    impact: "The model does not know that it has called a tool, so it calls again for ever.",
    remedy: "Translate the calls of assistant turns too, also where a turn has no text.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "calls-lost-beside-text": {
    title: "The calls of a turn that also has text never reach the model",
    severity: "high",
    impact: "Whenever the model says something before a call, it forgets the call, and may repeat one that has run.",
    remedy: "Translate both the text and the calls of an assistant turn, whether the text is a string or parts.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "parallel-call-lost": {
    title: "Only one of a turn's parallel calls reaches the model",
    severity: "critical",
    impact: "The model repeats a call that has already run, or takes one call's result for another's.",
    remedy: "Keep every call of a turn apart by its id, also where several call the same tool.",
    references: [references.chatTypes, references.claudeParallelCalls],
  },
  "signed-reasoning-lost": {
    title: "Signed reasoning never reaches the model",
    severity: "high",
    impact: "The model starts each step without its own plan, and long tool chains get worse with no error.",
    remedy: "Pass signatures and signed blocks upstream unchanged, also those that have no text.",
    references: [references.claudeThinking, references.geminiSignatures],
  },
  "reasoning-not-forwarded": {
    title: "Reasoning is dropped, and then demanded",
    severity: "critical",
    impact: "The agent's second request gets a 400 that no correct client can avoid.",
    remedy:
      "Deliver each turn's reasoning to the client, and pass it back upstream under the field name that the upstream reads.",
    references: [references.deepseekThinking],
  },
  "token-cap-ignored": {
    title: "The token cap is ignored",
    severity: "medium",
    impact: "Replies run past the limit that the client set, and cost more time and money than it allowed.",
    remedy: "Pass the cap upstream, under the field name that the upstream reads.",
    references: [references.chatTypes],
  },
} satisfies DefectTable;
