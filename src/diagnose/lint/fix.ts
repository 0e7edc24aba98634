import { object } from "../../json.ts";
import { type Examination, examine, type LintContext } from "./lint.ts";
import { type Diagnostic, toDiagnostic } from "./report.ts";
import { stripEarlier } from "./rules/signature-values.ts";
import type { Consent } from "./rules/violation.ts";
import { Draft } from "./source/draft.ts";

export interface Fixed {
  text: string;
  /** What was repaired, each at its place when it was found. */
  repaired: Diagnostic[];
  /** Of the repaired text. */
  examination: Examination;
}

/** One repair can uncover another, as merged calls do their split results. Real chains are three long at most. */
const maxPasses = 8;

export function examineText(text: string, context: LintContext, draft = new Draft(text)): Examination {
  return examine(object(JSON.parse(text)), context, (path) => draft.textAt(path));
}

/** `text` is a body, as JSON. */
export function fix(text: string, context: LintContext, consent: Consent = {}): Fixed {
  const repaired: Diagnostic[] = [];
  for (let pass = 0; pass < maxPasses; pass++) {
    const outcome = repairOnce(text, context, consent, repaired);
    if (typeof outcome !== "string") return { text, repaired, examination: outcome };
    text = outcome;
    // The places that the error names have moved, and it is not this text that was refused.
    context = { ...context, error: context.error && { ...context.error, kind: "refused", words: "" } };
  }
  return { text, repaired, examination: examineText(text, context) };
}

/** Returns the repaired text, or the examination if there is nothing to repair. A pass keeps nothing else alive. */
function repairOnce(
  text: string,
  context: LintContext,
  consent: Consent,
  repaired: Diagnostic[],
): string | Examination {
  const draft = new Draft(text);
  const examination = examineText(text, context, draft);
  const { history, violations } = examination;
  const changes = consent.stripEarlierSignatures ? [...stripEarlier(history)] : [];
  for (const violation of violations) {
    const repair = violation.repairs?.find(({ needs }) => !needs || consent[needs]);
    if (!repair) continue;
    repaired.push(toDiagnostic({ ...violation, repairs: [repair] }, history));
    for (const change of repair.changes) changes.push(change);
  }
  if (changes.length === 0) return examination;
  for (const change of changes) draft.apply(change);
  return draft.toString();
}
