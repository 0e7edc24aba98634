// A case's standing verdict: the last one that a run reached.

import { isProblem, type Result, type TargetId } from "../schema/run.ts";
import { caseKey, type History, type Reading, type StoredCase, type StoredVerdict } from "./history.ts";
import type { FaultTrials } from "./rate.ts";

/** What a run must know of a stored verdict in order to confirm a change. */
export interface Standing extends Pick<Result, "status" | "outcome"> {
  trials?: FaultTrials;
  /** A result with no verdict would fail the run, so it is tried again too. */
  mustBeDecided?: boolean;
  /** Set where the last run did not reach the case: the time of its last verdict, or 0 if it has none. */
  waitingSince?: number;
}

/** A case, and the endpoint that it is measured on. */
export type Measured = Pick<Result, keyof TargetId | "probe" | "variant" | "streamed" | "dialect" | "endpoint">;

/**
 * Whether a result says something about the endpoint, and not about the attempt. Of the untestable ones only an open
 * refusal does: the rest turn on what the model chose to do, or on another fault.
 */
export const isVerdict = (reading: Reading): boolean =>
  reading.status === "pass" || isProblem(reading) || reading.outcome === "unsupported";

export const isSameReading = (a: Reading, b: Reading | undefined): boolean =>
  a.status === b?.status && a.outcome === b.outcome;

/** Results of format 1 do not name their host, so they match any. */
export function isSameEndpoint(a: Measured, b: Measured): boolean {
  return a.dialect === b.dialect && (!a.endpoint || !b.endpoint || a.endpoint === b.endpoint);
}

/** Looks up what a new result would confirm or change: the standing verdict or, without one, the latest attempt. */
export function standingsIn(
  { cases }: History,
  simulatedPeer?: History["simulatedPeer"],
): (measured: Measured) => Standing | undefined {
  // What a gateway did before a real vendor says nothing of what it does before a simulated one.
  const alike = cases.filter((known) => known.simulatedPeer === simulatedPeer);
  const byKey = new Map(alike.map((known) => [caseKey(known.result), known]));
  return (measured) => {
    const known = byKey.get(caseKey(measured));
    if (!known || !isSameEndpoint(known.result, measured)) return undefined;
    const { status, outcome } = known.result;
    const latest = known.lapse ?? known.result;
    const wasReached = latest.status !== "error" && latest.outcome !== "not-run";
    const waitingSince = wasReached ? undefined : Date.parse(known.verdicts.at(-1)?.lastConfirmed ?? "") || 0;
    return { status, outcome, trials: known.trials, waitingSince };
  };
}

/** The shards of one run, or one morning's runs of several providers, start well within this of each other. */
export const sameSittingMs = 12 * 3_600_000;

/** Whether later runs left the standing verdict unconfirmed, so that it holds only as of its own date. */
export function isOld(known: StoredCase, { updatedAt }: Pick<History, "updatedAt">): boolean {
  const last = known.verdicts.at(-1);
  if (!last) return false;
  return !!(known.lapse ?? known.leftOut) || Date.parse(updatedAt) - Date.parse(last.lastConfirmed) > sameSittingMs;
}

/** The standing verdict's dates. A fault that returned keeps the date on which it first appeared. */
export function datesOf({ verdicts }: StoredCase): Pick<StoredVerdict, "firstSeen" | "lastConfirmed"> | undefined {
  const last = verdicts.at(-1);
  if (!last) return undefined;
  const first = (last.defect && verdicts.find(({ defect }) => defect === last.defect)) || last;
  return { firstSeen: first.firstSeen, lastConfirmed: last.lastConfirmed };
}
