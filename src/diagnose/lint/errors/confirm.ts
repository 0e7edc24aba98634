import type { JsonObject } from "../../../json.ts";
import { type JsonPath, valueAt } from "../../../json-path.ts";
import type { PairedHistory } from "../history.ts";
import { levelOf } from "../report.ts";
import { isRule, type RuleId } from "../rules/catalog.ts";
import type { Violation } from "../rules/violation.ts";
import { locate } from "./locate.ts";
import type { ProviderError } from "./read.ts";

/** A provider has one wording for several causes. */
const otherCauses: Partial<Record<ProviderError["kind"], RuleId[]>> = {
  "signature-missing": ["reasoning-dropped", "block-invalid", "signature-misplaced", "signature-dummy"],
  "signature-invalid": ["signature-foreign", "signature-malformed", "signature-dummy", "signature-missing"],
  "result-missing": ["results-split", "results-after-text", "calls-split", "result-mismatch", "result-duplicate"],
  "result-orphan": ["results-split", "result-duplicate", "result-mismatch", "calls-split"],
  "result-duplicate": ["call-id"],
  "result-mismatch": ["result-orphan"],
  "call-id": ["result-duplicate"],
  "call-without-prompt": ["calls-split"],
};

export const canCause = ({ rule }: Violation, { kind }: ProviderError): boolean =>
  rule === kind || Boolean(otherCauses[kind]?.includes(rule));

const overlap = (one: JsonPath, other: JsonPath) =>
  one.every((step, index) => index >= other.length || step === other[index]);

/** Makes problems of the warnings that the error bears out, or else of the place that it names. */
export function confirm(
  violations: Violation[],
  error: ProviderError,
  history: PairedHistory,
  body: JsonObject,
): Violation[] {
  const { kind } = error;
  const isSignature = kind === "signature-invalid";
  if (kind !== "refused" && !isSignature && !isRule(kind)) return violations;
  const named = locate(error.words, history)?.at;
  const place = named && valueAt(body, named) !== undefined ? named : undefined;
  const isThere = ({ path }: Violation) => place !== undefined && overlap(path, place);

  const causes = violations.filter((each) => (kind === "refused" ? isThere(each) : canCause(each, error)));
  const nearest = causes.some(isThere) ? causes.filter(isThere) : causes;
  if (nearest.some((each) => levelOf(each) === "problem")) return violations;
  // The order of results is allowed, whatever else is wrong with their message.
  const confirmed = new Set(nearest.filter(({ rule }) => rule !== "results-out-of-order"));
  if (confirmed.size > 0)
    return violations.map((each) =>
      confirmed.has(each) ? { ...each, severity: "problem", message: `${each.message} The error confirms it.` } : each,
    );
  if (!place) return violations;

  const message = `The provider's error names this place. ${error.meaning ?? error.message}`;
  if (isRule(kind)) return [...violations, { rule: kind, path: place, severity: "problem", message }];
  const cause = "The signature is well formed, but it or its block was altered, or another route or account issued it.";
  return [...violations, { rule: "refused-here", path: place, message, cause: isSignature ? cause : undefined }];
}
