// What a run hands to history and reports, and the shape of latest.json. Secrets are already scrubbed.

export const statuses = ["pass", "fail", "warn", "inconclusive", "untestable", "error", "skipped"] as const;
export type Status = (typeof statuses)[number];

export type Severity = "critical" | "high" | "medium" | "low";

export interface Run {
  schemaVersion: 1;
  startedAt: string;
  simulated: boolean;
  /** Set when Ctrl-C ended the run; `results` holds the verdicts reached until then. */
  interrupted?: boolean;
  /** Shown on every report, such as which versions ran. */
  note?: string;
  shard?: { index: number; count: number };
  usage: Usage;
  /** Every target in the config, in order, whether or not this run or shard probed it. */
  targets: TargetId[];
  /** `targets` is a whole config, so any other target or probe was removed. False for `--base-url`. */
  fromConfig: boolean;
  /** The ids of all probes in the config, whether or not they ran. */
  catalogue?: string[];
  /** The probes that ran, in catalogue order, so that reports need neither config nor probe modules. */
  probes: ProbeText[];
  results: Result[];
}

export interface Usage {
  requests: number;
  inputTokens: number;
  outputTokens: number;
}

export interface TargetId {
  provider: string;
  model: string;
}

export interface ProbeText {
  id: string;
  group: string;
  /** What a conforming endpoint does, in one sentence. */
  requirement: string;
  /** What is sent, and what the control is. */
  method: string;
  /** Why a fault matters to a client. */
  impact: string;
  /** Of a `fail`. A `warn` is always `low`. */
  severity: Severity;
  /** Each outcome with its status and a title that states it, such as "Tool results are paired by position". */
  outcomes: Record<string, { status: Status; title: string }>;
}

export interface Result extends TargetId {
  dialect: string;
  probe: string;
  variant?: string;
  /** Measured under `--stream`. History keeps it apart, so that an unstreamed pass is never taken for its fix. */
  streamed?: boolean;
  status: Status;
  outcome: string;
  intermittent: boolean;
  summary: string;
  remedies: Remedy[];
  /** The config's `expect:` names this outcome. */
  expected?: boolean;
  counts?: Counts;
  /** Where the fault lies, as far as it was shown. */
  cause?: string;
  /** The probe whose fault kept this one from a verdict. */
  blockedBy?: string;
  /** Ways in which streams departed from the protocol, although they could be assembled. */
  deviations?: string[];
  /** Optional parameters that the endpoint refused and canary changed. */
  adaptations?: string[];
  /** Who served each turn that this verdict rests on, as far as the replies said. */
  turns?: Served[];
  /** On `fail` and `warn`. */
  evidence?: Evidence;
}

export interface Remedy {
  id: string;
  worked: boolean;
  /** What to do, as one imperative sentence. */
  advice: string;
}

export interface Tally {
  total: number;
  wrong: number;
}

export interface Counts {
  trials: Tally;
  controls?: Tally;
  byUpstream?: Record<string, Tally>;
}

export interface Served {
  model?: string;
  upstream?: string;
  fingerprint?: string;
  requestId?: string;
}

export interface Evidence {
  /** A request that shows the fault. */
  trial: Transcript;
  /** Its unchanged twin. */
  control?: Transcript;
  /** For a pairing fault: one row a call, in call order. `position` is where its result stood, from 0. */
  pairs?: { key: string; sent: string; answered: string | null; position: number }[];
  /** The providers.yaml entries that `canary replay` needs, the target's own first. */
  setup: Record<string, unknown>;
}

export interface Transcript {
  /** The request in outline, one entry a message, for the picture on a finding's page. */
  outline: { role: "system" | "user" | "assistant" | "tool"; text: string }[];
  /** The request body, as JSON text. */
  request: string;
  /** A shell command without a body; append `--data-binary @FILE`. It reads keys from their variables. */
  curl: string;
  status: number;
  /** The complete answer: the model's text and calls, or the error message. */
  answer: string;
  /** The reply body or stream as received. */
  reply: string;
}
