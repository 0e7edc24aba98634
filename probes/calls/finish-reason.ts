import { attemptOpening, defineProbe, type Exchange, isUnended, mayBeCut, threeCalls } from "../../src/kit.ts";
import { review } from "./review.ts";

type Fault = "missing" | "stop-with-calls" | "calls-without-call";

export default defineProbe({
  id: "finish-reason",
  group: "tools",
  severity: "medium",
  requirement: "The stop reason says that tools were called exactly when the reply holds a call.",
  method:
    "Every reply that the other probes received is checked, except where a call was forced or the reply was cut, declined or ended for an unknown reason.",
  impact:
    "A client that goes by the stop reason ends the turn without running the tools, or waits for a call that is not there.",
  outcomes: {
    consistent: { status: "pass", title: "The stop reason agrees with the calls" },
    "stop-with-calls": {
      status: "fail",
      defect: "finish-reason",
      title: "Replies with tool calls end with an ordinary stop reason",
    },
    missing: { status: "fail", defect: "finish-reason-missing", title: "Replies have no stop reason" },
    "calls-without-call": {
      status: "fail",
      defect: "finish-reason-without-call",
      title: "The stop reason announces a tool call that is not there",
    },
  },
  needs: "tool-stop-reason",
  passive: true,
  alsoStreamed: true,
  async run(target) {
    const experiment = await review(target, faultIn, ({ conversation }) => !conversation.toolChoice);
    const { trials, fault } = experiment;
    if (!fault) return { outcome: "consistent", experiment, summary: `${trials.right()} replies with calls said so.` };
    // Only a stream that holds all that was asked for shows that it lacks a reason, and was not cut before one.
    if (isUnended(fault.exchange) && !(await attemptOpening(target, threeCalls, 0)).usable) throw mayBeCut();
    const outcome = fault.wrong as Fault;
    const what = {
      missing: "had no stop reason",
      "stop-with-calls": `held calls and ended with "${fault.exchange.stopReason}"`,
      "calls-without-call": `ended with "${fault.exchange.stopReason}" and held no call`,
    };
    const { turn, stopReason } = fault.exchange;
    const contrast = {
      expected:
        turn.calls.length > 0
          ? "A stop reason which says that tools were called"
          : "An ordinary stop reason, or a call",
      actual: `${stopReason ? `Stop reason "${stopReason}"` : "No stop reason"}, with ${turn.calls.length} calls`,
    };
    return { outcome, experiment, contrast, summary: `${trials.wrong(outcome)} replies ${what[outcome]}.` };
  },
});

function faultIn(exchange: Exchange): Fault | false {
  const { turn, stop } = exchange;
  // The official SDKs need a stop reason after an answer too.
  if (stop === "missing" && !isUnended(exchange)) return "missing";
  if (turn.calls.length === 0) return stop === "calls" && "calls-without-call";
  return stop !== "calls" && (stop === "missing" ? "missing" : "stop-with-calls");
}
