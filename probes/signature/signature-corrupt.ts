import { defineProbe, editTurns, observed, remedy } from "../../src/kit.ts";
import { judgeLoss } from "./reasoning-count.ts";
import { asControl, carriesSignature, judgeChange, unsigned } from "./signed.ts";

export default defineProbe({
  id: "signature-corrupt",
  group: "signature",
  severity: "low",
  requirement: "A damaged signature is refused.",
  method:
    "An accepted replay is sent again with one byte of the signature changed. It is still valid base64. If that is accepted for a model whose vendor checks signatures, the input tokens are compared with and without the signed reasoning.",
  impact:
    "Either the signature never reaches the model's vendor or it is replaced on the way, so the model may be working without its earlier reasoning.",
  outcomes: {
    rejected: { status: "pass", title: "A damaged signature is refused" },
    unchecked: { status: "warn", defect: "signature-corrupt", title: "A damaged signature is accepted" },
    dropped: { status: "fail", defect: "signed-reasoning-lost", title: "Signed reasoning never reaches the model" },
    wrapped: { status: "warn", defect: "refusal-wrapped", title: "The refusal comes as a server error" },
  },
  provokes: true,
  // Gemini's signatures stand on the calls, and are lost with them.
  dependsOn: ["earlier-calls"],
  async run(target) {
    const control = await asControl(target);
    if (!carriesSignature(control.conversation)) throw unsigned("No signature was delivered, so none can be damaged.");
    const damaged = editTurns(control.conversation, "all", { kind: "change-signatures", change: damage });
    const { refusal, experiment, remedies } = await judgeChange(
      target,
      await target.send(damaged),
      control,
      "acceptance",
    );
    if (!refusal) {
      const summary = "The damaged signature was accepted (1 of 1).";
      return (await judgeLoss(target, control)) ?? { outcome: "unchecked", experiment, summary };
    }
    const status = experiment.trials.seen[0]?.exchange.http.status ?? 0;
    if (status >= 500) {
      const refused = experiment.trials.seen.map((seen) => ({ ...seen, wrong: "wrapped" }));
      return {
        outcome: "wrapped",
        experiment: observed(refused, [{ exchange: control }]),
        summary: `The damaged signature was refused with status ${status} (2 of 2); the whole one was accepted. It said: ${refusal}`,
        cause: "The server: the request was at fault, which calls for a 400.",
      };
    }
    return {
      outcome: "rejected",
      experiment,
      remedies: [...remedies, remedy("new-conversation", true)],
      summary: `The damaged signature was refused (2 of 2); the whole one was accepted. It said: ${refusal}`,
    };
  },
});

/** The first character of a base64 quartet lies within one byte. OpenRouter may append its own data after a dot. */
export function damage(signature: string): string {
  const at = Math.floor((signature.split(".")[0] ?? "").length / 8) * 4;
  return signature.slice(0, at) + (signature[at] === "A" ? "B" : "A") + signature.slice(at + 1);
}
