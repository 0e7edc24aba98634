// Lints, or repairs, the requests of one paste.

import { dialects } from "../../dialects/index.ts";
import { isObject, type Json, object, omit } from "../../json.ts";
import type { JsonPath } from "../../json-path.ts";
import { maskCredentials, redacted } from "../../secrets/key-like.ts";
import { UsageError } from "../../usage-error.ts";
import { canCause } from "./errors/confirm.ts";
import { type Explanation, explain } from "./errors/explain.ts";
import type { ProviderError } from "./errors/read.ts";
import { examineText, fix } from "./fix.ts";
import type { LintContext } from "./lint.ts";
import type { PastedRequest } from "./paste/index.ts";
import { type Diagnostic, type LintReport, report } from "./report.ts";
import type { Consent } from "./rules/violation.ts";
import { Draft } from "./source/draft.ts";

export interface RequestReport extends LintReport {
  /** Counted from 1, among the requests of the text. */
  request: number;
  where?: string;
  error?: Explanation;
  repaired?: Diagnostic[];
}

const examineRequest = ({ json, context }: PastedRequest) => examineText(json, context);

/** Lays what the user said over what the text says. The error goes to the last request that could have caused it. */
export function withOptions(
  requests: PastedRequest[],
  { model, vendor, error }: Pick<LintContext, "model" | "vendor" | "error">,
): PastedRequest[] {
  const told = requests.map(({ context, ...request }) => ({
    ...request,
    context: { ...context, model: model || context.model, vendor: vendor ?? context.vendor },
  }));
  const couldCause = (request: PastedRequest, error: ProviderError) =>
    examineRequest({ ...request, context: { ...request.context, error } }).violations.some((each) =>
      canCause(each, error),
    );
  const refused = error && ((told.length > 1 && told.findLast((each) => couldCause(each, error))) || told.at(-1));
  if (refused) refused.context.error = error;
  return told;
}

export function review(pasted: PastedRequest, request: number): RequestReport {
  const examination = examineRequest(pasted);
  const { error } = pasted.context;
  return { request, where: pasted.where, ...report(examination), error: error && explain(error, examination.history) };
}

export function repair(pasted: PastedRequest, request: number, consent: Consent): [text: string, RequestReport] {
  const { where, json, context, isList, shortened } = pasted;
  if (shortened) throw new UsageError("--fix needs the whole request, and this one was shortened when it was printed.");
  const field = dialects[context.dialect].requests.historyField;
  const error = context.error && explain(context.error, examineRequest(pasted).history);
  const { text, repaired, examination } = fix(where ? withoutKeys(json, field) : json, context, consent);
  const printed = isList ? new Draft(text).textAt([field]) : text;
  return [where ? `${printed}\n` : printed, { request, where, ...report(examination), error, repaired }];
}

/** A log or an SDK's call may hold the key among the body's fields. */
function withoutKeys(json: string, historyField: string): string {
  const draft = new Draft(json);
  const paths = [...keysIn(omit(object(JSON.parse(json)), historyField), [])];
  draft.apply(paths.map((path) => ({ kind: "set", path, value: redacted })));
  return draft.toString();
}

function* keysIn(value: Json, path: JsonPath): Generator<JsonPath> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* keysIn(item, path.concat(index));
  else if (isObject(value)) for (const [key, member] of Object.entries(value)) yield* keysIn(member, path.concat(key));
  else if (typeof value === "string") {
    const isNamed = /(api|access|secret)[-_]?key|secret$|_token$|^authorization$|headers\.[^.]*$/i.test(
      path.slice(-2).join("."),
    );
    if (isNamed || (!/\s/.test(value) && maskCredentials(value) !== value)) yield path;
  }
}
