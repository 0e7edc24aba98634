import { type Diagnostic, type Examination, examine, type Report, report, toDiagnostic } from "./lint.ts";
import type { Consent } from "./rules/finding.ts";
import { stripEarlier } from "./rules/signature-values.ts";

export interface Fixed {
  text: string;
  /** What was repaired, each at its place when it was found. */
  repaired: Diagnostic[];
  /** Of the repaired text. */
  report: Report;
}

/** One repair can uncover another, as merged calls do their split results. Real chains are three long at most. */
const maxPasses = 8;

export function fix(text: string, found: Examination, consent: Consent = {}): Fixed {
  const repaired: Diagnostic[] = [];
  for (let pass = 0; pass < maxPasses; pass++) {
    const { history, findings, draft } = found;
    const changes = consent.stripEarlierSignatures ? [...stripEarlier(history)] : [];
    for (const finding of findings) {
      const repair = finding.repairs?.find(({ needs }) => !needs || consent[needs]);
      if (!repair) continue;
      repaired.push(toDiagnostic({ ...finding, repairs: [repair] }));
      for (const change of repair.changes) changes.push(change);
    }
    if (changes.length === 0) break;
    for (const change of changes) draft.apply(change);
    text = draft.toString();
    found = examine(text, history.model);
  }
  return { text, repaired, report: report(found) };
}
