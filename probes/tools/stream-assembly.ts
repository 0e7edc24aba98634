import {
  askForCodes,
  attemptOpening,
  compare,
  type Deviation,
  defineProbe,
  NoVerdict,
  type Opening,
  observe,
  observed,
  remedy,
  repeat,
  requireSupport,
  type Scenario,
  type Target,
  threeCalls,
  type Verdict,
  withoutReasoning,
} from "../../src/kit.ts";

const damage = {
  "arguments-lost": "had calls without their arguments",
  "arguments-garbled": "had arguments that are not what was asked for",
  "calls-lost": "lacked calls",
};

/** Deviations that break a client which assembles by index, as the official SDKs do. */
const breaches = {
  "shared-index": "put several calls under one index",
  "missing-index": "had call fragments without an index",
  "repeated-start": "started the same block twice",
  "orphan-delta": "had a fragment for a block that was never started",
  "final-disagrees": "ended with a call that differs from its fragments",
} satisfies Partial<Record<Deviation, string>>;

type Outcome = "assembles" | keyof typeof damage | keyof typeof breaches;

const textFirst: Scenario = {
  ...threeCalls,
  name: "text and three calls",
  prompt: (names) =>
    askForCodes(
      names,
      "First say in one short sentence what you will do, and in the same turn call get_code for every city at once.",
    ),
};

export default defineProbe({
  id: "stream-assembly",
  group: "tools",
  severity: "high",
  requirement: "Streamed calls can be put together strictly by index, and come out as they do unstreamed.",
  method:
    "Three calls are streamed, in the variant text-first after a sentence. The events are checked against the protocol, and the assembled calls against an unstreamed twin.",
  impact: "A streaming client glues two calls into one invalid one, or runs a tool without its arguments.",
  outcomes: {
    assembles: { status: "pass", title: "Streamed calls assemble" },
    "arguments-lost": { status: "fail", defect: "stream-arguments-lost", title: "Streamed calls lose their arguments" },
    "arguments-garbled": {
      status: "fail",
      defect: "stream-arguments-garbled",
      title: "Streamed arguments are garbled",
    },
    "calls-lost": { status: "fail", defect: "stream-calls-lost", title: "Calls go missing when streamed" },
    "shared-index": { status: "fail", defect: "stream-assembly", title: "Streamed calls share one index" },
    "missing-index": { status: "fail", defect: "stream-index-missing", title: "Streamed calls have no index" },
    "repeated-start": { status: "fail", defect: "stream-start-repeated", title: "A streamed block is started twice" },
    "orphan-delta": { status: "fail", defect: "stream-orphan-delta", title: "A streamed fragment belongs to no block" },
    "final-disagrees": {
      status: "fail",
      defect: "stream-final-disagrees",
      title: "A streamed call's final form differs from its fragments",
    },
  },
  streamed: true,
  run: (target) => judge(target, threeCalls),
  variants: { "text-first": { streamed: true, run: (target) => judge(target, textFirst) } },
});

function damageIn({ turn, called }: Opening, expectedCalls: number): keyof typeof damage | false {
  if (turn.calls.some((call) => call.arguments && Object.keys(call.arguments).length === 0)) return "arguments-lost";
  if (called.includes("")) return "arguments-garbled";
  return called.length < expectedCalls && "calls-lost";
}

async function judge(target: Target, scenario: Scenario): Promise<Verdict<Outcome>> {
  const plain = target.inMode(false);
  const attempts =
    (sender: Target, attempt = 0) =>
    () =>
      attemptOpening(sender, scenario, attempt++);
  const first = await attemptOpening(target, scenario, 0);
  requireSupport(first);
  if (first.deviations.includes("not-streamed")) throw new NoVerdict("unsupported", "The reply was not a stream.");

  if (!first.usable) {
    // A model that makes one call a turn is held to that.
    const expectedCalls = (await attemptOpening(plain, scenario, 0)).usable ? scenario.callCount : 1;
    const sample = (next: () => Promise<Opening>) => async () => {
      const opening = await next();
      return observe(opening, () =>
        opening.deviations.includes("invalid-arguments") ? "arguments-garbled" : damageIn(opening, expectedCalls),
      );
    };
    const experiment = await compare(target, { trial: sample(attempts(target)), control: sample(attempts(plain)) });
    const outcome = experiment.fault?.wrong as keyof typeof damage | undefined;
    if (outcome && outcome in damage) {
      const summary = `${experiment.trials.wrong()} streams ${damage[outcome]}; ${experiment.controls.right()} unstreamed replies were right.`;
      return { outcome, experiment, summary, remedies: [remedy("no-stream", true)] };
    }
  }

  const next = attempts(target);
  const kinds = Object.keys(breaches) as (keyof typeof breaches)[];
  const experiment = await repeat(
    target,
    async () => {
      const exchange = await next();
      return { exchange, wrong: kinds.find((kind) => exchange.deviations.includes(kind)) };
    },
    first.turn.calls.length > 1 ? 1 : 3,
  );
  const { trials, fault } = experiment;
  if (fault?.wrong) {
    const twin = await attemptOpening(plain, scenario, 0);
    const controls = observed([{ exchange: twin }]).trials;
    const remedies = [remedy("no-stream", !damageIn(twin, 1))];
    const summary = `${trials.wrong(fault.wrong)} streams ${breaches[fault.wrong]}.`;
    return { outcome: fault.wrong, experiment: { ...experiment, controls }, summary, remedies };
  }
  if (!trials.seen.some(({ exchange }) => exchange.turn.calls.length > 1)) {
    return {
      outcome: "thin-evidence",
      experiment,
      summary: "No stream held two calls, so their indexes were not tested.",
    };
  }
  if (scenario === textFirst && !trials.seen.some(({ exchange }) => withoutReasoning(exchange.turn.text).trim())) {
    return {
      outcome: "thin-evidence",
      experiment,
      summary: "No stream had text before its calls, so that was not tested.",
    };
  }
  return { outcome: "assembles", experiment, summary: `${trials.right()} streams assembled by index.` };
}
