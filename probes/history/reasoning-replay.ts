import {
  defineProbe,
  deliver,
  type Edit,
  hasTrait,
  label,
  NoVerdict,
  needsReasoningBack,
  newCode,
  open,
  recalls,
  remedy,
  replay,
  type Turn,
  withLabels,
} from "../../src/kit.ts";
import { judgeDemand } from "./reasoning-demanded.ts";

export default defineProbe({
  id: "reasoning-replay",
  group: "tools",
  severity: "medium",
  requirement: "Unsigned reasoning that is replayed with a call reaches the model's next step.",
  method:
    "A note with a value is appended to the reasoning of the turn that made the call, and the model is asked for it. The control puts the note in the turn's visible text. A model may decline to quote its reasoning, so the reported input tokens decide. Signed reasoning is never edited. An unchanged replay that is refused for lack of the reasoning that it holds needs no control.",
  impact: "The model starts each step without its own plan, and long tool chains get worse with no error.",
  outcomes: {
    delivered: { status: "pass", title: "Replayed reasoning reaches the model" },
    dropped: {
      status: "fail",
      defect: "reasoning-replay",
      title: "Replayed reasoning is discarded, though the model is meant to get it back",
    },
    discarded: { status: "warn", defect: "reasoning-replay", title: "Replayed reasoning is discarded" },
    "not-forwarded": {
      status: "fail",
      defect: "reasoning-not-forwarded",
      title: "Reasoning is dropped, and then demanded",
    },
  },
  needs: "unsigned-reasoning",
  async run(target) {
    const isEditable = ({ reasoning, signatures }: Turn) =>
      reasoning !== "" && (signatures.length === 0 || hasTrait("never-signs", target.model));
    const hasReasoning = isEditable((await open(target, withLabels)).turn);
    // Behind a gateway that is seen from both sides, reasoning can also be lost on its way to the client.
    const demanded = (hasReasoning || target.exact) && (await judgeDemand(target));
    if (demanded) return demanded;
    if (!hasReasoning) throw new NoVerdict("not-applicable", "The turn has no unsigned reasoning.");

    const noted = async (value: string, which: number, ...more: Edit[]) => {
      const opening = await open(target, withLabels, which);
      if (!isEditable(opening.turn)) throw new NoVerdict("thin-evidence", "Not every turn has unsigned reasoning.");
      return replay(opening, undefined, { kind: "append-reasoning", text: `\n${label("Amber", value)}` }, ...more);
    };
    const verdict = await deliver(target, {
      slots: { note: "the replayed reasoning" },
      trial: ({ note }, which) => noted(note, which),
      twin: async ({ note }, which) =>
        replay(await open(target, withLabels, which), undefined, { kind: "text", text: label("Amber", note) }),
      twinIs: "with it in visible text",
      remedy: "reasoning-as-text",
      needsProof: true,
      arrived: "delivered",
      lost: needsReasoningBack(target.model) ? "dropped" : "discarded",
    });
    if (!verdict.remedies || target.supports("native-signatures")) return verdict;

    const note = newCode();
    const renamed = await target.send(await noted(note, 0, { kind: "rename-reasoning" }));
    return { ...verdict, remedies: [remedy("other-reasoning-field", recalls(renamed, note)), ...verdict.remedies] };
  },
});
