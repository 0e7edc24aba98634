import { dialects } from "../../dialects/index.ts";
import { clip, oneLine, plural } from "../../text.ts";
import type { Explanation } from "./errors/explain.ts";
import type { Unreadable } from "./paste/index.ts";
import type { Diagnostic, LintReport } from "./report.ts";
import type { RequestReport } from "./review.ts";

const placesShown = 10;
const retries = {
  no: "A retry will not help: the same request fails the same way.",
  maybe: "A retry may help.",
  yes: "A retry can help.",
};

const indented = (text: string) => `  ${oneLine(text)}`;
const placeLine = ({ path, message }: Diagnostic) => indented(`${clip(path, 200)}: ${message}`);

export function explanationLines({ kind, message, meaning, retry, remedies, place }: Explanation): string[] {
  const details = [
    `Provider: ${message}`,
    `Meaning: ${meaning}`,
    ...(place ? [`Place: ${place.note}`] : []),
    `Retry: ${retries[retry]}`,
    ...remedies.map((remedy) => `Do: ${remedy}`),
  ];
  return [`error ${kind}`, ...details.map(indented), ""];
}

export function unreadableLines(all: Unreadable[]): string[] {
  const more =
    all.length > placesShown ? [`${all.length - placesShown} more cannot be read; --json lists them all.`] : [];
  return [...all.slice(0, placesShown).map(unreadableLine), ...more];
}

const unreadableLine = ({ where, cause }: Unreadable): string =>
  oneLine(where ? `The request at ${where} cannot be read: ${cause}.` : `No request was found: ${cause}.`);

/** Of several requests, those that are clean are only counted. */
export function requestsLines(reports: RequestReport[], total: number): string[] {
  const linesOf = (report: RequestReport) => [
    ...(report.error ? explanationLines(report.error) : []),
    ...repairLines(report.repaired ?? []),
    ...reportLines(report),
  ];
  if (total === 1) return reports.flatMap(linesOf);
  const shown = reports.filter(
    ({ problems, warnings, error }) => reports.length === 1 || problems[0] || warnings[0] || error,
  );
  const faulty = reports.filter(({ problems }) => problems[0]).length;
  const summary = faulty > 0 ? `Problems in ${faulty} of ${total} requests.` : `No problems in ${total} requests.`;
  return [
    ...shown.flatMap((report) => [`Request ${report.request} of ${total} (${report.where})`, ...linesOf(report), ""]),
    ...(reports.length > 1 ? [summary] : []),
  ];
}

function repairLines(repaired: Diagnostic[]): string[] {
  return groups(repaired).flatMap(([first, all]) => [`repaired ${first.rule} (${first.fixWith})`, ...places(all), ""]);
}

function reportLines({ dialect, model, problems, warnings }: LintReport): string[] {
  const lines = groups(problems.concat(warnings)).flatMap(([first, all]) => [
    `${first.severity} ${first.rule}`,
    ...places(all),
    indented(`Likely cause: ${first.cause}`),
    indented(`Fix: ${first.fix}`),
    ...(first.fixWith.length > 0 ? [indented(`Repair with: ${first.fixWith.join(", or ")}`)] : []),
    ...(first.reference ? [indented(`See: ${first.reference.url}`)] : []),
    "",
  ]);
  const assumed =
    dialects[dialect].requests.traits.signer(undefined, { entries: [], offersTools: false }) === "gemini"
      ? ", taken to be for a model that signs (see --model)"
      : "";
  const subject = `${dialect} request${model ? ` for ${clip(model, 100)}` : assumed}`;
  const counts = problems.length > 0 ? plural(problems.length, "problem") : "No problems";
  return [
    ...lines,
    oneLine(`${counts}${warnings[0] ? `, ${plural(warnings.length, "warning")},` : ""} in this ${subject}.`),
  ];
}

/** One bug in a client shows at many places, and is explained once. */
function groups(diagnostics: Diagnostic[]): [Diagnostic, Diagnostic[]][] {
  const found = new Map<string, [Diagnostic, Diagnostic[]]>();
  for (const diagnostic of diagnostics) {
    const { severity, rule, cause, fixWith } = diagnostic;
    const key = `${severity} ${rule} ${fixWith} ${cause}`;
    if (!found.get(key)?.[1].push(diagnostic)) found.set(key, [diagnostic, [diagnostic]]);
  }
  return [...found.values()];
}

function places(all: Diagnostic[]): string[] {
  const more =
    all.length > placesShown ? [indented(`and ${all.length - placesShown} more; --json lists them all`)] : [];
  return [...all.slice(0, placesShown).map(placeLine), ...more];
}
