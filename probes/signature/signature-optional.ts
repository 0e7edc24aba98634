import {
  compare,
  defineProbe,
  editTurns,
  hasTrait,
  NoVerdict,
  observe,
  ownReplay,
  remedy,
  turnsOf,
} from "../../src/kit.ts";
import { acceptance, asControl, nextTurn, spoilReplays, tryEdits } from "./signed.ts";

export default defineProbe({
  id: "signature-optional",
  group: "signature",
  severity: "high",
  requirement: "Signatures of finished turns, on calls or on text, may be left out.",
  method:
    "A finished tool exchange is followed by a new question, with every signature of the finished turn removed. The control keeps them. Where readable reasoning goes with them, a refusal counts only if the model's maker allows the omission.",
  impact:
    "Clients that store or trim history without signatures, as the vendors allow, cannot continue a conversation.",
  outcomes: {
    accepted: { status: "pass", title: "Finished turns need no signatures" },
    "over-strict": { status: "fail", defect: "signature-optional", title: "Signatures are demanded on finished turns" },
  },
  provokes: true,
  dependsOn: spoilReplays,
  async run(target) {
    const sample = (strip: boolean) => async (which: number) => {
      const whole = nextTurn(await asControl(target, ownReplay(target, which)));
      const exchange = await target.send(strip ? editTurns(whole, "earlier", { kind: "unsign" }) : whole);
      return exchange.refusal?.kind === "signature-invalid" ? observe(exchange, () => false) : acceptance(exchange);
    };
    const experiment = await compare(target, { trial: sample(true), control: sample(false) });
    const { trials, controls, fault } = experiment;
    const sent = "requests without the finished turn's signatures were";
    if (!fault) return { outcome: "accepted", experiment, summary: `${trials.right()} ${sent} accepted.` };
    // Opaque signatures of finished turns are optional everywhere. Readable reasoning is not.
    const lostReasoning = turnsOf(fault.exchange.conversation).some(({ reasoning }) => reasoning);
    if (lostReasoning && !target.supports("signed-parts") && !hasTrait("optional-earlier-signatures", target.model)) {
      const summary = `Earlier reasoning is demanded, and this model's maker is not known to let it be left out. It said: ${fault.exchange.refusal?.message}`;
      throw new NoVerdict("not-applicable", summary);
    }
    const edits = (await tryEdits(target, fault.exchange)).filter(({ id }) => id !== "strip-earlier-signatures");
    return {
      outcome: "over-strict",
      experiment,
      remedies: [remedy("echo-whole-turn", true), ...edits],
      summary: `${trials.wrong()} ${sent} refused; ${controls.right()} with them were accepted. It said: ${fault.exchange.refusal?.message}`,
    };
  },
});
