import {
  compare,
  defineProbe,
  type Exchange,
  observe,
  otherMode,
  type Target,
  unlessNoVerdict,
  withoutReasoning,
} from "../../src/kit.ts";
import { markup } from "./markup.ts";
import { review } from "./review.ts";

export default defineProbe({
  id: "markup-leak",
  group: "tools",
  severity: "high",
  requirement: "A model's own call markup is parsed into calls, and none of it reaches the client.",
  method:
    "Every reply that the other probes received is searched for known call markup. Requests that got some are sent again, with the other stream mode as the control.",
  impact: "The tool never runs and the user is shown raw markup, or the markup ends up inside an argument.",
  outcomes: {
    clean: { status: "pass", title: "No call markup leaks" },
    leaked: { status: "fail", defect: "markup-leak", title: "Call markup leaks in one stream mode" },
    unparsed: {
      status: "warn",
      defect: "markup-unparsed",
      title: "Call markup reaches the client in both stream modes",
    },
  },
  passive: true,
  alsoStreamed: true,
  async run(target) {
    const seen = await review(target, leakIn);
    if (!seen.fault)
      return {
        outcome: "clean",
        experiment: seen,
        summary: `${seen.trials.right()} replies with calls were free of markup.`,
      };

    const leaky = seen.trials.misses.map(({ exchange }) => exchange.conversation);
    let draws = 0;
    const resend = (sender: Target) => async () => {
      const conversation = leaky[draws++ % leaky.length] ?? { messages: [] };
      return observe(await sender.send(conversation), leakIn);
    };
    const summary = `${seen.trials.wrong()} replies with calls held raw call markup`;
    const experiment = await compare(target, {
      trial: resend(target),
      control: resend(target.inMode(!target.streamed)),
    }).catch(unlessNoVerdict);
    if (experiment?.fault) {
      const again = `${experiment.trials.wrong()} did again, and ${experiment.controls.right()} in the other stream mode were clean`;
      return {
        outcome: "leaked",
        experiment,
        summary: `${summary}; ${again}.`,
        remedies: [otherMode(target.streamed)],
      };
    }
    if (experiment || seen.trials.misses.length * 2 < seen.trials.seen.length) {
      return {
        outcome: "weak-model",
        experiment: seen,
        summary: `${summary}, as a model that sometimes malforms a call would cause.`,
      };
    }
    const cause = "The model, or a missing or wrong tool-call parser setting on the server.";
    return {
      outcome: "unparsed",
      experiment: seen,
      summary: `${summary}, and the other stream mode is no better.`,
      cause,
    };
  },
});

function leakIn({ conversation, turn }: Exchange): string | false {
  const { tools = [], toolChoice, messages } = conversation;
  const asked = messages.some((message) => message.role === "user" && markup.test(message.text));
  if (asked || toolChoice === "none") return false;
  if (turn.calls.length > 0) {
    // Reasoning may talk about the format, so beside a parsed call it is not searched.
    return (
      [withoutReasoning(turn.text), ...turn.calls.map((call) => call.argumentsText)].some((text) =>
        markup.test(text),
      ) && "debris"
    );
  }
  const said = withoutReasoning(turn.text).trim() || turn.text + turn.reasoning;
  return markup.test(said) && tools.some(({ name }) => said.includes(name)) && "unparsed";
}
