import {
  type Conversation,
  defineProbe,
  deliver,
  type Exchange,
  everyLabel,
  getCode,
  label,
  readCodes,
  results,
  script,
  type Target,
  turnsOf,
  twoCalls,
  user,
} from "../../src/kit.ts";
import { alreadySeen } from "./seen.ts";

export default defineProbe({
  id: "earlier-calls",
  group: "tools",
  severity: "critical",
  requirement: "Every call in the history reaches the model.",
  method:
    "An answer that gives two parallel calls' cities their own codes settles it. Otherwise canary writes two calls with a value in the arguments of each, and the model is asked for both. The control has them in the user's message, and a loss needs a flat count of input tokens.",
  impact: "The model does not know that it has called a tool, so it calls again for ever.",
  outcomes: {
    delivered: { status: "pass", title: "Earlier calls reach the model" },
    dropped: { status: "fail", defect: "earlier-calls", title: "Earlier calls never reach the model" },
    "one-dropped": {
      status: "fail",
      defect: "parallel-call-lost",
      title: "Only one of a turn's parallel calls reaches the model",
    },
  },
  passive: true,
  run: async (target) =>
    alreadySeen(target, pairsCallsWithResults, "gave each of several calls its own result") ??
    deliver(target, {
      slots: { first: "the first call's arguments", second: "the second call's arguments" },
      trial: ({ first, second }, which) => history(target, which, [label("Amber", first), label("Birch", second)], ""),
      twin: ({ first, second }, which) =>
        history(target, which, ["Paris", "Tokyo"], `${label("Amber", first)} ${label("Birch", second)} `),
      twinIs: "with the values in the user's message",
      needsProof: true,
      arrived: "delivered",
      lost: (missing) => (missing.length > 1 ? "dropped" : "one-dropped"),
    }),
});

function pairsCallsWithResults({ conversation, turn }: Exchange): boolean {
  const last = conversation.messages.at(-1);
  const calls = turnsOf(conversation).at(-1)?.calls ?? [];
  if (last?.role !== "results" || last.results.length < 2 || turn.calls.length > 0) return false;
  const names = last.results.map(({ call }) => String(calls[call]?.arguments?.city));
  const codes = last.results.map(({ content }) => String(content));
  return readCodes(turn.text, names, codes).every((code, at) => code === codes[at]);
}

/** Two answered calls with these arguments, in a turn of the endpoint's own style. */
async function history(target: Target, which: number, asked: string[], preface: string): Promise<Conversation> {
  const { turn } = await script(target, twoCalls, which);
  const edits = turn.edits.map((change) =>
    change.kind === "script"
      ? { ...change, calls: change.calls.map((call, at) => ({ ...call, arguments: { city: asked[at] } })) }
      : change,
  );
  const question = `${preface}${which ? "Please list" : "List"} ${everyLabel} Look in the arguments of your tool calls too.`;
  return { messages: [user(question), { ...turn, edits }, results("Done.", "Done.")], tools: [getCode] };
}
