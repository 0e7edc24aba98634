// What is remembered between runs: the shape of history.json.

import * as z from "zod";
import { flag, id, plainSchemas, type Result, status, type TargetId, tally, time } from "../schema/run.ts";

export function historySchema() {
  const { text, header, result } = plainSchemas;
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
    /** It differs from the one before because canary now judges otherwise, so it is no change. */
    revised: flag,
  });
  /** One probe, or one variant of it, on one target. */
  const storedCase = z.object({
    checkedAt: time,
    /** Oldest first, one entry for each change. */
    verdicts: z.array(verdict),
    /** Why the latest check left the last verdict unconfirmed. */
    lapse: z.object({ status, outcome: id, summary: text, blockedByDefect: id.optional() }).optional(),
    /** A later run on this target did not include this case. */
    leftOut: flag,
    /** While a fault stands: the trials up to its latest sighting, and those since. */
    trials: z.object({ seen: tally, since: tally.optional() }).optional(),
    /** Timelines that were set aside, because another endpoint now has this name or canary withdrew them. */
    former: z.array(z.array(verdict)).optional(),
    /** It has had no verdict since format 1. */
    migrated: flag,
    simulatedPeer: header.shape.simulatedPeer,
    /** The last verdict in full or, while there is none, the latest attempt. */
    result,
  });
  // The cases of a removed target or probe stay, so that adding it again resumes its timeline.
  return header.extend({ createdAt: time, updatedAt: time, cases: z.array(storedCase) });
}

export type History = z.output<ReturnType<typeof historySchema>>;
export type StoredCase = History["cases"][number];
export type StoredVerdict = StoredCase["verdicts"][number];
export type Reading = Pick<StoredVerdict, "status" | "outcome">;

export type CaseId = Pick<Result, keyof TargetId | "probe" | "variant" | "streamed">;

export const targetKey = ({ provider, model, host }: TargetId): string => JSON.stringify([provider, model, host]);

export const caseKey = ({ provider, model, host, probe, variant, streamed }: CaseId): string =>
  JSON.stringify([provider, model, probe, variant, streamed || undefined, ...(host ? [host] : [])]);

export const isBefore = (a: string, b: string): boolean => a !== b && Date.parse(a) < Date.parse(b);
