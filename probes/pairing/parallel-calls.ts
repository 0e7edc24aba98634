import {
  attemptOpening,
  defineProbe,
  isFinished,
  isUnended,
  mayBeCut,
  noOpening,
  type Opening,
  observed,
  patience,
  twoCalls,
} from "../../src/kit.ts";

export default defineProbe({
  id: "parallel-calls",
  group: "pairing",
  severity: "low",
  requirement: "A model that is asked for two independent calls at once can make both in one turn.",
  method: "The prompt asks for two cities' codes in parallel, up to three times.",
  impact: "Every call costs a round trip of its own, and the whole history is billed again each time.",
  outcomes: {
    parallel: { status: "pass", title: "Two calls come in one turn" },
    "single-call": { status: "warn", defect: "parallel-calls", title: "Never two tool calls in one turn" },
  },
  dependsOn: ["tool-parameters-lost"],
  alsoStreamed: true,
  async run(target) {
    const tried: Opening[] = [];
    const isParallel = ({ turn }: Opening) => turn.calls.length > 1;
    while (tried.length < patience && !tried.some(isParallel))
      tried.push(await attemptOpening(target, twoCalls, tried.length));

    const withCalls = tried.filter(
      (opening) => opening.turn.calls.length > 0 && (isFinished(opening) || isParallel(opening)),
    );
    const experiment = observed(
      withCalls.map((exchange) => ({ exchange, wrong: isParallel(exchange) ? undefined : "single" })),
    );
    const summary = `${experiment.trials.right()} turns held both calls.`;
    if (tried.some(isParallel)) return { outcome: "parallel", experiment: { trials: experiment.trials }, summary };
    if (tried.some(isUnended)) throw mayBeCut();
    if (withCalls.length < 2) throw noOpening({ ...twoCalls, callCount: 1 }, tried);
    return { outcome: "single-call", experiment, summary, cause: "The server or the model." };
  },
});
