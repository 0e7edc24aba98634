import type { Problem } from "../../../dialects/errors.ts";
import { isRule, rules } from "../rules/catalog.ts";
import type { ProviderError } from "./read.ts";

export interface Advice {
  meaning: string;
  /** Whether sending the same request again can help. */
  retry: "no" | "maybe" | "yes";
  remedies: string[];
}

const unrelated = (what: string, retry: Advice["retry"], remedy: string): Advice => ({
  meaning: `${what} This is not about signatures or the order of the history.`,
  retry,
  remedies: [remedy],
});

const others: Record<Exclude<Problem["kind"], `signature-${string}`>, Advice> = {
  auth: unrelated(
    "The key or the account was refused.",
    "no",
    "Check the key, and that it is for this host and region.",
  ),
  quota: unrelated("The account is out of credit or quota.", "no", "Add credit, or wait for the quota to renew."),
  "rate-limited": unrelated("Requests came too fast.", "yes", "Wait, then send the same request."),
  overloaded: unrelated("The server is busy or failing.", "yes", "Wait, then send the same request."),
  unreachable: unrelated("The server could not be reached.", "maybe", "Check the address and the network."),
  timeout: unrelated("The server took too long.", "yes", "Send the same request again."),
  "model-unavailable": unrelated("The model is not served here.", "no", "Check the model's id and your access to it."),
  "endpoint-unsupported": unrelated("This path is not served.", "no", "Check the base URL, or use another dialect."),
  "context-length": unrelated("The request is too long.", "no", "Trim whole turns from the start of the history."),
  "bad-generation": unrelated("The server could not parse the model's call.", "maybe", "Send the request again."),
  "bad-response": unrelated("This is no API error; a proxy may have answered.", "maybe", "Check the base URL."),
  refused: {
    meaning: "The request was refused in words that canary does not know.",
    retry: "no",
    remedies: ["Behind a gateway, look for the upstream's own error in its log."],
  },
};

const echo = "Send the model's turn back exactly as it came, unknown fields and ids included.";
const restart = "Start a new conversation.";

export function adviceFor({ kind, words, meaning: known, demand }: ProviderError, hasRequest: boolean): Advice {
  const isGemini = /thought[_ ]?signature|reasoning details/i.test(words);
  if (kind === "signature-missing") {
    const meaning = "A signature is missing: the client or a gateway dropped it from the replayed turn.";
    const dummy = "If it is gone for good, --fix --dummy-signature skips the check at the cost of the reasoning.";
    const parallel = "Keep parallel calls in one message, with all their results after it.";
    const include = 'With store: false, send include: ["reasoning.encrypted_content"] and replay the reasoning items.';
    const specific = isGemini ? [parallel, dummy] : /\brs_/.test(words) ? [include] : [];
    return { meaning, retry: "no", remedies: [echo, ...specific] };
  }
  if (kind === "signature-invalid") return invalidSignature(words, isGemini);
  if (kind === "refused" && !hasRequest)
    return { ...others.refused, remedies: ["Lint the request that caused it.", ...others.refused.remedies] };
  if (!isRule(kind)) return others[kind];
  return { meaning: demand ? `${known}` : `${known} ${rules[kind].cause}`, retry: "no", remedies: [rules[kind].fix] };
}

function invalidSignature(words: string, isGemini: boolean): Advice {
  const strip = "Remove the signatures of earlier turns only: --fix --strip-earlier-signatures.";
  if (/base64 decoding failed/i.test(words)) {
    const { cause, fix } = rules["signature-malformed"];
    return { meaning: `A signature is invalid: it is not base64. ${cause}`, retry: "no", remedies: [fix] };
  }
  if (/bound to a different conversation/i.test(words)) {
    const meaning = "A signature is invalid here: the system prompt, the tools or an earlier message has changed.";
    return { meaning, retry: "no", remedies: ["Keep all three the same from turn to turn.", strip, restart] };
  }
  if (/in (redacted_)?thinking|cannot be modified/i.test(words)) {
    const meaning = "A signature is invalid: the thinking block was altered, or did not come from Claude.";
    return { meaning, retry: "no", remedies: [echo, strip, restart] };
  }
  const dummy = "In the current turn, replace it with skip_thought_signature_validator; do not just delete it.";
  return {
    meaning: "A signature is invalid: it was altered, or another route, account or model issued it.",
    retry: "maybe",
    remedies: [
      "Resend unchanged, once or twice: a gateway may pick the issuing route next time.",
      strip,
      ...(isGemini ? [dummy] : []),
      restart,
    ],
  };
}
