import { object } from "../../json.ts";
import { type Examination, examine, type LintContext } from "./lint.ts";
import { type Diagnostic, toDiagnostic } from "./report.ts";
import { stripEarlier } from "./rules/signature-values.ts";
import type { Consent } from "./rules/violation.ts";
import { Draft, type JsonChange } from "./source/draft.ts";

export interface Fixed {
  text: string;
  /** What was repaired, each at its place when it was found. */
  repaired: Diagnostic[];
  /** Of the repaired text. */
  examination: Examination;
}

/** One repair can uncover another, as merged calls do their split results. Real chains are three long at most. */
const maxPasses = 8;

/** `text` is a body, as JSON. */
export function examineText(text: string, context: LintContext): Examination {
  const draft = new Draft(text);
  return examine(object(JSON.parse(text)), context, (path) => draft.textAt(path));
}

export function fix(text: string, context: LintContext, consent: Consent = {}): Fixed {
  const repaired: Diagnostic[] = [];
  for (let pass = 0; pass < maxPasses; pass++) {
    const outcome = repairOnce(text, context, consent, repaired);
    if (typeof outcome !== "string") return { text, repaired, examination: outcome };
    text = outcome;
    // The vendor's demand still holds, but the places that the error names have moved.
    context = { ...context, error: context.error && { ...context.error, kind: "refused", words: "" } };
  }
  return { text, repaired, examination: examineText(text, context) };
}

// Each stage is a function of its own, so that a long history's outline is freed before its text is taken apart.

/** The repaired text, or the examination if there is nothing to repair. */
function repairOnce(
  text: string,
  context: LintContext,
  consent: Consent,
  repaired: Diagnostic[],
): string | Examination {
  const changes = planRepairs(text, context, consent, repaired);
  if (!Array.isArray(changes)) return changes;
  const draft = new Draft(text);
  draft.apply(changes);
  return draft.toString();
}

function planRepairs(
  text: string,
  context: LintContext,
  consent: Consent,
  repaired: Diagnostic[],
): JsonChange[] | Examination {
  const examination = examineText(text, context);
  const { history, violations } = examination;
  const changes = consent.stripEarlierSignatures ? [...stripEarlier(history)] : [];
  for (const violation of violations) {
    const repair = violation.repairs?.find(({ needs }) => !needs || consent[needs]);
    if (!repair) continue;
    repaired.push(toDiagnostic({ ...violation, repairs: [repair] }, history));
    for (const change of repair.changes) changes.push(change);
  }
  return changes.length > 0 ? changes : examination;
}
