import {
  askForCodes,
  defineProbe,
  mentions,
  NoVerdict,
  newCode,
  observe,
  offer,
  oneCall,
  open,
  openOrScript,
  randomText,
  recalls,
  repeat,
  replay,
  type Scenario,
  user,
} from "../../src/kit.ts";

/** A prompt that was never sent before, so that the cache holds no other probe's reply, nor an earlier run's. */
const cached: Scenario = {
  ...oneCall,
  name: "cached",
  prompt: (names) => askForCodes(names, `This is ticket ${randomText("123456789", 9)}. Call get_code.`),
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
    stale: { status: "fail", defect: "response-cache", title: "A response cache ignores tool results or options" },
  },
  async run(target) {
    const earlier: string[] = [];
    const experiment = await repeat(target, async (which) => {
      const opening = await openOrScript(target, cached, which);
      const [first, code] = [newCode(), newCode()];
      earlier.push(first);
      await target.send(replay(opening, [first]));
      const exchange = await target.send(replay(opening, [code]));
      if (earlier.some((old) => mentions(exchange, old))) return { exchange, wrong: "stale" };
      const seen = observe(exchange, () => !recalls(exchange, code) && "unread");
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
        const experiment = await repeat(target, async (which) => {
          const { conversation, turn, cities } = await open(target, cached, which);
          const exchange = await offer(target, { ...conversation, toolChoice: "none" });
          const id = turn.calls[0]?.id;
          if (!id || exchange.turn.calls[0]?.id !== id) return { exchange };
          // Where ids are constant or derived from the call, another prompt gets the same one too.
          const reworded = await target.send({ ...conversation, messages: [user(cached.prompt(cities))] });
          const otherId = reworded.turn.calls[0]?.id;
          return { exchange, wrong: otherId && otherId !== id ? "stale" : undefined };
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
