import {
  type Call,
  type Conversation,
  compare,
  defineProbe,
  type Exchange,
  NoVerdict,
  newCode,
  type Observation,
  observe,
  replay,
  user,
} from "../../src/kit.ts";

const follow = {
  name: "follow",
  description: "Returns the key that comes after a key.",
  parameters: { type: "object", properties: { key: { type: "string" } }, required: ["key"] },
};

function askToFollow(key: string): Conversation {
  const text = `Call the follow tool with the key ${key}. Each result is the next key: call follow again with it, one at a time, until a result says END.`;
  return { messages: [user(text)], tools: [follow] };
}

/** The sign of a history that shows the model its arguments as escaped text. */
const isGarbled = (call: Call) => !call.arguments || Object.keys(call.arguments).some((name) => /["{}\\]/.test(name));

export default defineProbe({
  id: "call-chain",
  group: "tools",
  severity: "high",
  requirement: "Later calls in a chain are as well formed as the first.",
  method:
    "The model follows a chain of three keys, each the result of the call before. The control asks for the same kind of call in a fresh conversation.",
  impact:
    "The model imitates how its earlier calls were shown to it, so an agent works for one step and then sends broken arguments.",
  outcomes: {
    clean: { status: "pass", title: "A chain of calls stays well formed" },
    garbled: { status: "fail", defect: "call-chain", title: "Calls are garbled from the second step on" },
  },
  needs: "string-arguments",
  async run(target) {
    const step = async (conversation: Conversation, key: string): Promise<Observation> => {
      const exchange = await target.send(conversation);
      if (exchange.refusal?.kind === "refused")
        return without(exchange, "replay-refused", `Refused: ${exchange.refusal.message}`);
      const seen = observe(exchange, ({ turn }) => turn.calls.some(isGarbled) && "garbled");
      // A small model may add calls with keys that it guessed.
      const followed = exchange.turn.calls.some((call) => call.arguments?.key === key);
      return seen.wrong || seen.noEvidence || followed
        ? seen
        : without(exchange, "weak-model", "The model does not follow the chain.");
    };
    const control = (_: number, key = newCode()) => step(askToFollow(key), key);
    const trial = async (which: number) => {
      let seen = await control(which);
      if (seen.wrong) return without(seen.exchange, "weak-model", "Even the first call is garbled.");
      for (const key of [newCode(), newCode()]) {
        if (seen.wrong || seen.noEvidence) break;
        const results = seen.exchange.turn.calls.map(() => key);
        seen = await step(replay(seen.exchange, results), key);
      }
      return seen;
    };

    const experiment = await compare(target, { trial, control });
    const { trials, controls, fault } = experiment;
    if (!fault) return { outcome: "clean", experiment, summary: `${trials.right()} chains of three calls were clean.` };
    const summary = `${trials.wrong()} chains had a garbled later call; ${controls.right()} first calls were clean.`;
    return {
      outcome: "garbled",
      experiment,
      summary,
      cause: "The server or the model: earlier calls may be rendered as escaped text.",
    };
  },
});

function without(exchange: Exchange, outcome: "weak-model" | "replay-refused", summary: string): Observation {
  return { exchange, noEvidence: new NoVerdict(outcome, summary) };
}
