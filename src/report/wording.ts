// Phrases that more than one format uses. All are plain text; each format escapes them in its own way.

import { type Case, type Change, isProblem, type Reading } from "../results/history.ts";
import type { Result, Status, Tally, TargetId } from "../results/run.ts";
import { plural } from "../text.ts";
import type { Finding, Report, Row } from "./model.ts";

export const simulatedNotice = "These results come from simulated providers and say nothing about any real one.";

export const legend: Record<Status, { mark: string; meaning: string }> = {
  pass: { mark: "✓", meaning: "The contract held." },
  fail: {
    mark: "✕",
    meaning: "The endpoint broke the contract, and the control shows that the model can do the task.",
  },
  warn: { mark: "!", meaning: "The protocol allows it, but it will hurt a client." },
  inconclusive: { mark: "?", meaning: "The control failed, or the evidence is too thin." },
  untestable: { mark: "–", meaning: "A precondition is absent, or the feature is openly refused." },
  error: { mark: "E", meaning: "Nothing was measured: a wrong key, a spent quota, an outage." },
  skipped: { mark: "·", meaning: "Not configured, or not run." },
};

export const day = (time: string): string => time.slice(0, 10);

const withVariant = (name: string, variant?: string) => (variant ? `${name} (${variant})` : name);

export const targetName = ({ provider, model, variant }: TargetId & { variant?: string }): string =>
  withVariant(`${provider} · ${model}`, variant);

export const caseName = ({ probe, variant }: { probe: string; variant?: string }): string =>
  withVariant(probe, variant);

export const readingText = ({ status, outcome }: Reading): string => `${status}: ${outcome}`;

/** The providers behind some results, the first few by name. */
export function providerList(results: TargetId[], limit = 12): string {
  const names = [...new Set(results.map((result) => result.provider))];
  return names.length > limit
    ? `${names.slice(0, limit).join(", ")} and ${names.length - limit} more`
    : names.join(", ");
}

export const reachText = ({ reach }: Finding): string => `${reach.affected} of ${plural(reach.measured, "target")}`;

export function remedyText({ worked, failed }: Finding["remedies"][number]): string {
  const where = (verb: string, results: Result[]) =>
    results.length > 0 ? [`${verb} on ${[...results.slice(0, 12).map(targetName)].join(", ")}${more(results)}.`] : [];
  const more = (results: Result[]) => (results.length > 12 ? ` and ${results.length - 12} more` : "");
  return [...where("Worked", worked), ...where("Did not work", failed)].join(" ");
}

export function changeKind({ from, to }: Change): "New" | "Fixed" | "Regressed" | "Changed" {
  if (!from) return "New";
  if (isProblem(from) && to.status === "pass") return "Fixed";
  return from.status === "pass" && isProblem(to) ? "Regressed" : "Changed";
}

export function changeText(change: Change): string {
  const { provider, model, from, to } = change;
  const now = `${caseName(change)} on ${targetName({ provider, model })} is ${to.status} (${to.outcome})`;
  return `${changeKind(change)}: ${now}${from ? `, was ${from.status} (${from.outcome})` : ""}`;
}

export function datesText({ verdicts, checkedAt }: Case): string {
  const last = verdicts.at(-1);
  return last
    ? `First seen ${day(last.firstSeen)}, last confirmed ${day(last.lastConfirmed)}.`
    : `Tried ${day(checkedAt)}.`;
}

/** What a reader must know beside a result's summary. */
export function caveats({ result, lapse, checkedAt }: Case): string[] {
  const upstreams = Object.entries(result.counts?.byUpstream ?? {});
  const tally = ([name, { wrong, total }]: [string, Tally]) => `${name} ${wrong} of ${total}`;
  return [
    result.intermittent && "Intermittent.",
    result.expected && "Expected by the config.",
    result.blockedBy && `Blocked by ${result.blockedBy}.`,
    upstreams.length > 0 && `Wrong, by upstream: ${upstreams.map(tally).join(", ")}.`,
    result.adaptations?.length && `Adapted: ${result.adaptations.join("; ")}`,
    result.deviations?.length && `Stream deviations: ${result.deviations.join("; ")}`,
    lapse && `Not confirmed on ${day(checkedAt)} (${readingText(lapse)}): ${lapse.summary}`,
  ].filter((caveat) => typeof caveat === "string");
}

export const unprobedReason = (row: Row): string => row.cases[0]?.result.summary ?? "Not run yet.";

/** Targets whose latest check measured nothing in places, each with the first reason. */
export function outages({ rows }: Report): { row: Row; reason: string }[] {
  return rows.flatMap((row) => {
    const errors = row.cases.filter(({ lapse, result }) => (lapse ?? result).status === "error");
    const [first] = errors;
    if (!first) return [];
    const { outcome, summary } = first.lapse ?? first.result;
    return [
      { row, reason: `${plural(errors.length, "check")} ended in ${outcome} on ${day(first.checkedAt)}. ${summary}` },
    ];
  });
}

/** Outside text with its line breaks and tabs, but nothing that XML forbids or that disguises what is shown. */
export const printable = (text: string): string =>
  text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]|[\p{Cs}\p{Bidi_Control}\ufffe\uffff]/gu, "\ufffd");

/** Splits prose at `code spans`: the pieces at odd places are code. */
export const spans = (prose: string): string[] => prose.split(/(?<!`)`([^`]+)`(?!`)/);
