import {
  defineProbe,
  deliver,
  label,
  NoVerdict,
  observed,
  replay,
  sendOpening,
  unlessDocumented,
  withLabels,
} from "../../src/kit.ts";

export default defineProbe({
  id: "stored-response",
  group: "tools",
  severity: "high",
  requirement: "A conversation that is continued by previous_response_id keeps its earlier turns.",
  method:
    "The first turn holds a value and draws a call. The next request sends only that response's id and the result. The control sends the whole history, and a loss is checked against the reported input tokens.",
  impact: "The model gets a tool result with no question before it, and answers without the conversation.",
  outcomes: {
    continued: { status: "pass", title: "A stored response can be continued" },
    forgotten: {
      status: "fail",
      defect: "stored-response",
      title: "previous_response_id is accepted, and the earlier turns are lost",
    },
    documented: {
      status: "warn",
      defect: "stored-response-not-offered",
      title: "previous_response_id has no effect, as documented",
    },
    "not-found": {
      status: "warn",
      defect: "stored-response-not-found",
      title: "A response that was just stored cannot be continued",
    },
    "id-changed": {
      status: "warn",
      defect: "stream-response-id-changed",
      title: "A response's id changes within its stream",
    },
  },
  needs: "stored-responses",
  alsoStreamed: true,
  async run(target) {
    const history = (byReference?: true) => async (values: { first: string; result: string }, which: number) => {
      const prompt = (names: string[]) => `${label("Amber", values.first)} ${withLabels.prompt(names)}`;
      for (const set of [which, which + 2, which + 4]) {
        const opening = await sendOpening(target, { ...withLabels, prompt }, set, { store: true });
        if (opening.refusal) throw new NoVerdict("unsupported", `Storing is refused: ${opening.refusal.message}`);
        if (!opening.turn.responseId) throw new NoVerdict("unsupported", "The response has no id.");
        if (opening.usable || opening.hasSurplus) return { ...replay(opening, [values.result]), byReference };
      }
      throw new NoVerdict("no-tool-call", "The model did not make the call.");
    };
    const verdict = await deliver(target, {
      slots: { first: "the stored turn", result: "the result" },
      trial: history(true),
      twin: history(),
      twinIs: "with the whole history",
      remedy: "full-history",
      arrived: "continued",
      lost: "forgotten",
      refused: ({ message }) => (/not found|no tool call|missing/i.test(message) ? "not-found" : undefined),
    });
    if (["forgotten", "not-found"].includes(verdict.outcome))
      return unlessDocumented(target, "stored-responses", verdict);

    const changed = target.received().filter(({ deviations }) => deviations.includes("response-id-changed"));
    if (verdict.outcome !== "continued" || changed.length === 0) return verdict;
    const experiment = observed(changed.map((exchange) => ({ exchange, wrong: "id-changed" })));
    return {
      outcome: "id-changed",
      experiment,
      summary: `${changed.length} streams ended under another response id than they began with.`,
    };
  },
});
