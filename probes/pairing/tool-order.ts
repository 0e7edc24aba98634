import { defineProbe } from "../../src/kit.ts";
import { pairingImpact, pairingOutcomes } from "./pairing.ts";
import { toolOrder } from "./pooled.ts";

export default defineProbe({
  id: "tool-order",
  group: "pairing",
  severity: "critical",
  essential: true,
  requirement: "Each tool result is matched to its call by id, in whatever order the results are sent.",
  method:
    "The model calls get_code for two cities at once. The two results go back in reversed order under the right ids, and the model reports which city has which code. The control sends them in call order.",
  impact: pairingImpact,
  outcomes: pairingOutcomes,
  run: toolOrder,
});
