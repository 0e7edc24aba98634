import type { Conversation } from "../conversation/conversation.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Difference } from "../conversation/relay.ts";
import type { Feature } from "../dialects/dialect.ts";
import type { Counts, Evidence, ProbeText, Remedy } from "../schema/run.ts";
import type { Experiment } from "./experiment.ts";
import type { Omissions } from "./omissions.ts";
import type { CommonOutcome } from "./outcomes.ts";

/** The endpoint under test, as a probe sees it: no dialect and no HTTP. */
export interface Target {
  provider: string;
  model: string;
  streamed: boolean;
  concurrency: number;
  /** The vendor asks for results in call order. */
  wantsCallOrder: boolean;
  /** What the vendor says that it does not offer. */
  omissions: Omissions;
  /** The least number of trials that the user asked for. */
  trials: number;
  /** canary serves the upstream, so the model is known to be right and each exchange has its `relay`. */
  exact: boolean;
  supports(feature: Feature): boolean;
  /** Resolves to an answer or a refusal. An outage ends the probe as an `error`. */
  send(conversation: Conversation): Promise<Exchange>;
  /** Does `work` once for all probes that give the same key in the same stream mode. */
  shared<Value>(key: string, work: (target: Target) => Promise<Value>): Promise<Value>;
  inMode(streamed: boolean): Target;
  /** Whether the basic case of this probe is part of the run, in this stream mode, so that its work can be shared. */
  alsoRuns(probe: string): boolean;
  /** Does `work` while nothing else is sent to the provider. It must send through the target that it is given. */
  alone<Value>(work: (target: Target) => Promise<Value>): Promise<Value>;
  /** Does `work`, whose first `count` requests leave together even under a rate limit, if that limit allows it at all. */
  together<Value>(count: number, work: (target: Target) => Promise<Value>): Promise<Value>;
  /** What all probes have received from this target so far, in this stream mode. */
  received(): Exchange[];
  /** Where else a conversation could be continued. */
  others: {
    /** The provider's other models, starting with the next. */
    models(): Iterable<Target>;
    /** The same model under the second key. */
    key(): Target | undefined;
    /** The models of each `failoverTo` provider that speaks the same dialect. Asking for them throws if it has no key. */
    routes(): (() => Target[])[];
  };
}

export interface Verdict<Outcome extends string = string> {
  outcome: Outcome | CommonOutcome;
  summary: string;
  /** Supplies the counts and the evidence. */
  experiment?: Experiment;
  remedies?: Remedy[];
  cause?: string;
  /** What the faulty trial should have brought, and what it did. Default: the requirement, and the outcome. */
  contrast?: Evidence["contrast"];
  pairs?: Evidence["pairs"];
  /** What the gateway changed in the faulty trial. By default, the defect decides which of its differences these are. */
  differences?: Difference[];
  blockedBy?: string;
  blockedByDefect?: string;
}

/** Thrown from any depth to end a probe without a judgement. */
export class NoVerdict extends Error {
  constructor(
    readonly outcome: CommonOutcome,
    summary: string,
    readonly details: { counts?: Counts; blockedBy?: string } = {},
  ) {
    super(summary);
  }
}

/** For `catch`, where a probe can go on without that step. An outage still ends it. */
export function unlessNoVerdict(error: unknown): undefined {
  if (error instanceof NoVerdict) return undefined;
  throw error;
}

export const mayBeCut = (): NoVerdict =>
  new NoVerdict("bad-response", "The streams have neither finish reason nor terminator, and seem cut short.");

export interface Variant<Outcome extends string = string> {
  /** Without it, a probe is `untestable` and a variant is left out. */
  needs?: Feature;
  /** Streams whatever the user chose. */
  streamed?: true;
  /** Runs only when asked for as `--probe ID:VARIANT`. */
  optIn?: true;
  run(target: Target): Promise<Verdict<Outcome>>;
}

export interface ProbeDefinition<Outcome extends string>
  extends Omit<ProbeText, "outcomes" | "group">,
    Omit<Variant<NoInfer<Outcome>>, "optIn"> {
  /** Default: `custom`. */
  group?: string;
  outcomes: Record<Outcome, ProbeText["outcomes"][string]>;
  variants?: Record<string, Variant<NoInfer<Outcome>>>;
  /** The fault can lie in the reply, so `run` also runs as the variant `streamed`. */
  alsoStreamed?: true;
  /** Judges what other probes received, so it runs after them. */
  passive?: true;
  /** Judges what a gateway made of the other probes' requests. It runs last, in every run with a simulated upstream and no other. */
  readsRelays?: true;
  /** Draws refusals on purpose. Some routers shut for a while after one, so it runs last. */
  provokes?: true;
  /** Its basic case goes first where requests are capped. */
  essential?: true;
  /** Defects that would account for this probe's accusations, which are withdrawn where one of them is found. */
  dependsOn?: string[];
  /** The other way round: these outcomes explain why other probes went wrong. */
  undermines?: {
    outcomes: NoInfer<Outcome>[];
    /** Whose accusations are withdrawn: these probes', or every streamed case's. Others only have the cause named. */
    withdraws?: string[] | "streamed";
  };
}

export type Probe = ProbeDefinition<string> & { group: string };

export function defineProbe<Outcome extends string>(definition: ProbeDefinition<Outcome>): Probe {
  return { group: "custom", ...definition };
}

/** A probe's basic case or one of its variants. Each gives one result. */
export interface Case extends Variant {
  probe: Probe;
  variant?: string;
}

export function casesOf(probe: Probe): Case[] {
  const { needs, streamed, run } = probe;
  const variants = { ...(probe.alsoStreamed && { streamed: { run, streamed: true as const } }), ...probe.variants };
  const others = Object.entries(variants).map(([variant, rest]) => ({ probe, variant, ...rest }));
  return [{ probe, needs, streamed, run }, ...others];
}

/** `stream` is whether the run streams everything. */
export const isStreamed = (each: Case, stream: boolean): boolean => each.streamed ?? stream;

export const caseName = ({ probe, variant }: Case): string => `${probe.id}:${variant ?? "basic"}`;
