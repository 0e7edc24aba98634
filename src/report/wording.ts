// Phrases that more than one format uses. All are plain ASCII text; each format escapes them in its own way.

import { commonOutcomes } from "../experiment/outcomes.ts";
import type { Change } from "../results/changes.ts";
import type { CaseId, Reading } from "../results/history.ts";
import { isProblem, type ProbeText, type Result, type Tally, type TargetId } from "../schema/run.ts";
import { plural } from "../text.ts";
import { type DatedCase, type Gap, groupsOf } from "./cases.ts";
import type { Ending, Finding } from "./findings.ts";
import type { Provenance, ReportedFinding } from "./model.ts";

const simulatedNotice = "These results come from simulated providers and say nothing about any real one.";

const peerNotices = {
  upstream: "The gateway is real, and canary played the provider behind it. No real model was involved.",
  vendor: "The client is real, and canary played the vendor that it talked to. No real model was involved.",
};

/** What a reader must know before any verdict. The note, which is the publisher's, has no label. */
export function notices({
  simulated,
  simulatedPeer,
  interrupted,
  note,
}: Provenance): { label: string; text: string }[] {
  return [
    simulated && { label: "Simulated.", text: simulatedNotice },
    simulatedPeer && { label: `Simulated ${simulatedPeer}.`, text: peerNotices[simulatedPeer] },
    interrupted && {
      label: "Interrupted.",
      text: "The latest run was cut short, and has only the verdicts reached by then.",
    },
    note && { label: "", text: note },
  ].filter((notice) => typeof notice === "object");
}

/** A name with the notices in a word each, such as "canary (simulated upstream)". */
export function labelled(name: string, { simulated, simulatedPeer, interrupted }: Provenance): string {
  const words = [simulated && "simulated", simulatedPeer && `simulated ${simulatedPeer}`, interrupted && "interrupted"];
  return words.some(Boolean) ? `${name} (${words.filter(Boolean).join(", ")})` : name;
}

/** The targets of `canary client` are clients, and the vendor stands in the model's place. */
export const rankingWords = ({ simulatedPeer }: Provenance) =>
  simulatedPeer === "vendor"
    ? { heading: "Clients, by vendor", target: "Client" }
    : { heading: "Which host to use", target: "Host" };

export const aboutSignatures =
  "A signature is an encrypted record of a model's reasoning. Gemini, Claude and others attach one to a tool call, and expect it back untouched in the next request.";

export const day = (time: string): string => time.slice(0, 10);

export function firstFew(names: string[], limit = 12, separator = ", "): string {
  return names.slice(0, limit).join(separator) + (names.length > limit ? ` and ${names.length - limit} more` : "");
}

export const hostName = ({ provider, host }: TargetId): string => (host ? `${host} via ${provider}` : provider);

export const targetName = (target: TargetId): string => `${hostName(target)} / ${target.model}`;

export function caseName({ probe, variant, streamed }: CaseId): string {
  const how = [variant, streamed && "with --stream"].filter(Boolean).join(", ");
  return how ? `${probe} (${how})` : probe;
}

export const caseList = (cases: DatedCase[], limit?: number): string =>
  firstFew([...new Set(cases.map(({ result }) => caseName(result)))], limit);

const hostList = (cases: DatedCase[], limit?: number): string =>
  firstFew([...new Set(cases.map(({ result }) => hostName(result)))], limit);

export const readingText = ({ status, outcome }: Reading): string => `${status}: ${outcome}`;

/** A host that has only a `warn`, or only an old verdict, is never listed as if it had a current `fail`. */
export function affectedHosts({ affected, status }: ReportedFinding, limit?: number): string {
  const names = groupsOf(affected, ([{ result }]) => hostName(result)).map((targets) => {
    const [[{ result, old, lastConfirmed }]] = targets;
    const unlike = [
      targets.length > 1 && `${targets.length} models`,
      result.status !== status && result.status,
      old && `old: ${day(lastConfirmed)}`,
    ].filter(Boolean);
    return hostName(result) + (unlike.length > 0 ? ` (${unlike.join(", ")})` : "");
  });
  return firstFew(names, limit);
}

export function affectedText(finding: ReportedFinding): string {
  const tested = plural(finding.affected.length + finding.clean.length, "target");
  return `${finding.affected.length} of ${tested} tested: ${affectedHosts(finding)}`;
}

/** Each stated cause, with the cases for which it was shown. */
export function causesOf({ cases }: Finding): { cause: string; hosts: string }[] {
  return groupsOf(cases, ({ result }) => result.cause).flatMap((alike) => {
    const { cause } = alike[0].result;
    return cause ? [{ cause, hosts: hostList(alike) }] : [];
  });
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

export const changeKinds = { new: "New", regressed: "Regressed", fixed: "Fixed", changed: "Changed" };

export function changeText(change: Change): string {
  const { kind, defect, from, to } = change;
  const now = `${defect ?? caseName(change)} on ${targetName(change)} is ${to.status} (${to.outcome})`;
  return `${changeKinds[kind]}: ${now}${from ? `, was ${from.status} (${from.outcome})` : ""}`;
}

export function datesText({
  firstSeen,
  lastConfirmed,
  old,
}: Pick<Finding, "firstSeen" | "lastConfirmed" | "old">): string {
  return `First seen ${day(firstSeen)}, last confirmed ${day(lastConfirmed)}.${old ? " Old: not confirmed since." : ""}`;
}

export function endingText({ firstSeen, lastSeen, fixedAt }: Ending): string {
  const seen = `from ${day(firstSeen)} to ${day(lastSeen)}`;
  return fixedAt
    ? `Fixed on ${day(fixedAt)}. It was seen ${seen}.`
    : `Seen ${seen}. No later check has confirmed a fix.`;
}

/** Of a defect that no target shows any more. */
export function closingText(endings: Ending[]): string {
  const fixes = endings.flatMap(({ fixedAt }) => (fixedAt ? day(fixedAt) : [])).sort();
  return fixes.length === endings.length ? `Fixed on ${fixes.at(-1)}` : "No longer seen";
}

/** What a reader must know beside a result's summary. */
export function caveats({ result, lapse, checkedAt }: DatedCase): string[] {
  const upstreams = Object.entries(result.counts?.byUpstream ?? {});
  const tally = ([name, { wrong, total }]: [string, Tally]) => `${name} ${wrong} of ${total}`;
  return [
    result.intermittent && "Intermittent.",
    result.expected && "Expected by the config.",
    upstreams.some(([, { wrong }]) => wrong > 0) && `Wrong, by upstream: ${upstreams.map(tally).join(", ")}.`,
    result.deviations?.length && `Departures from the protocol: ${result.deviations.join("; ")}.`,
    // Under every pass as well, one outage would be told a hundred times.
    lapse && isProblem(result) && `The check on ${day(checkedAt)} ended in ${readingText(lapse)}.`,
  ].filter((caveat) => typeof caveat === "string");
}

export function adaptedText(cases: DatedCase[]): string {
  const adaptations = new Set(cases.flatMap(({ result }) => result.adaptations ?? []));
  return adaptations.size > 0 ? `Requests were adapted: ${[...adaptations].join("; ")}.` : "";
}

/** Their own titles speak to whoever runs canary, and a site's visitor does not. */
const forReaders: Record<string, string> = {
  "no-key": "The publisher of these results has no key for it",
  "not-configured": "A second model, key or route is needed",
  blocked: "A defect is in the way",
};

export function gapReason({ outcome, summary }: Pick<Gap, "outcome" | "summary">): string {
  const title = forReaders[outcome] ?? (commonOutcomes as ProbeText["outcomes"])[outcome]?.title;
  return title ? `${title}.` : summary;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: whole pages pass through this, and \p{Cc} is far slower
const unprintable = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g;

/** Outside text with its line breaks and tabs, but nothing that XML forbids or that disguises what is shown. */
export const printable = (text: string): string => text.replaceAll("\r\n", "\n").replace(unprintable, "\ufffd");

/** Splits prose at `code spans`: the pieces at odd places are code. */
export const spans = (prose: string): string[] => prose.split(/(?<!`)`([^`]+)`(?!`)/);
