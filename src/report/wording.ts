// Phrases that more than one format uses. All are plain text; each format escapes them in its own way.

import { groupBy } from "../group.ts";
import type { Change } from "../results/changes.ts";
import { type Case, type CaseId, isProblem, type Reading } from "../results/history.ts";
import type { Result, Status, Tally, TargetId, Transcript } from "../results/run.ts";
import { plural } from "../text.ts";
import { type Finding, type Report, type Row, worst } from "./model.ts";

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

type Variation = Pick<CaseId, "variant" | "streamed">;

export function withVariant(name: string, { variant, streamed }: Variation): string {
  const how = [variant, streamed && "with --stream"].filter(Boolean).join(", ");
  return how ? `${name} (${how})` : name;
}

export const targetName = (of: TargetId & Variation): string => withVariant(`${of.provider} · ${of.model}`, of);

export const caseName = (of: CaseId): string => withVariant(of.probe, of);

export const readingText = ({ status, outcome }: Reading): string => `${status}: ${outcome}`;

export const runItYourself =
  "With canary-probe installed, repeat this experiment from its stored setup, or from your own config. `canary replay` also takes this finding's JSON, downloaded on its own.";

function firstFew(names: string[], limit = 12): string {
  return names.slice(0, limit).join(", ") + (names.length > limit ? ` and ${names.length - limit} more` : "");
}

export const providerList = (results: Result[]): string =>
  firstFew([...new Set(results.map(({ provider }) => provider))]);

/** A title states one outcome, so providers with another are never listed as if they shared it. */
export function affectedText({ reach, affected, example }: Finding): string {
  const results = affected.map(({ result }) => result);
  const byOutcome = [...groupBy([example, ...results], ({ outcome }) => outcome)];
  const who = byOutcome.map(([outcome, some]) => providerList(some) + (byOutcome.length > 1 ? ` (${outcome})` : ""));
  return `${reach.affected} of ${plural(reach.measured, "target")}: ${who.join("; ")}`;
}

export function remedyText({ worked, failed }: Finding["remedies"][number]): string {
  const where = (verb: string, results: Result[]) =>
    results.length > 0 ? [`${verb} on ${firstFew(results.map(targetName))}.`] : [];
  return [...where("Worked", worked), ...where("Did not work", failed)].join(" ");
}

/** Who served the turns, where that says more than the target's name. Request ids are in the JSON. */
export function servedText({ turns = [], model }: Result): string {
  const labels = { upstream: "Upstream", model: "Served as", fingerprint: "Fingerprint" } as const;
  return Object.entries(labels)
    .flatMap(([field, label]) => {
      const values = new Set(turns.flatMap((turn) => turn[field as keyof typeof labels] ?? []));
      values.delete(model);
      return values.size > 0 ? [`${label}: ${firstFew([...values], 3)}.`] : [];
    })
    .join(" ");
}

/** Each pairing trial has fresh codes, so its answer can be checked only against the results that it was sent. */
export function givenText({ outline }: Transcript): string {
  const results = outline.filter(({ role }) => role === "tool");
  return `Sent ${results.map(({ text }) => text).join("; ")}`;
}

/** A provider in a few words. Without a single verdict it is not passing, only unmeasured. */
export function standing(rows: Row[]): { status: "fail" | "warn" | "pass" | "none"; words: string } {
  const cells = rows.flatMap((row) => [...row.byProbe.values()].map(worst));
  const count = (status: Status) => cells.filter(({ result }) => result.status === status).length;
  if (count("fail") > 0) return { status: "fail", words: `${count("fail")} failing` };
  if (count("warn") > 0) return { status: "warn", words: plural(count("warn"), "warning") };
  return count("pass") > 0
    ? { status: "pass", words: `${count("pass")} passing` }
    : { status: "none", words: "not measured" };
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
    upstreams.some(([, { wrong }]) => wrong > 0) && `Wrong, by upstream: ${upstreams.map(tally).join(", ")}.`,
    result.adaptations?.length && `Adapted: ${result.adaptations.join("; ")}`,
    result.deviations?.length && `Stream deviations: ${result.deviations.join("; ")}`,
    lapse && `Not confirmed on ${day(checkedAt)} (${readingText(lapse)}): ${lapse.summary}`,
  ].filter((caveat) => typeof caveat === "string");
}

/** The targets whose latest check ended in errors, then those never probed, each with the first reason. */
export function gaps({ rows, unprobed }: Report): { row: Row; reason: string }[] {
  const outages = rows.flatMap((row) => {
    const errors = row.cases.filter(({ lapse, result }) => (lapse ?? result).status === "error");
    const [first] = errors;
    if (!first) return [];
    const { outcome, summary } = first.lapse ?? first.result;
    const when = day(first.checkedAt);
    return [{ row, reason: `${plural(errors.length, "check")} ended in an error on ${when} (${outcome}). ${summary}` }];
  });
  return [...outages, ...unprobed.map((row) => ({ row, reason: row.cases[0]?.result.summary ?? "Not run yet." }))];
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: whole pages pass through this, and \p{Cc} is far slower
const unprintable = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g;

/** Outside text with its line breaks and tabs, but nothing that XML forbids or that disguises what is shown. */
export const printable = (text: string): string => text.replaceAll("\r\n", "\n").replace(unprintable, "\ufffd");

/** Splits prose at `code spans`: the pieces at odd places are code. */
export const spans = (prose: string): string[] => prose.split(/(?<!`)`([^`]+)`(?!`)/);
