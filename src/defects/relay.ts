// Defects that only show where canary serves a gateway's upstream, and so sees both sides of it.

import type { DefectTable } from "./defect.ts";
import { references } from "./references.ts";

export const relayDefects = {
  mistranslated: {
    title: "A valid request is translated into one that the upstream refuses",
    severity: "high",
    impact: "The client gets the vendor's 400 for a request that was right, and no retry cures it.",
    remedy: "Send the field that the evidence names in the form that the upstream's protocol defines.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "relay-content-lost": {
    title: "Part of a request never reaches the upstream",
    severity: "high",
    impact: "The model answers from part of the conversation, in a normal 200.",
    remedy: "Translate every message, part, call and tool, or refuse a request that cannot be translated.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "relay-ids-shared": {
    title: "Parallel calls are sent upstream under one id",
    severity: "critical",
    impact: "The upstream refuses the turn, or the calls collapse into one and the model gets a single result.",
    remedy: "Where calls come without ids, make a different one for each call, and give each result that of its call.",
    references: [references.claudeParallelCalls],
  },
  "relay-option-dropped": {
    title: "An option is dropped, though the upstream has it",
    severity: "medium",
    impact: "The request is accepted, so code that counts on the option is not told that it does nothing.",
    remedy: "Translate the option, or refuse the request with a 400.",
    references: [references.chatTypes],
  },
  "relay-option-lacking": {
    title: "An option that the upstream lacks is accepted",
    severity: "low",
    impact: "The request is accepted, so code that counts on the option is not told that it does nothing.",
    remedy: "Enforce the option in the gateway, or refuse the request with a 400.",
    references: [references.chatTypes],
  },
  "relay-reply-changed": {
    title: "Part of a reply never reaches the client",
    severity: "high",
    impact: "The client acts on less than the model said, or on other arguments than it gave.",
    remedy: "Translate every part of the upstream's reply, streamed or not.",
    references: [references.chatTypes, references.claudeStreaming],
  },
  "signature-silent-retry": {
    title: "A refused signature is retried without its reasoning, and nobody is told",
    severity: "medium",
    impact:
      "The model goes on without its earlier reasoning. The client sees a normal 200, so the cause is never mended.",
    remedy:
      "Keep each conversation on the deployment that signed it, and pass a refusal on unless the client asked for such a retry.",
    references: [references.geminiSignatures, references.claudeThinkingErrors],
  },
  "signature-replaced": {
    title: "A valid signature is replaced by the dummy",
    severity: "medium",
    impact: "The client sends the signature back, and the model still starts each step without its earlier reasoning.",
    remedy: "Pass the client's signature upstream unchanged, and use a placeholder only where there is none.",
    references: [references.geminiSignatures],
  },
  "relay-reasoning-lost": {
    title: "Reasoning does not get back to the upstream, which tolerates that",
    severity: "low",
    impact: "The model starts each step without its own plan, and long tool chains get worse with no error.",
    remedy:
      "Deliver the reasoning and its signature with the turn, or keep them, and send them upstream with the next step.",
    references: [references.geminiSignatures, references.claudeThinking, references.responsesTypes],
  },
} satisfies DefectTable;
