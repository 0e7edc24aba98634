// Checks stored files before they are trusted. Loaded only when there is one to read, as zod is slow to load.

import * as z from "zod";
import type { History } from "./history.ts";
import { type Run, statuses } from "./run.ts";

const text = z.string();
const time = z.iso.datetime({ offset: true });
const flag = z.boolean().optional();
const status = z.enum(statuses);
const target = z.object({ provider: text, model: text });
const tally = z.object({ total: z.number(), wrong: z.number() });

const transcript = z.object({
  outline: z.array(z.object({ role: z.enum(["system", "user", "assistant", "tool"]), text })),
  request: text,
  curl: text,
  status: z.number(),
  answer: text,
  reply: text,
});

const result = target.extend({
  dialect: text,
  probe: text,
  variant: text.optional(),
  streamed: flag,
  status,
  outcome: text,
  intermittent: z.boolean(),
  summary: text,
  remedies: z.array(z.object({ id: text, worked: z.boolean(), advice: text })),
  expected: flag,
  counts: z
    .object({ trials: tally, controls: tally.optional(), byUpstream: z.record(text, tally).optional() })
    .optional(),
  cause: text.optional(),
  blockedBy: text.optional(),
  deviations: z.array(text).optional(),
  adaptations: z.array(text).optional(),
  turns: z.array(z.record(text, text)).optional(),
  evidence: z
    .object({
      trial: transcript,
      control: transcript.optional(),
      pairs: z.array(z.object({ key: text, sent: text, answered: text.nullable(), position: z.number() })).optional(),
      setup: z.record(text, z.unknown()),
    })
    .optional(),
});

const probe = z.object({
  id: text,
  group: text,
  requirement: text,
  method: text,
  impact: text,
  severity: z.enum(["critical", "high", "medium", "low"]),
  outcomes: z.record(text, z.object({ status, title: text })),
});

const stored = z.object({
  schemaVersion: z.literal(1),
  simulated: z.boolean(),
  note: text.optional(),
  targets: z.array(target),
  probes: z.array(probe),
});

const run: z.ZodType<Run> = stored.extend({
  startedAt: time,
  interrupted: flag,
  shard: z.object({ index: z.int().min(1), count: z.int().min(1) }).optional(),
  usage: z.object({ requests: z.number(), inputTokens: z.number(), outputTokens: z.number() }),
  fromConfig: z.boolean(),
  catalogue: z.array(text).optional(),
  results: z.array(result),
});

const history: z.ZodType<History> = stored.extend({
  createdAt: time,
  updatedAt: time,
  cases: z.array(
    z.object({
      checkedAt: time,
      verdicts: z.array(
        z.object({
          status,
          outcome: text,
          firstSeen: time,
          lastConfirmed: time,
          fixedAt: time.optional(),
          expected: flag,
        }),
      ),
      lapse: z.object({ status, outcome: text, summary: text }).optional(),
      result,
    }),
  ),
});

export const formats = { "latest.json": run, "history.json": history };
