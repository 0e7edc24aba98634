import {
  askForCodes,
  defineProbe,
  mentions,
  NoVerdict,
  newCode,
  observe,
  oneCall,
  open,
  repeat,
  replay,
  type Scenario,
} from "../../src/kit.ts";

/** A prompt of its own, so that no other probe's reply is what the cache holds. */
const cached: Scenario = {
  ...oneCall,
  name: "cached",
  prompt: (names) => askForCodes(names, "Look it up with get_code."),
};

export default defineProbe({
  id: "response-cache",
  group: "tools",
  severity: "critical",
  requirement: "Requests that differ in a tool result or a tool option get answers of their own.",
  method:
    "The second turn is sent twice, the same but for the result. The first result in the second answer needs no control, since a model cannot guess it. The variant tool-choice repeats the first turn with tools forbidden and looks for the same call id.",
  impact: "The answer rests on an earlier request's tool result, which may be another user's.",
  outcomes: {
    fresh: { status: "pass", title: "No stale answer is served" },
    stale: { status: "fail", title: "A response cache ignores tool results or options" },
  },
  undermines: {
    outcomes: ["stale"],
    withdraws: ["tool-result", "sibling-text", "long-input", "tool-choice", "valid-history"],
  },
  async run(target) {
    const sent = [[], []] as [string[], string[]];
    const experiment = await repeat(target, async (which) => {
      const opening = await open(target, cached, which);
      const [earlier, code] = [which ? sent[1] : sent[0], newCode()];
      const first = newCode();
      earlier.push(first);
      await target.send(replay(opening, [first]));
      const exchange = await target.send(replay(opening, [code]));
      if (earlier.some((old) => mentions(exchange, old))) return { exchange, wrong: "stale" };
      const seen = observe(exchange, () => !mentions(exchange, code) && "unread");
      if (!seen.wrong) return seen;
      const outcome = exchange.refusal ? "replay-refused" : "weak-model";
      return {
        exchange,
        noEvidence: new NoVerdict(outcome, exchange.refusal?.message ?? "The model does not report the result."),
      };
    });
    const { trials, fault } = experiment;
    if (!fault)
      return { outcome: "fresh", experiment, summary: `${trials.right()} second answers had their own result.` };
    const summary = `${trials.wrong()} answers held a result that only an earlier request had.`;
    return { outcome: "stale", experiment, summary, cause: "The server: the model never saw that value." };
  },
  variants: {
    "tool-choice": {
      needs: "forbid-tools",
      async run(target) {
        const idOf = async (which: number) => (await open(target, cached, which)).turn.calls[0]?.id;
        const experiment = await repeat(target, async (which) => {
          const exchange = await target.send({
            ...(await open(target, cached, which)).conversation,
            toolChoice: "none",
          });
          if (exchange.refusal) throw new NoVerdict("unsupported", `Refused: ${exchange.refusal.message}`);
          const id = exchange.turn.calls[0]?.id;
          // Where ids are constant or derived from the request, the same one shows nothing.
          const repeated = id && id === (await idOf(which)) && id !== (await idOf(1 - which));
          return { exchange, wrong: repeated ? "stale" : undefined };
        });
        const { trials, fault } = experiment;
        if (!fault)
          return {
            outcome: "fresh",
            experiment,
            summary: `${trials.right()} requests that forbade tools got no earlier call.`,
          };
        return {
          outcome: "stale",
          experiment,
          summary: `${trials.wrong()} requests that forbade tools got an earlier call, with its id.`,
        };
      },
    },
  },
});
