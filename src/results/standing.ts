// A case's standing verdict: the last one that a run reached.

import type { Case, History, Reading, Verdict } from "./history.ts";
import type { FaultTrials } from "./rate.ts";
import { isProblem, type Result } from "./run.ts";

/** What a run must know of a stored verdict in order to confirm a change. */
export interface Standing extends Reading {
  trials?: FaultTrials;
}

/**
 * Whether a result says something about the endpoint, and not about the attempt. Of the untestable ones only an open
 * refusal does: the rest turn on what the model chose to do, or on another fault.
 */
export const isVerdict = (reading: Reading): boolean =>
  reading.status === "pass" || isProblem(reading) || reading.outcome === "unsupported";

export const isSameReading = (a: Reading, b: Reading | undefined): boolean =>
  a.status === b?.status && a.outcome === b.outcome;

/** Results of format 1 do not name their host, so they match any. */
export function isSameEndpoint(a: Pick<Result, "dialect" | "endpoint">, b: Pick<Result, "dialect" | "endpoint">) {
  return a.dialect === b.dialect && (!a.endpoint || !b.endpoint || a.endpoint === b.endpoint);
}

/** The verdict that `result` would confirm or change. */
export function standingFor(result: Result, known: Case | undefined): Standing | undefined {
  const last = known?.verdicts.at(-1);
  if (!known || !last || !isSameEndpoint(known.result, result)) return undefined;
  return { status: last.status, outcome: last.outcome, trials: known.trials };
}

/** The shards of one run, or one morning's runs of several providers, start well within this of each other. */
export const sameSittingMs = 12 * 3_600_000;

/** Whether later runs left the standing verdict unconfirmed, so that it holds only as of its own date. */
export function isOld(known: Case, { updatedAt }: Pick<History, "updatedAt">): boolean {
  const last = known.verdicts.at(-1);
  if (!last) return false;
  return !!(known.lapse ?? known.leftOut) || Date.parse(updatedAt) - Date.parse(last.lastConfirmed) > sameSittingMs;
}

/** The standing verdict's dates. A fault that returned keeps the date on which it first appeared. */
export function datesOf({ verdicts }: Case): Pick<Verdict, "firstSeen" | "lastConfirmed"> | undefined {
  const last = verdicts.at(-1);
  if (!last) return undefined;
  const first = (last.defect && verdicts.find(({ defect }) => defect === last.defect)) || last;
  return { firstSeen: first.firstSeen, lastConfirmed: last.lastConfirmed };
}
