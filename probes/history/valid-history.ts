import {
  type Conversation,
  compare,
  defineProbe,
  deliver,
  type Exchange,
  isBareCrash,
  label,
  NoVerdict,
  observe,
  oneCall,
  open,
  openOrScript,
  ownReplay,
  replay,
  replayAfresh,
  type Screen,
  sendOpening,
  type Target,
  turnsOf,
  twoCalls,
  type Verdict,
  withLabels,
} from "../../src/kit.ts";
import { replayOfTwoCalls } from "../pairing/pooled.ts";
import { spoilReplays } from "../signature/signed.ts";
import { emptyTexts, textAndRef } from "./screens.ts";

type Build = (code: string, which: number) => Promise<Conversation>;

const verdicts = {
  remedy: "plain-history",
  needsProof: true,
  arrived: "accepted",
  lost: "result-lost",
  refused: () => "refused" as const,
} as const;

export default defineProbe({
  id: "valid-history",
  group: "tools",
  severity: "high",
  requirement: "Every history that the protocol allows is accepted.",
  method:
    "An accepted exchange is sent with one thing changed: two parallel results, a turn that was streamed, null or empty text beside the call, a JSON result with a $ref key, or an empty result beside another. The variant own-turn changes nothing. A refusal does not depend on the model's strength.",
  impact: "One ordinary turn makes every later request of that conversation fail.",
  outcomes: {
    accepted: { status: "pass", title: "The history is accepted" },
    refused: { status: "fail", defect: "valid-history", title: "A valid history is refused" },
    "result-lost": { status: "fail", defect: "history-result-lost", title: "A result in a valid history is lost" },
  },
  dependsOn: [
    // A turn goes back as it came, so arguments of the wrong type can be what is refused.
    "reply-arguments-type",
    "call-ids-refused",
    "reasoning-not-forwarded",
    ...spoilReplays,
    "response-cache",
    "earlier-calls",
    "parallel-call-lost",
  ],
  run: (target) =>
    deliver(target, {
      slots: { first: "the first of two results", second: "the second of two results" },
      trial: ({ first, second }, which) => pair(target, first)(second, which),
      twin: async ({ first, second }, which) =>
        replay(await openOrScript(target, withLabels, which), [`${first}\n${label("Birch", second)}`]),
      twinIs: "with one result",
      screen: replayOfTwoCalls,
      ...verdicts,
    }),
  variants: {
    "own-turn": { run: ownTurn },
    streamed: {
      streamed: true,
      run: (target) =>
        judge(
          target,
          "the result after a streamed turn",
          single(target, open),
          single(target.inMode(false), open),
          "after an unstreamed one",
          ownReplay,
        ),
    },
    "null-content": {
      needs: "nullable-text",
      run: (target) =>
        judge(
          target,
          "the result after null text",
          beside(target, null),
          beside(target, ""),
          "with empty text",
          replayWithNullText,
        ),
    },
    "empty-content": {
      needs: "nullable-text",
      run: (target) =>
        judge(
          target,
          "the result after empty text",
          beside(target, ""),
          beside(target, null),
          "with null text",
          emptyTexts,
        ),
    },
    "ref-in-result": {
      run(target) {
        const withKey =
          (key: string): Build =>
          (code, which) =>
            single(target)(JSON.stringify({ code, [key]: "#/cities/1" }), which);
        return judge(
          target,
          "a JSON result with a $ref key",
          withKey("$ref"),
          withKey("link"),
          "with another key",
          textAndRef,
        );
      },
    },
    "empty-result": {
      needs: "empty-results",
      run: (target) =>
        judge(
          target,
          "the result beside an empty one",
          pair(target, ""),
          pair(target, "none"),
          "with a word in its place",
          emptyTexts,
        ),
    },
  },
});

const single =
  (target: Target, opener = openOrScript): Build =>
  async (code, which) =>
    replay(await opener(target, oneCall, which), [code]);
const pair =
  (target: Target, first: string): Build =>
  async (code, which) =>
    replay(await openOrScript(target, twoCalls, which), [first, code]);
const beside =
  (target: Target, text: string | null): Build =>
  async (code, which) =>
    replay(await openOrScript(target, oneCall, which), [code], { kind: "text", text });

/** Most endpoints issue null text beside a call, so the unchanged replay has it already. */
const replayWithNullText: Screen = async (target) => {
  const exchange = await ownReplay(target);
  return turnsOf(exchange.conversation)[0]?.wire.content === null ? exchange : undefined;
};

function judge(target: Target, place: string, trial: Build, twin: Build, twinIs: string, screen: Screen) {
  return deliver(target, {
    screen,
    slots: { code: place },
    trial: ({ code }, which) => trial(code, which),
    twin: ({ code }, which) => twin(code, which),
    twinIs,
    ...verdicts,
  });
}

/** The plainest history of all. The control shows that the endpoint is not refusing everything. */
async function ownTurn(target: Target): Promise<Verdict<"accepted" | "refused">> {
  const accepts = (exchange: Exchange) => observe(exchange, () => false);
  const unused = [await ownReplay(target)];
  const experiment = await compare(target, {
    trial: async (which) => accepts(unused.pop() ?? (await replayAfresh(target, which))),
    control: async (which) => accepts(await sendOpening(target, oneCall, 22 + which)),
  });
  const { trials, controls, fault } = experiment;
  if (!fault)
    return {
      outcome: "accepted",
      experiment,
      summary: `${trials.right()} unchanged replays of one call were accepted.`,
    };
  const { kind, message } = fault.exchange.refusal ?? {};
  if (isBareCrash(fault.exchange)) throw new NoVerdict("replay-refused", `Unchanged replays failed: ${message}`);
  if (kind === "context-length") throw new NoVerdict("unsupported", `The context is too small: ${message}`);
  const summary = `${trials.wrong()} unchanged replays of one call were refused; ${controls.right()} requests with no history were accepted. It said: ${message}`;
  return { outcome: "refused", experiment, summary };
}
