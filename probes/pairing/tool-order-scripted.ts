import { defineProbe, script, twoCalls } from "../../src/kit.ts";
import { judgePairing, pairingImpact, pairingOutcomes } from "./pairing.ts";
import { toolOrderIfRun } from "./pooled.ts";

export default defineProbe({
  id: "tool-order-scripted",
  group: "pairing",
  severity: "critical",
  requirement: "Tool results are matched to their calls by id in a history that the client wrote.",
  method:
    "As tool-order, but canary writes the two calls itself, so it also works where the model will not make them. Their ids follow the style of a real call's, and a Gemini model gets the placeholder signature.",
  impact: pairingImpact,
  outcomes: {
    ...pairingOutcomes,
    swapped: {
      status: "fail",
      defect: "tool-order",
      title: "Results of scripted calls are paired by position, not by id",
    },
  },
  run: (target) =>
    judgePairing(target, (which) => script(target, twoCalls, which), {
      order: [1, 0],
      named: "reversed",
      earlier: toolOrderIfRun(target),
    }),
});
