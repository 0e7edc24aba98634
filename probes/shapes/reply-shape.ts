import {
  attemptOpening,
  defineProbe,
  fieldBreaches,
  NoVerdict,
  observed,
  ownReplay,
  sendOpening,
  twoCalls,
  unlessNoVerdict,
} from "../../src/kit.ts";
import { answered, findBreach } from "./breaches.ts";

export default defineProbe({
  id: "reply-shape",
  group: "tools",
  severity: "high",
  requirement: "Every reply has the fields that the protocol's official SDK needs, in the protocol's types.",
  method:
    "Every reply that the other probes received is checked, and in a stream every event. A vendor's own fields are free.",
  impact: "The official SDK throws, or gives the client other text or calls than were sent.",
  outcomes: {
    conforms: { status: "pass", title: "Replies have the protocol's fields and types" },
    "arguments-type": {
      status: "fail",
      defect: "reply-arguments-type",
      title: "A call's arguments have the wrong JSON type",
    },
    "untyped-call": { status: "fail", defect: "reply-call-untyped", title: 'Tool calls lack the type "function"' },
    "content-parts": {
      status: "fail",
      defect: "reply-content-parts",
      title: "A reply's content is a list where the protocol has text",
    },
    "field-missing": {
      status: "fail",
      defect: "reply-shape",
      title: "Replies lack a field that the official SDK needs",
    },
    "field-type": { status: "fail", defect: "reply-field-type", title: "A field of the reply has the wrong type" },
    "field-loose": {
      status: "warn",
      defect: "reply-field-loose",
      title: "A label or counter of the reply is not as the protocol defines it",
    },
    documented: {
      status: "warn",
      defect: "reply-shape-documented",
      title: "Replies depart from the protocol as their vendor documents",
    },
  },
  passive: true,
  alsoStreamed: true,
  async run(target) {
    // Run alone, the probe must still have seen a turn with calls, one with an answer and one that the cap cut.
    await Promise.all(Array.from({ length: target.trials }, (_, attempt) => attemptOpening(target, twoCalls, attempt)));
    await ownReplay(target).catch(unlessNoVerdict);
    if (!target.received().some(({ conversation }) => conversation.maxTokens))
      await sendOpening(target, twoCalls, 0, { maxTokens: 16 });
    const breach = await findBreach(target, fieldBreaches);
    if (breach) return breach;

    const replies = answered(target);
    if (!replies.some(({ turn }) => turn.calls.length > 0))
      throw new NoVerdict("no-tool-call", "No reply held a call.");
    const experiment = observed(replies.map((exchange) => ({ exchange })));
    return {
      outcome: "conforms",
      experiment,
      summary: `${experiment.trials.right()} replies had the protocol's fields and types.`,
    };
  },
});
