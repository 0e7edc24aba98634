// What is remembered between runs: the shape of history.json, and how a run is folded into it.

import * as z from "zod";
import {
  flag,
  id,
  isProblem,
  type ProbeText,
  type Result,
  type Run,
  runSchemas,
  schemaVersion,
  status,
  type TargetId,
  time,
} from "./run.ts";

export { isProblem };

export function historySchema(scrub?: (text: string) => string) {
  const { text, header, result } = runSchemas(scrub);
  const verdict = z.object({
    status,
    outcome: id,
    defect: id.optional(),
    firstSeen: time,
    lastConfirmed: time,
    /** On a `fail` or `warn`: when the case next passed. */
    fixedAt: time.optional(),
    /** The config expected this outcome when it first appeared. */
    expected: flag,
  });
  /** One probe, or one variant of it, on one target. */
  const storedCase = z.object({
    checkedAt: time,
    /** Oldest first, one entry for each change. */
    verdicts: z.array(verdict),
    /** Why the latest check left the last verdict unconfirmed. */
    lapse: z.object({ status, outcome: id, summary: text, blockedByDefect: id.optional() }).optional(),
    /** The last verdict in full or, while there is none, the latest attempt. */
    result,
  });
  // The cases of a removed target or probe stay, so that adding it again resumes its timeline.
  return header.extend({ createdAt: time, updatedAt: time, cases: z.array(storedCase) });
}

export type History = z.output<ReturnType<typeof historySchema>>;
export type Case = History["cases"][number];
export type Verdict = Case["verdicts"][number];
export type Reading = Pick<Verdict, "status" | "outcome">;

export type CaseId = Pick<Result, keyof TargetId | "probe" | "variant" | "streamed">;

export interface Change extends CaseId {
  at: string;
  /** Absent when a fault is seen on the first check. */
  from?: Reading;
  to: Reading;
  expected?: boolean;
}

export const targetKey = ({ provider, model, host }: TargetId): string => JSON.stringify([provider, model, host]);

export const caseKey = ({ provider, model, host, probe, variant, streamed }: CaseId): string =>
  JSON.stringify([provider, model, probe, variant, streamed || undefined, ...(host ? [host] : [])]);

export const isBefore = (a: string, b: string): boolean => a !== b && Date.parse(a) < Date.parse(b);

/** Whether the result says something about the endpoint, rather than about the attempt. */
function isVerdict(result: Result): boolean {
  return result.status === "pass" || isProblem(result) || (result.status === "untestable" && !result.blockedBy);
}

export function emptyHistory({ simulated, startedAt }: Run): History {
  return {
    schemaVersion,
    simulated,
    createdAt: startedAt,
    updatedAt: startedAt,
    targets: [],
    probes: [],
    defects: [],
    cases: [],
  };
}

/** Folds a run into `history`, in place. Folding it again, or after a newer run, changes no verdict. */
export function fold(history: History, run: Run): Change[] {
  const at = run.startedAt;
  const newest = !isBefore(at, history.updatedAt);
  const kept = newest && run.fromConfig ? [] : history.targets;
  history.targets = uniqueBy([...kept, ...run.targets], targetKey);
  history.probes = newest ? mergeProbes(history.probes, run.probes) : mergeProbes(run.probes, history.probes);
  if (newest && run.fromConfig) history.probes = history.probes.filter(({ id }) => run.catalogue?.includes(id) ?? true);
  const defects = newest ? [...history.defects, ...run.defects] : [...run.defects, ...history.defects];
  history.defects = uniqueBy(defects, ({ id }) => id);
  history.simulatedPeer ??= run.simulatedPeer;
  if (newest) Object.assign(history, { updatedAt: at, note: run.note, interrupted: run.interrupted });
  if (newest && run.fromConfig) Object.assign(history, { siteUrl: run.siteUrl, sameModel: run.sameModel });

  const cases = new Map(history.cases.map((known) => [caseKey(known.result), known]));
  const changes: Change[] = [];
  for (const result of run.results) {
    const key = caseKey(result);
    const known = cases.get(key);
    if (known && isBefore(at, known.checkedAt)) continue;
    const next = record(known, result, at);
    cases.set(key, next);
    if (next.verdicts.length > (known?.verdicts.length ?? 0)) changes.push(...changeTo(next, next.verdicts.length - 1));
  }
  history.cases = inOrder([...cases.values()], history, (known) => known.result);
  return changes;
}

function record(known: Case | undefined, result: Result, at: string): Case {
  const { status, outcome, defect, summary, blockedByDefect, expected } = result;
  const last = known?.verdicts.at(-1);
  if (!isVerdict(result)) {
    if (!known || !last) return { checkedAt: at, verdicts: [], result: lasting(result) };
    return {
      checkedAt: at,
      verdicts: known.verdicts,
      lapse: { status, outcome, summary, blockedByDefect },
      result: known.result,
    };
  }
  const verdicts = [...(known?.verdicts ?? [])];
  if (last?.status === status && last.outcome === outcome) last.lastConfirmed = at;
  else {
    if (status === "pass") for (const problem of verdicts.filter(isProblem)) problem.fixedAt ??= at;
    verdicts.push({ status, outcome, defect, firstSeen: at, lastConfirmed: at, ...(expected && { expected }) });
  }
  return { checkedAt: at, verdicts, result: lasting(result) };
}

/** Request ids differ on every run, and only a finding needs them. */
function lasting(result: Result): Result {
  return result.turns && !isProblem(result) ? { ...result, turns: undefined } : result;
}

/** A case's changes, oldest first. */
export function changesOf(known: Case): Change[] {
  return known.verdicts.flatMap((_, index) => changeTo(known, index));
}

/** A first verdict is news only if it is a fault that nobody expected. */
function changeTo({ result, verdicts }: Case, index: number): Change[] {
  const [from, to] = [verdicts[index - 1], verdicts[index]];
  if (!to || (!from && (!isProblem(to) || to.expected))) return [];
  const reading = ({ status, outcome }: Reading) => ({ status, outcome });
  const { provider, model, host, probe, variant, streamed } = result;
  const { firstSeen: at, expected } = to;
  return [
    { provider, model, host, probe, variant, streamed, at, from: from && reading(from), to: reading(to), expected },
  ];
}

/** Texts come from the newer list and order from the longer one, which is nearer to the whole catalogue. */
export function mergeProbes(older: ProbeText[], newer: ProbeText[]): ProbeText[] {
  const order = newer.length >= older.length ? newer : older;
  return uniqueBy([...order, ...older, ...newer], (probe) => probe.id);
}

/** Each key keeps its first place and its last value. */
export function uniqueBy<Item>(items: Item[], key: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [key(item), item])).values()];
}

/** By target, then probe, so that the order in which runs or shards arrived leaves no trace. */
export function inOrder<Item>(
  items: Item[],
  { targets, probes }: Pick<Run, "targets" | "probes">,
  resultOf: (item: Item) => Result,
): Item[] {
  const targetRank = new Map(targets.map((target, index) => [targetKey(target), index]));
  const probeRank = new Map(probes.map((probe, index) => [probe.id, index]));
  const rank = (result: Result) =>
    (targetRank.get(targetKey(result)) ?? targets.length) * (probes.length + 1) +
    (probeRank.get(result.probe) ?? probes.length);
  return items
    .map((item) => ({ item, rank: rank(resultOf(item)) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
