import { defineProbe, open, twoCalls } from "../../src/kit.ts";
import { judgePairing, pairingImpact, pairingOutcomes } from "./pairing.ts";

export default defineProbe({
  id: "tool-order",
  group: "pairing",
  severity: "critical",
  requirement: "Each tool result is matched to its call by id, in whatever order the results are sent.",
  method:
    "The model calls get_code for two cities at once. The two results go back in reversed order under the right ids, and the model reports which city has which code. The control sends them in call order.",
  impact: pairingImpact,
  outcomes: pairingOutcomes,
  run: (target) => judgePairing(target, (which) => open(target, twoCalls, which), { order: [1, 0], named: "reversed" }),
});
