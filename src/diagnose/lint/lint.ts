import type { DialectId } from "../../dialects/dialect.ts";
import { type History, readHistory } from "./history.ts";
import { outline } from "./outline/index.ts";
import { type RuleId, rules, type Severity } from "./rules/catalog.ts";
import type { Consent, Finding } from "./rules/finding.ts";
import { checkGeminiSignatures } from "./rules/gemini-signatures.ts";
import { checkLayout } from "./rules/layout.ts";
import { checkPairing } from "./rules/pairing.ts";
import { checkReasoning } from "./rules/reasoning.ts";
import { checkSignatureValues } from "./rules/signature-values.ts";
import { Draft } from "./source/draft.ts";
import { parseRequest } from "./source/parse.ts";
import { pathText } from "./source/path.ts";

export interface Diagnostic {
  severity: Severity;
  rule: RuleId;
  path: string;
  message: string;
  cause: string;
  fix: string;
  /** Each is a set of options that repairs it. */
  fixWith: string[];
}

export interface Report {
  dialect: DialectId;
  model?: string;
  problems: Diagnostic[];
  warnings: Diagnostic[];
}

export interface Examination {
  history: History;
  findings: Finding[];
  draft: Draft;
}

/** Throws `UsageError` if `text` is not a request body. */
export function examine(text: string, model?: string): Examination {
  const history = readHistory(outline(parseRequest(text), model));
  const draft = new Draft(text);
  const findings = [
    ...checkPairing(history, draft),
    ...checkLayout(history),
    ...checkGeminiSignatures(history),
    ...checkReasoning(history),
    ...checkSignatureValues(history),
  ];
  return { history, findings, draft };
}

const flags: Record<keyof Consent, string> = {
  dummySignature: "--fix --dummy-signature",
  stripEarlierSignatures: "--fix --strip-earlier-signatures",
  mergeInterleaved: "--fix --merge-interleaved",
};

export function toDiagnostic({ rule, path, message, severity, cause, fix, repairs = [] }: Finding): Diagnostic {
  const usual = rules[rule];
  return {
    severity: severity ?? usual.severity,
    rule,
    path: pathText(path),
    message,
    cause: cause ?? usual.cause,
    fix: fix ?? usual.fix,
    fixWith: repairs.map(({ needs }) => (needs ? flags[needs] : "--fix")),
  };
}

export function report({ history, findings }: Examination): Report {
  const position = ({ path }: Finding) => (typeof path[1] === "number" ? path[1] : 0);
  const diagnostics = findings.toSorted((a, b) => position(a) - position(b)).map(toDiagnostic);
  return {
    dialect: history.dialect,
    model: history.model,
    problems: diagnostics.filter(({ severity }) => severity === "problem"),
    warnings: diagnostics.filter(({ severity }) => severity === "warning"),
  };
}

export const lint = (text: string, model?: string): Report => report(examine(text, model));
