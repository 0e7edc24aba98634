import {
  compare,
  defineProbe,
  type Exchange,
  filler,
  isFinished,
  NoVerdict,
  newCode,
  type Observation,
  observe,
  recalls,
  remedy,
  type Target,
  withoutReasoning,
} from "../../src/kit.ts";
import { markup } from "./markup.ts";
import { askToStore } from "./store.ts";

const firstCap = 64;
const largestCap = 4096;
/** The call takes at least twice this many tokens. */
const halfCall = 80;
/** More than the markers that close the thinking. */
const fewTokens = 16;
const maxTries = 8;

export default defineProbe({
  id: "cutoff",
  group: "tools",
  severity: "high",
  requirement: "The token cap is applied, and a call that it cuts is reported as cut.",
  method:
    "The model is asked to store a value, 150 words and a second value, under a cap of 64 tokens. Where thinking uses that up, the cap is moved until it falls inside the call. The control has a generous cap. The model cannot see the cap, so only the server can make the two differ. A reply with more than two visible words for each token of its cap ignored it.",
  impact: "The client runs half a call as if it were whole, and writes half a file.",
  outcomes: {
    reported: { status: "pass", title: "A cut reply says so" },
    disguised: { status: "fail", defect: "cutoff", title: "A reply cut by the token cap is reported as finished" },
    "cap-ignored": { status: "fail", defect: "token-cap-ignored", title: "The token cap is ignored" },
  },
  alsoStreamed: true,
  async run(target) {
    let cap = firstCap;
    const trial = async (): Promise<Observation> => {
      const exchange = await cutInsideCall(target, cap);
      cap = exchange.conversation.maxTokens ?? cap;
      if (overruns(exchange)) return { exchange, wrong: "cap-ignored" };
      if (saysCut(exchange) || exchange.stop === "failed") return { exchange };
      if (exchange.stop === "missing")
        throw new NoVerdict("blocked", "The reply has no stop reason at all.", { blockedBy: "finish-reason" });
      return observe(exchange, () => "disguised");
    };
    const control = async () => {
      const { exchange, whole } = await askUnder(target, undefined);
      return observe(exchange, () => !whole && "incomplete");
    };

    const experiment = await compare(target, { trial, control });
    const { trials, controls, fault } = experiment;
    if (!fault)
      return {
        outcome: "reported",
        experiment,
        summary: `${trials.right()} replies that were cut inside a call said so.`,
      };
    if (fault.wrong === "cap-ignored") {
      const sizes = `${visibleWords(fault.exchange)} words under a cap of ${fault.exchange.conversation.maxTokens} tokens`;
      const summary = `${trials.wrong("cap-ignored")} replies ran far past the cap, such as ${sizes}.`;
      return {
        outcome: "cap-ignored",
        experiment,
        summary,
        cause: "The server: a model cannot exceed a cap that is applied.",
      };
    }
    const { stopReason, turn } = fault.exchange;
    const repaired = turn.calls.some((call) => call.arguments) ? " The cut call came as valid JSON." : "";
    return {
      outcome: "disguised",
      contrast: {
        expected: "A stop reason which says that the token cap was reached",
        actual: `Stop reason "${stopReason}"`,
      },
      experiment,
      remedies: [remedy("generous-cap", true)],
      summary: `${trials.wrong()} cut replies ended with "${stopReason}"; ${controls.right()} with a generous cap were whole.${repaired}`,
    };
  },
});

const saysCut = ({ stop, stopReason = "" }: Exchange): boolean =>
  stop === "length" || /length|max|token.?limit/i.test(stopReason);

/** Reasoning is left out, since some vendors do not count it against the cap. */
function visibleWords({ turn }: Exchange): number {
  const said = [withoutReasoning(turn.text), ...turn.calls.map((call) => call.argumentsText)];
  return said.join(" ").match(/\S+/g)?.length ?? 0;
}

/** A word takes at least one token. The margin is for a server that lets a reply run on a little. */
const overruns = (exchange: Exchange): boolean =>
  visibleWords(exchange) > 2 * (exchange.conversation.maxTokens ?? Infinity);

async function askUnder(target: Target, maxTokens: number | undefined) {
  const [first, last] = [newCode(), newCode()];
  const exchange = await target.send({ ...askToStore({ text: `${first} ${filler(150)} ${last}` }), maxTokens });
  return {
    exchange,
    begun: target.exact || showsCall(exchange) || recalls(exchange, first),
    whole: recalls(exchange, last),
  };
}

/** Half a call may come as a call or as text. A server that withholds it still counts its tokens. */
function showsCall({ turn, outputTokens = 0, reasoningTokens = outputTokens }: Exchange): boolean {
  const withheldTokens = outputTokens - reasoningTokens - turn.text.length;
  return turn.calls.length > 0 || markup.test(withoutReasoning(turn.text)) || withheldTokens >= fewTokens;
}

/** Moves the cap past the model's thinking and short of the call's end. A reply that does not admit a cut ends the search. */
async function cutInsideCall(target: Target, startingCap: number): Promise<Exchange> {
  let cap = startingCap;
  let tooSmall = 0;
  let mostThinking: number | undefined;
  for (let tries = 0; tries < maxTries && cap <= largestCap; tries++) {
    const { exchange, begun, whole } = await askUnder(target, cap);
    const { refusal, outputTokens } = exchange;
    if (refusal) throw new NoVerdict("unsupported", `The capped request ended in an open error: ${refusal.message}`);
    if (overruns(exchange)) return exchange;
    // A server may withhold half a call and not count thinking apart. Far past the thinking, the cut was in the call.
    const isPastThinking = cap >= 2 * (mostThinking ?? Infinity);
    if (saysCut(exchange) && !begun && !isPastThinking) {
      tooSmall = cap;
      cap = mostThinking === undefined ? cap * 4 : cap + halfCall;
    } else if (whole && isFinished(exchange)) {
      if (cap <= firstCap)
        throw new NoVerdict("weak-model", "The model shortened the text, so that it fitted under the cap.");
      mostThinking = cap - 2 * halfCall;
      cap = Math.max(firstCap, outputTokens ? outputTokens - halfCall : Math.floor((tooSmall + cap) / 2));
    } else return exchange;
  }
  throw new NoVerdict("thin-evidence", "The cut replies said so, but none showed that a call had begun.");
}
