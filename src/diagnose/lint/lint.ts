import type { PresetName } from "../../config/presets.ts";
import { type DialectId, dialects } from "../../dialects/index.ts";
import type { Flaw } from "../../dialects/outline.ts";
import { type JsonObject, string, writeJson } from "../../json.ts";
import { type JsonPath, valueAt } from "../../json-path.ts";
import { confirm } from "./errors/confirm.ts";
import type { ProviderError } from "./errors/read.ts";
import { type PairedHistory, readHistory } from "./history.ts";
import { type LintReport, report } from "./report.ts";
import { checkGeminiSignatures } from "./rules/gemini-signatures.ts";
import { checkLayout } from "./rules/layout.ts";
import { checkPairing } from "./rules/pairing.ts";
import { checkReasoning } from "./rules/reasoning.ts";
import { checkSignatureValues } from "./rules/signature-values.ts";
import { checkDemands, demandsOn, signingGateways } from "./rules/vendors.ts";
import { remove, type Violation } from "./rules/violation.ts";

/** What is known of a request besides its body. */
export interface LintContext {
  dialect: DialectId;
  /** It overrides the one that the body names. */
  model?: string;
  /** Without it, the model's maker is taken for the vendor. */
  vendor?: PresetName;
  /** What the provider answered. */
  error?: ProviderError;
  /** The history was given alone, so the fields around it are unknown. */
  historyOnly?: boolean;
}

export interface Examination {
  history: PairedHistory;
  violations: Violation[];
}

export const lintBody = (body: JsonObject, context: LintContext): LintReport => report(examine(body, context));

/** `textAt` gives a part of the body as it was written, where parsing may have rounded its numbers. */
export function examine(
  body: JsonObject,
  context: LintContext,
  textAt = (path: JsonPath) => writeJson(valueAt(body, path)),
): Examination {
  const { dialect, vendor, error, historyOnly } = context;
  const { outline, flaws, traits } = dialects[dialect].requests;
  const model = context.model || string(body.model ?? body.modelId) || undefined;
  const outlined = outline(body);
  const history = readHistory({ ...outlined, dialect, traits, model, signer: traits.signer(model, outlined) });

  const demands = demandsOn(history, vendor);
  // A history may have been printed after the reply was added to it.
  if (historyOnly) demands.delete("user-last");
  if (error?.demand)
    demands.set(error.demand, { who: "The provider", ...demands.get(error.demand), severity: "problem" });
  const violations = [
    ...checkPairing(history, textAt),
    ...checkLayout(history),
    ...Array.from(flaws(body), toViolation).filter(({ rule }) => !historyOnly || rule !== "tools-missing"),
    ...checkGeminiSignatures(history, traits.owner !== "Google" && signingGateways.includes(vendor)),
    ...checkReasoning(history),
    ...checkSignatureValues(history),
    ...checkDemands(history, demands),
  ];
  return { history, violations: error ? confirm(violations, error, history, body) : violations };
}

const toViolation = ({ kind, path, message, tolerated, removable }: Flaw): Violation => ({
  rule: kind,
  path,
  message,
  severity: tolerated ? "warning" : "problem",
  repairs: removable ? [{ changes: [remove(path)] }] : undefined,
});
