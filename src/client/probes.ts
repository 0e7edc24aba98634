// What `canary client` reports on, in the form in which any probe is stored.

import type { ProbeText } from "../schema/run.ts";

const outcome = (status: ProbeText["outcomes"][string]["status"]) => (title: string) => ({ status, title });
const [pass, warn, fail] = [outcome("pass"), outcome("warn"), outcome("fail")];
const [untestable, error] = [outcome("untestable"), outcome("error")];

export const troubles = {
  "no-request": error("The client sent canary no request"),
  "wrong-dialect": error("The client speaks a dialect that this vendor does not serve"),
  "no-lookup": error("The client offers no lookup tool"),
  "request-refused": error("The vendor refuses a request, and not for its history"),
  "tool-not-run": error("The client did not run the tool"),
  unfinished: error("The client ended before the answer"),
  crashed: error("The client crashed"),
  timeout: error("The client hung"),
  endless: error("The client does not stop sending requests"),
};

const common = { ...troubles, blocked: untestable("Another fault is in the way") };
const wrongResult = fail("A call is given another call's result");

const table = {
  "client-order": {
    requirement: "Results are sent in the order of their calls.",
    method:
      "One reply makes two calls, with ids and without, and canary holds the first until the second has finished.",
    impact: "A server that pairs results by position swaps them, in a normal 200.",
    severity: "critical",
    outcomes: {
      "call-order": pass("Results are in call order"),
      "completion-order": warn("Results are in the order in which the tools finished"),
      swapped: fail("Results without ids are out of order"),
      "no-parallel-calls": untestable("The client asks for one call at a time"),
      ...common,
    },
  },
  "client-signature": {
    requirement: "Every signature and signed or redacted block comes back unchanged, in its place.",
    method: "Each step is signed as the vendor signs it, and each later request is compared with what was sent.",
    impact: "The vendor refuses the next request, or the model loses its reasoning.",
    severity: "critical",
    outcomes: {
      intact: pass("Signatures come back unchanged"),
      tolerated: warn("Signed reasoning is lost or moved, which the vendor tolerates"),
      refused: fail("Signatures are lost or changed, which the vendor refuses"),
      unsigned: untestable("Nothing is signed for this model, dialect and thinking setting"),
      ...common,
    },
  },
  "client-reasoning": {
    requirement: "Readable reasoning that the vendor wants comes back whole.",
    method: "Each step has reasoning of its own, which a stream delivers in fragments.",
    impact: "The vendor refuses the next request, or the model loses its reasoning.",
    severity: "high",
    outcomes: {
      intact: pass("Reasoning comes back whole"),
      tolerated: warn("Reasoning is lost or changed, which the vendor tolerates"),
      refused: fail("Reasoning is lost, which the vendor refuses"),
      "no-reasoning": untestable("There is no readable reasoning for this model, dialect and thinking setting"),
      ...common,
    },
  },
  "client-calls": {
    requirement:
      "Every call comes back once with its id and arguments, and has its own result, laid out as the vendor needs.",
    method: "canary issues each call and its result, compares the replay with them, and runs lint's rules on it.",
    impact: "The vendor refuses the request, or the model works with the wrong data.",
    severity: "critical",
    outcomes: {
      intact: pass("Calls and results come back one to one"),
      tolerated: warn("Calls or results are lost or changed, which the vendor tolerates"),
      refused: fail("The vendor refuses the replayed calls and results"),
      "wrong-result": wrongResult,
      ...common,
    },
  },
  "client-text": {
    requirement: "Text beside calls comes back.",
    method: "A reply has a sentence ahead of its calls.",
    impact: "The model no longer sees what it told the user.",
    severity: "low",
    outcomes: {
      intact: pass("Text beside calls comes back"),
      tolerated: warn("Text beside calls is lost or changed"),
      ...common,
    },
  },
  "client-stream": {
    requirement: "Signatures, reasoning, calls and text survive the vendor's real stream shapes.",
    method:
      "Streams have the vendor's own shape. Where that departs from the protocol, the usual shape is the control.",
    impact: "A client that works without streams, or with another vendor's, loses part of the reply or stops.",
    severity: "high",
    outcomes: {
      intact: pass("Streamed replies come back whole"),
      tolerated: warn("Part of a streamed reply is lost, which the vendor tolerates"),
      refused: fail("Part of a streamed reply is lost, which the vendor refuses"),
      "wrong-result": wrongResult,
      unread: fail("The client cannot read the vendor's stream"),
      "not-streamed": untestable("The client did not ask for a stream"),
      ...common,
    },
  },
  "client-model-switch": {
    requirement: "After a switch of vendor, no foreign signature is sent.",
    method: "The client may take a second turn with another vendor's model. That request is searched for signatures.",
    impact: "Every request after the switch gets a 400.",
    severity: "high",
    outcomes: {
      intact: pass("Signatures stay with their vendor"),
      tolerated: warn("One vendor's signatures are sent to another, which ignores them"),
      refused: fail("One vendor's signatures are sent to another, which refuses them"),
      "no-switch": untestable("The client did not take a signed conversation to another vendor's model"),
      ...common,
    },
  },
} satisfies Record<string, Omit<ProbeText, "id" | "group">>;

export type ClientProbeId = keyof typeof table;

export const clientProbes = Object.entries(table).map(([id, text]) => ({
  ...(text as Omit<ProbeText, "id" | "group">),
  id: id as ClientProbeId,
  group: "client",
}));
