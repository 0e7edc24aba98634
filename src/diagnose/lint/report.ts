import { type DefectId, defects } from "../../defects/index.ts";
import type { DialectId } from "../../dialects/index.ts";
import { pathText } from "../../json-path.ts";
import { maskCredentials } from "../../secrets/key-like.ts";
import type { PairedHistory } from "./history.ts";
import type { Examination } from "./lint.ts";
import { type Level, type RuleId, rules } from "./rules/catalog.ts";
import type { Consent, Violation } from "./rules/violation.ts";

/** A violation, as the user reads it. */
export interface Diagnostic {
  severity: Level;
  rule: RuleId;
  defect: DefectId;
  path: string;
  message: string;
  cause: string;
  fix: string;
  /** Each is a set of options that repairs it. */
  fixWith: string[];
  /** The text that the defect rests on; the vendor's own, if the catalogue has it. */
  reference?: { title: string; url: string };
}

export interface LintReport {
  dialect: DialectId;
  model?: string;
  problems: Diagnostic[];
  warnings: Diagnostic[];
}

const flags: Record<keyof Consent, string> = {
  dummySignature: "--fix --dummy-signature",
  stripEarlierSignatures: "--fix --strip-earlier-signatures",
  mergeInterleaved: "--fix --merge-interleaved",
};

const signers = { gemini: "Google", claude: "Anthropic", "maybe-claude": "Anthropic", openai: "OpenAI" };

export const levelOf = ({ severity, rule }: Violation): Level => severity ?? rules[rule].severity;

export function toDiagnostic(violation: Violation, history: PairedHistory): Diagnostic {
  const { rule, path, message, cause, fix, repairs = [], vendor } = violation;
  const usual = rules[rule];
  const { references } = defects[usual.defect];
  const by = (author: string | undefined) => references.find(({ title }) => title.split(":")[0] === author);
  return {
    severity: levelOf(violation),
    rule,
    defect: usual.defect,
    path: pathText(path),
    message,
    cause: cause ?? usual.cause,
    fix: fix ?? usual.fix,
    fixWith: repairs.map(({ needs }) => (needs ? flags[needs] : "--fix")),
    reference: by(vendor) ?? by(history.signer && signers[history.signer]) ?? by(history.traits.owner) ?? references[0],
  };
}

export function report({ history, violations }: Examination): LintReport {
  const position = ({ path }: Violation) => (typeof path[1] === "number" ? path[1] : 0);
  const diagnostics = violations
    .toSorted((a, b) => position(a) - position(b))
    .map((violation) => toDiagnostic(violation, history));
  return {
    dialect: history.dialect,
    model: history.model && maskCredentials(history.model),
    problems: diagnostics.filter(({ severity }) => severity === "problem"),
    warnings: diagnostics.filter(({ severity }) => severity === "warning"),
  };
}
