// The one definition of what a run stores. It gives the types, checks every read and write, and scrubs every text.

import * as z from "zod";

export const schemaVersion = 2;

export const statuses = ["pass", "fail", "warn", "inconclusive", "untestable", "error", "skipped"] as const;
export type Status = (typeof statuses)[number];

export const severities = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof severities)[number];

/** Says what something is. It is never scrubbed, since history matches by it, so it must not come from a reply. */
export const id = z.string();
export const time = z.iso.datetime({ offset: true });
export const timeNow = (): string => new Date().toISOString().replace(/\.\d+Z$/, "Z");
export const flag = z.boolean().optional();
export const status = z.enum(statuses);
export const tally = z.object({ total: z.number(), wrong: z.number() });

/** Every string in these shapes is either an `id` or a `text`, and parsing passes each `text` through `scrub`. */
export function runSchemas(scrub: (text: string) => string = (text) => text) {
  const text = z.string().overwrite(scrub);
  const scrubStrings = (_: string, value: unknown) => (typeof value === "string" ? scrub(value) : value);
  const json = z.unknown().overwrite((value) => JSON.parse(JSON.stringify(value ?? null), scrubStrings));

  const target = z.object({
    provider: id,
    model: id,
    /** The host behind a router that this target is pinned to. */
    host: id.optional(),
  });

  const transcript = z.object({
    /** The request in outline, one entry a message, for the picture on a finding's page. */
    outline: z.array(z.object({ role: z.enum(["system", "user", "assistant", "tool"]), text })),
    /** The request body, as JSON text. */
    request: text,
    /** A shell command without a body; append `--data-binary @FILE`. It reads keys from their variables. */
    curl: text,
    /** The target that got the request. A probe may continue a conversation on another. */
    sentTo: z.object({ provider: text, model: text }).optional(),
    status: z.number(),
    /** The endpoint's own word for why the reply ended. */
    stopReason: text.optional(),
    /** The complete answer: the model's text and calls, or the error message. */
    answer: text,
    /** The reply body or stream as received. */
    reply: text,
    /** With a simulated upstream: what the gateway sent on and got back, once for each of its tries. */
    upstream: z.array(z.object({ path: text, request: text, status: z.number(), reply: text })).optional(),
  });

  const evidence = z.object({
    /** A request that shows the fault. */
    trial: transcript,
    /** Its unchanged twin. */
    control: transcript.optional(),
    /** The fault itself: what the trial should have brought, and what it did. */
    contrast: z.object({ expected: text, actual: text }).optional(),
    /** With a simulated upstream: the fields that the gateway lost or changed, and where the upstream listened. */
    changed: z.array(z.object({ field: text, sent: text, received: text })).optional(),
    simulateUpstream: text.optional(),
    /** The target was given as a URL on the command line, and is in no config. */
    fromUrl: flag,
    /** Of a client: the reply that canary had sent it. `trial` is then the client's request, and canary's answer. */
    earlierReply: text.optional(),
    /** For a pairing fault: one row a call, in call order. `position` is where its result stood, from 0. */
    pairs: z.array(z.object({ key: text, sent: text, answered: text.nullable(), position: z.number() })).optional(),
    /** The providers.yaml entries that `canary replay` needs, the target's own first. */
    setup: z.record(id, json),
  });

  const remedy = z.object({
    id,
    /** It worked at least once. */
    worked: z.boolean(),
    /** How often it was tried, and how often that did not help. */
    tries: tally.optional(),
    /** What to do, as one imperative sentence. */
    advice: text,
  });

  const served = z.object({ model: text, upstream: text, fingerprint: text, requestId: text }).partial();

  const result = z.object({
    ...target.shape,
    dialect: id,
    /** A digest of the host name that was measured. With `dialect`, it tells one endpoint from another. */
    endpoint: id.optional(),
    probe: id,
    variant: id.optional(),
    /** Measured under `--stream`. History keeps it apart, so that an unstreamed pass is never taken for its fix. */
    streamed: flag,
    status,
    outcome: id,
    /** On `fail` and `warn`: the defect that it shows, and so the finding that it belongs to. */
    defect: id.optional(),
    intermittent: z.boolean(),
    summary: text,
    /** Where the fault lies, as far as it was shown. */
    cause: text.optional(),
    counts: z
      .object({ trials: tally, controls: tally.optional(), byUpstream: z.record(text, tally).optional() })
      .optional(),
    /** Where `counts` is not all: with the repeats that confirm a change, and with trouble that a resend got past. */
    allTrials: tally.optional(),
    /** Who served each turn that this verdict rests on, as far as the replies said. */
    turns: z.array(served).optional(),
    /** On `fail` and `warn`. */
    evidence: evidence.optional(),
    remedies: z.array(remedy),
    /** The probe whose fault kept this one from a verdict, and the defect that it showed. */
    blockedBy: id.optional(),
    blockedByDefect: id.optional(),
    /** Ways in which streams departed from the protocol, although they could be assembled. */
    deviations: z.array(id).optional(),
    /** Optional parameters that the endpoint refused and canary changed. */
    adaptations: z.array(text).optional(),
    /** The config's `expect:` names this outcome. */
    expected: flag,
    /** The config's `expect:` requires a pass here, and this is none. */
    unmet: flag,
    /** With `--baseline`: this case fails the gate, or it is a `fail` that the gate lets through. */
    againstBaseline: z.enum(["regression", "known"]).optional(),
    /** It differs from the stored verdict, and repeating the case did not confirm that. History does not take it yet. */
    unconfirmed: flag,
  });

  const outcome = z.object({
    status,
    /** States the outcome, such as "Tool results are paired by position". */
    title: text,
    /** For a `fail` or `warn`. Default: the probe's id. */
    defect: id.optional(),
  });

  const probe = z.object({
    id,
    group: id,
    /** What a conforming endpoint does, in one sentence. */
    requirement: text,
    /** What is sent, and what the control is. */
    method: text,
    /** Why a fault matters to a client. */
    impact: text,
    /** Of a `fail`. A `warn` is always `low`. */
    severity: z.enum(severities),
    outcomes: z.record(id, outcome),
  });

  const defect = z.object({
    id,
    title: text,
    severity: z.enum(severities),
    impact: text,
    /** What the endpoint's owner should change. */
    remedy: text.optional(),
    /** The vendors' texts that it rests on. */
    references: z.array(z.object({ title: text, url: text })).optional(),
  });

  /** What latest.json and history.json have in common. With the texts here, reports need no config or probe module. */
  const header = z.object({
    schemaVersion: z.literal(schemaVersion),
    /** The targets themselves were invented. */
    simulated: z.boolean(),
    /** The targets are real, and canary played their other side: a gateway's upstream, or a client's vendor. */
    simulatedPeer: z.enum(["upstream", "vendor"]).optional(),
    /** Shown on every report, such as which versions ran. */
    note: text.optional(),
    /** Set when Ctrl-C ended the run, or in history the latest run. It holds the verdicts reached until then. */
    interrupted: flag,
    /** The config's `siteUrl`: where the site is published. */
    siteUrl: text.optional(),
    /** The config's `sameModel`: for each name, the model ids that are ranked as that one model. */
    sameModel: z.record(text, z.array(text)).optional(),
    /** Every target in the config, in order, whether or not it was probed. */
    targets: z.array(target),
    /** The probes that ran, in catalogue order. */
    probes: z.array(probe),
    /** The defects that results name. */
    defects: z.array(defect),
  });

  const run = header.extend({
    startedAt: time,
    shard: z.object({ index: z.int().min(1), count: z.int().min(1) }).optional(),
    usage: z.object({ requests: z.number(), inputTokens: z.number(), outputTokens: z.number() }),
    /** `targets` is a whole config, so any other target or probe was removed. False for `--base-url`. */
    fromConfig: z.boolean(),
    /** Those of `targets` that stand in for a pattern or sweep that was not listed. History keeps what they stand for. */
    unlisted: z.array(target).optional(),
    /** The ids of all probes in the config, whether or not they ran. */
    catalogue: z.array(id).optional(),
    /** It was stored in format 1, so its verdicts are those of the canary of that time. */
    migrated: flag,
    results: z.array(result),
  });

  return { text, header, result, run };
}

/** For checking without scrubbing. Building and compiling the schemas is slow, so it is done once. */
export const plainSchemas = runSchemas();

// TypeScript spells out an inferred return type, which keeps zod out of the library's published types.
const parseRun = (value: unknown) => plainSchemas.run.parse(value);

export type Run = ReturnType<typeof parseRun>;
export type Usage = Run["usage"];
export type TargetId = Run["targets"][number];
export type ProbeText = Run["probes"][number];
export type DefectText = Run["defects"][number];
export type Result = Run["results"][number];
export type Remedy = Result["remedies"][number];
export type Counts = NonNullable<Result["counts"]>;
export type Tally = Counts["trials"];
export type Served = NonNullable<Result["turns"]>[number];
export type Evidence = NonNullable<Result["evidence"]>;
export type Transcript = Evidence["trial"];

/** `Draft` if it has no field beyond `Shape`'s. Unlike TypeScript's own check, this sees through spreads. */
export type Exactly<Shape, Draft> = Draft & Record<Exclude<keyof Draft, keyof Shape>, never>;

export const isProblem = ({ status }: { status: Status }): boolean => status === "fail" || status === "warn";

/** Whether a `fail` or `warn` is a client's, which only that client can show again. */
export const isOfClient = ({ evidence }: { evidence?: { earlierReply?: string } }): boolean =>
  evidence?.earlierReply !== undefined;

/** 2 for a `fail`, 1 for a `warn`, and 0 for anything else. */
export const gravityOf = (reading?: { status: Status }): number => ["warn", "fail"].indexOf(reading?.status ?? "") + 1;

/** The defect that an outcome of this probe shows, if it shows one. */
export function defectOf(probe: Pick<ProbeText, "id" | "outcomes">, outcome: string): string | undefined {
  const declared = probe.outcomes[outcome];
  return declared && isProblem(declared) ? (declared.defect ?? probe.id) : undefined;
}
