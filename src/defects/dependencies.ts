// Defects that get in the way of many cases. A probe's `dependsOn` names those that concern it alone.
// Where several are found, the first in a list is named as the cause.

import type { DefectId } from "./index.ts";

/** These account for a case that met a broken reply. */
export const crashesOfStreams: DefectId[] = ["stream-crash", "stream-broken"];
export const crashesOfRequests: DefectId[] = ["request-crash", "refusal-wrapped", "reply-broken"];

/** These damage any stream, so every streamed case depends on them. Each one can also be the cause of the later ones. */
export const spoilStreams: DefectId[] = [
  "markup-leak",
  "concurrent-streams",
  "stream-arguments-lost",
  "stream-arguments-garbled",
  "stream-calls-lost",
];

/** These make it look as if the model did not call the tool. */
export const spoilOpenings: DefectId[] = ["markup-unparsed", "tool-definitions", "tool-parameters-lost"];

/** These make the control of any experiment go wrong. */
export const spoilControls: DefectId[] = [
  "tool-definitions",
  "tool-parameters-lost",
  "reply-arguments-type",
  "call-ids-refused",
  "reasoning-not-forwarded",
  "signature-store",
  "signature-stripped",
  "signature-replay",
  "signature-single-use",
  "response-cache",
  "earlier-calls",
  "parallel-call-lost",
  "tool-result",
  "valid-history",
  "history-result-lost",
];
