import type { Subject } from "../conversation/relay.ts";
import type { DefectId } from "./index.ts";

/** For each thing that a gateway can lose or change, the defects by which the other probes know that. */
const defectsBySubject: Record<Subject, DefectId[]> = {
  system: ["system-prompt", "system-messages"],
  text: ["sibling-text", "long-input", "stored-response", "stored-response-not-offered"],
  tools: ["tool-definitions"],
  schema: ["tool-schema", "tool-parameters-lost"],
  calls: [
    "earlier-calls",
    "calls-lost-beside-text",
    "parallel-call-lost",
    "call-chain",
    "valid-history",
    "stored-response",
    "stored-response-not-offered",
  ],
  "call-ids": ["call-ids", "call-ids-refused", "valid-history"],
  results: ["tool-result", "result-parts-lost", "history-result-lost", "parallel-call-lost", "long-input"],
  images: ["result-image", "result-image-as-text"],
  pairing: ["tool-order", "tool-order-scrambled"],
  "error-flag": ["error-flag-lost"],
  reasoning: ["reasoning-replay", "reasoning-not-forwarded"],
  signature: ["signature-stripped", "signature-replay", "signed-reasoning-lost", "reasoning-not-forwarded"],
  "tool-choice": ["tool-choice", "tool-choice-not-offered"],
  "parallel-switch": ["tool-choice", "tool-choice-not-offered"],
  "parallel-imposed": ["parallel-calls"],
  "json-answer": [],
  "token-cap": ["token-cap-ignored"],
  retry: ["signature-corrupt", "signature-missing"],
  refusal: [],
  "reply-text": ["markup-leak", "reply-broken", "stream-broken"],
  "reply-calls": [
    "arguments",
    "no-arguments",
    "stream-assembly",
    "stream-arguments-lost",
    "stream-arguments-garbled",
    "stream-calls-lost",
    "concurrent-streams",
    "markup-unparsed",
  ],
  "reply-integers": ["arguments-rounded"],
  "stop-reason": ["finish-reason", "finish-reason-missing", "finish-reason-without-call", "cutoff"],
};

export const isKnownAs = (subject: Subject, defect: string | undefined): boolean =>
  defectsBySubject[subject].some((id) => id === defect);
