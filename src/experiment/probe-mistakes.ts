// What a probe hands over while it runs. A mistake there is an `error` of that probe: it must neither end the run,
// nor reach the endpoint and be blamed on it.

import * as z from "zod";
import type { Conversation } from "../conversation/conversation.ts";
import { plainSchemas } from "../schema/run.ts";
import { didYouMean } from "../suggest.ts";
import { commonOutcomes } from "./outcomes.ts";
import type { Probe, Verdict } from "./probe.ts";

/** Its message follows the words "The probe". */
export class ProbeMistake extends Error {}

function check(schema: z.ZodType, value: unknown, mistake: string): void {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue)
    throw new ProbeMistake(
      `${mistake}${issue.path.length > 0 ? ` at ${issue.path.join(".")}` : ""}: ${issue.message}.`,
    );
}

const text = z.string();
const object = z.object({});
const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["user", "system"]), text }),
  z.object({
    role: z.literal("assistant"),
    wire: object,
    calls: z.array(object),
    edits: z.array(z.object({ kind: text })),
  }),
  z.object({
    role: z.literal("results"),
    results: z.array(
      z.object({ call: z.int(), content: z.union([text, z.array(text)], "expected text, or a list of texts") }),
    ),
    text: text.optional(),
  }),
]);
const conversation = z.object({
  system: z.array(text).optional(),
  messages: z.array(message).min(1),
  tools: z.array(z.object({ name: text, description: text.optional(), parameters: object })).optional(),
  toolChoice: z
    .union([z.enum(["none", "required"]), z.object({ name: text })], 'expected "none", "required" or { name }')
    .optional(),
  maxTokens: z.int().min(1).optional(),
});

export const checkConversation = (sent: Conversation): void =>
  check(conversation, sent, "built a malformed conversation");

const stored = plainSchemas.result.shape;
const evidence = stored.evidence.unwrap().shape;
const observation = z.object({
  exchange: z.object({ conversation: object, turn: object, served: object, http: object }),
});
const arm = z.object({ seen: z.array(observation), misses: z.array(object), tally: object });
const verdict = z.object({
  outcome: stored.outcome,
  summary: stored.summary,
  experiment: z.object({ trials: arm, controls: arm.optional(), fault: observation.optional() }).optional(),
  remedies: stored.remedies.optional(),
  cause: stored.cause,
  contrast: evidence.contrast,
  pairs: evidence.pairs,
  differences: evidence.changed,
  blockedBy: stored.blockedBy,
  blockedByDefect: stored.blockedByDefect,
} satisfies Record<keyof Verdict, z.ZodType>);
const ending = verdict.extend({ counts: stored.counts });

/** `counts` are those of a `NoVerdict`. */
export function checkVerdict(probe: Probe, given: Verdict, counts?: unknown): void {
  check(ending, counts ? { ...given, counts } : given, "returned a malformed verdict");
  const valid = [...Object.keys(probe.outcomes), ...Object.keys(commonOutcomes)];
  if (valid.includes(given.outcome)) return;
  throw new ProbeMistake(`returned the unknown outcome "${given.outcome}". ${didYouMean(given.outcome, valid)}`);
}
