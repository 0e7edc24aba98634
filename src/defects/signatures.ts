import type { DefectTable } from "./defect.ts";
import { references, reported } from "./references.ts";

export const signatureDefects = {
  "signature-replay": {
    title: "The endpoint refuses its own signed turns",
    severity: "critical",
    impact: "The agent's second request gets a 400 that no correct client can avoid, so tools cannot be relied on.",
    remedy: "Keep each conversation on the route, account and model that signed it, and pass signatures on unchanged.",
    references: [references.geminiSignatures, references.claudeThinking, references.gatewaySignatureErrors],
  },
  "signature-stripped": {
    title: "Signatures are demanded but never delivered",
    severity: "critical",
    impact:
      "The agent's second request gets a 400 for lack of a signature that the client was never given, so tools cannot be used.",
    remedy: "Deliver the signature with its call, streamed or not, or keep it and put it back on the next request.",
    references: [references.geminiSignatures, references.claudeStreaming],
  },
  "signature-single-use": {
    title: "A kept signature is forgotten once it has been used",
    severity: "low",
    impact: "Retrying a request, or continuing a conversation a second time, ends in a 400.",
    remedy: "Keep a stored signature for as long as its conversation may go on, however often it is read.",
    references: [references.geminiSignatures],
  },
  "signature-missing": {
    title: "A missing signature is accepted, though the vendor requires it",
    severity: "low",
    impact: "A client that drops signatures seems to work, until the model or the route changes.",
    remedy: "Pass the vendor's refusal on, or document that a placeholder stands in for a missing signature.",
    references: [references.geminiSignatures, references.gatewaySignatureErrors],
  },
  "signature-echo-required": {
    title: "Clients must echo non-standard fields to get past the first tool call",
    severity: "low",
    impact: "A client that keeps only the standard fields of a message gets a 400 that no retry cures.",
    remedy: "Keep signatures for the client under the call's id, or document the field that must come back.",
    references: [references.geminiSignatures, references.gatewaySignatureErrors],
  },
  "signature-optional": {
    title: "Signatures are demanded on finished turns",
    severity: "high",
    impact:
      "Clients that store or trim history without signatures, as the vendors allow, cannot continue a conversation.",
    remedy:
      "Demand signatures only in the current turn, which begins at the last user message that is not a tool result.",
    references: [references.geminiSignatures, references.claudeThinking],
  },
  "signature-corrupt": {
    title: "A damaged signature is accepted",
    severity: "low",
    impact:
      "Either the signature never reaches the model's vendor or it is replaced on the way, so the model may be working without its earlier reasoning.",
    remedy: "Pass the client's signature upstream unchanged, and use a placeholder only where there is none.",
    references: [references.claudeThinkingErrors, references.geminiSignatures],
  },
  "signature-cross-model": {
    title: "Signatures are refused on another model",
    severity: "low",
    impact: "Switching or falling back to another model in mid-conversation ends in a 400.",
    remedy:
      "When the model changes, remove the signatures that it cannot read, or put the vendor's placeholder in their place.",
    references: [references.claudePreservedThinking, references.gatewaySignatureErrors],
  },
  "signature-cross-key": {
    title: "Signatures are refused under another key",
    severity: "low",
    impact: "Rotating a key, or spreading requests over several, breaks the conversations that are under way.",
    remedy:
      "Serve all of a customer's keys from one upstream account, or document that a conversation must keep its key.",
    references: [references.claudePreservedThinking, references.gatewaySignatureErrors],
  },
  "signature-cross-route": {
    title: "Signatures are refused on another route",
    severity: "low",
    impact: "Failing over in mid-conversation ends in a 400, just when the first route is down.",
    remedy: "On failover, remove the first route's signatures, or put the vendor's placeholder in their place.",
    references: [references.claudeThinking, references.gatewaySignatureErrors],
  },
  "signature-cross-conversation": {
    title: "Signatures are refused in another conversation",
    severity: "low",
    impact: "Editing, summarising or trimming earlier messages makes the signatures that follow them invalid.",
    remedy: "Document that earlier messages must stay as they were, or drop the signatures that no longer match.",
    references: [references.claudePrefixChecks],
  },
  "signature-store": {
    title: "Interleaved conversations get each other's signatures",
    severity: "high",
    impact:
      "Users who send the same prompt at about the same time break each other's conversations, or get each other's data.",
    remedy: "Store each signature under a call id that is unique, never under the prompt or as the latest one seen.",
    references: [references.geminiSignatures, reported("theopenco/llmgateway", "pull/1448")],
  },
} satisfies DefectTable;
