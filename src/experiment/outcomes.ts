import type { Status } from "../schema/run.ts";

export const errorOutcomes = {
  auth: "The key was refused",
  quota: "The quota or credit is spent",
  "rate-limited": "The rate limit outlasted the retries",
  overloaded: "The server kept failing",
  "model-unavailable": "The model is unknown or withdrawn",
  "endpoint-unsupported": "The model is not served in this dialect",
  unreachable: "The server cannot be reached",
  timeout: "No whole reply came in time",
  "bad-response": "The reply is not the protocol's, or ended early",
  "request-refused": "Even the plainest request is refused",
  "upstream-not-reached": "The gateway did not ask the simulated upstream",
  "wrong-host": "The router's replies do not come from the pinned host",
  "probe-crashed": "The probe's own code threw",
};

function having<Id extends string>(status: Status, titles: Record<Id, string>) {
  const outcomes = Object.entries<string>(titles).map(([id, title]) => [id, { status, title }]);
  return Object.fromEntries(outcomes) as Record<Id, { status: Status; title: string }>;
}

/** The ways in which any probe can end. */
export const commonOutcomes = {
  mistranslated: {
    status: "fail" as Status,
    defect: "mistranslated",
    title: "The simulated upstream refuses what the gateway made of a valid request",
  },
  ...having("inconclusive", {
    "weak-model": "The model gets the control wrong too",
    "thin-evidence": "The evidence is too thin for a verdict",
    "not-shown": "The model missed something that the token count suggests it was given",
  }),
  ...having("untestable", {
    "not-applicable": "The protocol has no such feature",
    unsupported: "The feature is openly refused",
    "no-tool-call": "The model does not make the call",
    "no-parallel-calls": "The model does not make the calls in one turn",
    "replay-refused": "Even the unchanged replay is refused",
    unsigned: "The model does not sign",
    "not-exercised": "Behind a gateway, the simulated model did not play its part",
    blocked: "Another probe's fault is in the way",
  }),
  ...having("error", errorOutcomes),
  ...having("skipped", {
    "no-key": "A variable is not set",
    "not-configured": "The config has no second model, key or route",
    "not-run": "A cap on requests was reached first",
  }),
};

export type CommonOutcome = keyof typeof commonOutcomes;
