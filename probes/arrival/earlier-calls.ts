import {
  type Conversation,
  codesIn,
  defineProbe,
  deliver,
  type Exchange,
  editTurns,
  everyLabel,
  getCode,
  label,
  readCodes,
  recalls,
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
    "If results that were sent out of call order always reached their own cities, that settles it. Otherwise canary writes two calls with a value in the arguments of each, and the model is asked for both. The control has them in the user's message, and a loss needs a flat count of input tokens. The variant beside-text adds text to that turn, as parts where the protocol has both forms.",
  impact: "The model does not know that it has called a tool, so it calls again for ever.",
  outcomes: {
    delivered: { status: "pass", title: "Earlier calls reach the model" },
    dropped: { status: "fail", defect: "earlier-calls", title: "Earlier calls never reach the model" },
    "one-dropped": {
      status: "fail",
      defect: "parallel-call-lost",
      title: "Only one of a turn's parallel calls reaches the model",
    },
    "dropped-beside-text": {
      status: "fail",
      defect: "calls-lost-beside-text",
      title: "The calls of a turn that also has text never reach the model",
    },
  },
  passive: true,
  run: async (target) =>
    seenInPairing(target) ??
    deliver(target, {
      slots,
      trial: inArguments(target),
      twin: ({ first, second }, which) =>
        history(target, which, ["Paris", "Tokyo"], `${label("Amber", first)} ${label("Birch", second)} `),
      twinIs: "with the values in the user's message",
      needsProof: true,
      arrived: "delivered",
      lost: (missing) => (missing.length > 1 ? "dropped" : "one-dropped"),
    }),
  variants: { "beside-text": { run: besideText } },
});

const slots = { first: "the first call's arguments", second: "the second call's arguments" };

const inArguments =
  (target: Target) =>
  ({ first, second }: typeof slots, which: number) =>
    history(target, which, [label("Amber", first), label("Birch", second)], "");

async function besideText(target: Target) {
  const withText = target.received().filter((exchange) => textBesideCalls(exchange) && !exchange.refusal);
  const missed = withText.filter((exchange) => !goesOnFromResults(exchange));
  // Servers that take text in two forms lose calls beside parts, and a model can hide that by answering all the same.
  if (target.supports("nullable-text")) {
    const asParts = await deliverBeside(target, ["I will look ", "them up."]);
    const stringWasMissed = missed.some((exchange) => !Array.isArray(textBesideCalls(exchange)));
    if (asParts.outcome !== "delivered" || !stringWasMissed) return asParts;
  } else if (missed.length === 0) {
    const wentOn = "went on from the result of a call that had text";
    const seen = alreadySeen(target, (each) => withText.includes(each), wentOn);
    if (seen) return seen;
  }
  return deliverBeside(target, "I will look them up.");
}

function deliverBeside(target: Target, text: string | string[]) {
  const twin = inArguments(target);
  return deliver(target, {
    slots,
    trial: async (values, which) => editTurns(await twin(values, which), "all", { kind: "text", text }),
    twin,
    twinIs: "without text beside the calls",
    needsProof: true,
    arrived: "delivered",
    lost: "dropped-beside-text",
  });
}

function textBesideCalls({ conversation }: Exchange): string | string[] | null | undefined {
  return turnsOf(conversation)
    .at(-1)
    ?.edits.find((change) => change.kind === "text")?.text;
}

function goesOnFromResults(exchange: Exchange): boolean {
  const codes = codesIn(JSON.stringify(exchange.conversation.messages.at(-1)));
  return exchange.turn.calls.length === 0 && codes.every((code) => recalls(exchange, code));
}

/** A model that never saw the calls can still pair results that come in order, and now and then the others. */
function seenInPairing(target: Target) {
  const reordered = target.received().filter(hasReorderedResults);
  if (!reordered.every(pairsCallsWithResults)) return undefined;
  return alreadySeen(target, hasReorderedResults, "gave each of several calls its own result");
}

function hasReorderedResults({ conversation }: Exchange): boolean {
  const last = conversation.messages.at(-1);
  return last?.role === "results" && last.results.some(({ call }, at) => call !== at);
}

function pairsCallsWithResults({ conversation, turn }: Exchange): boolean {
  const last = conversation.messages.at(-1);
  const calls = turnsOf(conversation).at(-1)?.calls ?? [];
  if (last?.role !== "results" || turn.calls.length > 0) return false;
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
  const question = `${preface}${which ? "Please list" : "List"} ${everyLabel} Look for Amber and Birch in the arguments of your tool calls too.`;
  return { messages: [user(question), { ...turn, edits }, results("Done.", "Done.")], tools: [getCode] };
}
