import {
  attemptOpening,
  defineProbe,
  type Exchange,
  isBareCrash,
  NoVerdict,
  observed,
  sharedTwoSteps,
  type Target,
  turnsOf,
  twoCalls,
  unlessNoVerdict,
  type Verdict,
} from "../../src/kit.ts";
import { isComplete, review } from "./review.ts";

interface Check {
  says: string;
  finds(ids: string[], earlierIds: (string | undefined)[]): boolean;
  /** Which replies could show it. Default: all. */
  applies?(exchange: Exchange): boolean;
}

/** Gravest first. */
const checks = {
  empty: { says: "had a call without an id", finds: (ids) => ids.includes("") },
  duplicate: {
    says: "gave two calls one id",
    finds: (ids) => new Set(ids).size < ids.length,
    applies: ({ turn }) => turn.calls.length > 1,
  },
  "too-long": { says: "had an id of over 64 characters", finds: (ids) => ids.some((id) => id.length > 64) },
  "odd-characters": {
    says: "had an id with more than letters, digits, _ and -",
    finds: (ids) => ids.some((id) => /[^\w-]/.test(id)),
  },
  reused: {
    says: "reused an id from an earlier step",
    finds: (ids, earlierIds) => ids.some((id) => earlierIds.includes(id)),
    applies: ({ conversation }) => turnsOf(conversation).length > 0,
  },
} satisfies Record<string, Check>;
type Flaw = keyof typeof checks;
const flaws = Object.keys(checks) as Flaw[];

function shows(flaw: Flaw, { turn, conversation }: Exchange): boolean {
  const check: Check = checks[flaw];
  const earlierIds = turnsOf(conversation).flatMap(({ calls }) => calls.map(({ id }) => id));
  return check.finds(
    turn.calls.flatMap(({ id }) => id ?? []),
    earlierIds,
  );
}

export default defineProbe({
  id: "call-ids",
  group: "tools",
  severity: "high",
  requirement: "Every call has an id of its own, which its issuer and other providers accept back.",
  method: "The ids in every reply that the other probes received are checked, and two steps are replayed with theirs.",
  impact: "Results cannot be told apart, or the history is refused on the next turn or at the next provider.",
  outcomes: {
    sound: { status: "pass", title: "Call ids are sound" },
    empty: { status: "fail", defect: "call-ids-empty", title: "Tool calls have no id" },
    duplicate: { status: "fail", defect: "call-ids", title: "Calls in one turn share an id" },
    refused: { status: "fail", defect: "call-ids-refused", title: "The endpoint refuses its own call ids" },
    "too-long": { status: "warn", defect: "call-ids-too-long", title: "Call ids are too long for other providers" },
    "odd-characters": {
      status: "warn",
      defect: "call-ids-odd-characters",
      title: "Call ids have characters that other providers refuse",
    },
    reused: { status: "warn", defect: "call-ids-reused", title: "Call ids repeat within a conversation" },
  },
  passive: true,
  alsoStreamed: true,
  async run(target) {
    await attemptOpening(target, twoCalls, 0);
    if (!target.supports("call-ids") && !target.received().some(({ turn }) => turn.calls.some(({ id }) => id))) {
      throw new NoVerdict("not-applicable", "No call had an id, and this protocol needs none.");
    }

    // Reuse and refusal do not depend on the stream mode, so streams do not pay for two steps.
    const steps = target.streamed ? undefined : await twoSteps(target, 0);
    const flaw = flaws.find((each) =>
      target.received().some((exchange) => isComplete(exchange) && shows(each, exchange)),
    );
    const refusal = flaw !== "empty" && flaw !== "duplicate" && (await confirmRefusal(target, steps));
    if (refusal) return refusal;
    if (flaw === "reused") await twoSteps(target, 1);

    const check: Check | undefined = flaw && checks[flaw];
    // The review may fetch replies of its own, in which any flaw can be the first.
    const sought = flaw ? [flaw] : flaws;
    const experiment = await review(target, (exchange) => sought.find((each) => shows(each, exchange)), check?.applies);
    const { trials, fault } = experiment;
    if (!fault) return { outcome: "sound", experiment, summary: `${trials.right()} replies with calls had sound ids.` };
    const outcome = fault.wrong as Flaw;
    const { conversation, turn } = fault.exchange;
    const ids = [...turnsOf(conversation), turn].map(({ calls }) =>
      JSON.stringify(calls.map(({ id }) => id?.slice(0, 200))),
    );
    const contrast = {
      expected: "A different id on each call, of 1 to 64 letters, digits, _ and -",
      actual: `Ids ${ids.join(", then ")}`,
    };
    return { outcome, experiment, contrast, summary: `${trials.wrong(outcome)} replies ${checks[outcome].says}.` };
  },
});

function twoSteps(target: Target, which: number): Promise<Exchange | undefined> {
  return sharedTwoSteps(target, which).catch(unlessNoVerdict);
}

function refusesId(exchange: Exchange | undefined): exchange is Exchange {
  // A stack trace may name the field of an id without refusing one.
  const refusal = exchange && !isBareCrash(exchange) ? exchange.refusal : undefined;
  return refusal?.kind === "refused" && /(call|tool_?use)[_ .]?id\b|tool_calls\W+\d+\W+id\b/i.test(refusal.message);
}

async function confirmRefusal(target: Target, first: Exchange | undefined): Promise<Verdict<"refused"> | undefined> {
  if (!refusesId(first)) return undefined;
  const second = await twoSteps(target, 1);
  if (!refusesId(second)) return undefined;
  const experiment = observed([first, second].map((exchange) => ({ exchange, wrong: "refused" })));
  return {
    outcome: "refused",
    experiment,
    summary: `2 of 2 unchanged replays were refused over an id: ${first.refusal?.message}`,
  };
}
