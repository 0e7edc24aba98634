import { defineProbe, open, threeCalls } from "../../src/kit.ts";
import { judgePairing, pairingImpact, pairingOutcomes } from "./pairing.ts";
import { toolOrderIfRun } from "./pooled.ts";

export default defineProbe({
  id: "tool-order-rotated",
  group: "pairing",
  severity: "critical",
  requirement: "Three tool results are matched to their calls by id when they are sent rotated by one place.",
  method:
    "The model calls get_code for three cities at once, and the results go back rotated. Pairing by position predicts one wrong order out of five, which tells it from any other mix-up. The control sends them in call order.",
  impact: pairingImpact,
  outcomes: {
    ...pairingOutcomes,
    swapped: {
      status: "fail",
      defect: "tool-order",
      title: "Three rotated tool results are paired by position, not by id",
    },
  },
  run: (target) =>
    judgePairing(target, (which) => open(target, threeCalls, which), {
      order: [1, 2, 0],
      named: "rotated",
      earlier: toolOrderIfRun(target),
    }),
});
