import {
  attemptOpening,
  compare,
  defineProbe,
  type Exchange,
  eventBreaches,
  isUnended,
  listed,
  mayBeCut,
  type Opening,
  observe,
  observed,
  ownReplay,
  remedy,
  requireSupport,
  type Scenario,
  type Target,
  threeCalls,
  unlessNoVerdict,
  type Verdict,
  withoutReasoning,
} from "../../src/kit.ts";
import { answered, findBreach } from "./breaches.ts";

const damage = {
  "arguments-lost": "had calls without their arguments",
  "arguments-garbled": "had arguments that are not what was asked for",
  "calls-lost": "lacked calls",
};

type Outcome = "assembles" | keyof typeof damage | keyof typeof eventBreaches | "documented";

const textFirst: Scenario = {
  ...threeCalls,
  name: "text and three calls",
  // The turn is never answered. Given a form for the answer, a small model writes that in place of the calls.
  prompt: (names) =>
    `Get the access codes for ${listed(names)}. First say in one short sentence what you will do, and in the same turn call get_code once for every city, in parallel.`,
};

export default defineProbe({
  id: "stream-assembly",
  group: "tools",
  severity: "high",
  requirement:
    "A stream's events come in the protocol's order and under the right indexes, and its calls come out as they do unstreamed.",
  method:
    "Three calls are streamed, in the variant text-first after a sentence. The calls are checked against the same request unstreamed, and the events of every stream that any probe received against the protocol.",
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
    "not-streamed": {
      status: "fail",
      defect: "stream-not-streamed",
      title: "A request for a stream gets a plain reply",
    },
    "unnamed-event": { status: "fail", defect: "stream-event-unnamed", title: "Streamed events lack their names" },
    "foreign-event": {
      status: "fail",
      defect: "stream-event-foreign",
      title: "A stream holds events from outside its protocol",
    },
    "unknown-event": {
      status: "warn",
      defect: "stream-event-unknown",
      title: "A stream holds events that canary does not know",
    },
    "bad-opening": {
      status: "fail",
      defect: "stream-opening",
      title: "A stream's opening event is absent, repeated or wrong",
    },
    "index-reused": {
      status: "fail",
      defect: "stream-index-reused",
      title: "A streamed block starts under the index of another kind of block",
    },
    "index-gap": { status: "fail", defect: "stream-index-gap", title: "Streamed indexes do not count up from 0" },
    "sparse-index": { status: "warn", defect: "stream-index-sparse", title: "Streamed indexes have gaps" },
    "repeated-identity": {
      status: "fail",
      defect: "stream-identity-repeated",
      title: "A streamed call's id or name comes again in a later fragment",
    },
    "unsteady-identity": {
      status: "warn",
      defect: "stream-identity-unsteady",
      title: "A streamed call's id or name comes late, or an item's id changes",
    },
    "final-incomplete": {
      status: "fail",
      defect: "stream-final-incomplete",
      title: "A stream's final event leaves out what was streamed",
    },
    "early-end": { status: "fail", defect: "stream-end-early", title: "A stream goes on after its closing event" },
    "missing-end": { status: "fail", defect: "stream-end-missing", title: "Streams lack their closing event" },
    "unclosed-block": {
      status: "warn",
      defect: "stream-block-unclosed",
      title: "A streamed block is not closed exactly once",
    },
    "early-finish": {
      status: "warn",
      defect: "stream-finish-early",
      title: "A stream goes on after its finish reason",
    },
    documented: {
      status: "warn",
      defect: "reply-shape-documented",
      title: "Replies depart from the protocol as their vendor documents",
    },
  },
  streamed: true,
  passive: true,
  dependsOn: ["concurrent-streams"],
  run: (target) => judge(target, threeCalls),
  variants: { "text-first": { streamed: true, run: (target) => judge(target, textFirst) } },
});

function damageIn({ turn, called }: Opening, expectedCalls: number): keyof typeof damage | false {
  if (turn.calls.some((call) => call.arguments && Object.keys(call.arguments).length === 0)) return "arguments-lost";
  if (called.includes("")) return "arguments-garbled";
  return called.length < expectedCalls && "calls-lost";
}

async function judge(target: Target, scenario: Scenario): Promise<Verdict<Outcome>> {
  const first = await attemptOpening(target, scenario, 0);
  requireSupport(first);
  const count = Math.max(first.turn.calls.length > 1 ? 1 : 3, target.trials);
  const own = await Promise.all(
    Array.from({ length: count }, (_, attempt) => attemptOpening(target, scenario, attempt)),
  );
  const compared = own.every(({ usable }) => usable) ? undefined : await compareModes(target, scenario);
  const damaged = compared && damageShownBy(compared);
  if (damaged) return damaged;

  if (scenario !== textFirst) await ownReplay(target).catch(unlessNoVerdict);
  // Each case takes the streams that are like its own, so that it finds the same when it is run alone.
  const applies = (exchange: Exchange) =>
    own.some(({ conversation }) => conversation === exchange.conversation) ||
    hasTextAndCalls(exchange) === (scenario === textFirst);
  const breach = await findBreach(target, eventBreaches, applies);
  if (breach) {
    const twin = await attemptOpening(target.inMode(false), scenario, 0);
    const experiment = breach.experiment && { ...breach.experiment, controls: observed([{ exchange: twin }]).trials };
    return { ...breach, experiment, remedies: [remedy("no-stream", !damageIn(twin, 1))] };
  }

  const streams = answered(target).filter(applies);
  // A pass counts against a stored fault of any kind, and only these streams could have shown damaged arguments.
  const { trials } = compared ?? observed(own.map((exchange) => ({ exchange })));
  const experiment = { trials };
  const untested = (summary: string) => ({ outcome: "thin-evidence" as const, experiment, summary });
  if (!streams.some(({ turn }) => turn.calls.length > 1))
    return untested("No stream held two calls, so their indexes were not tested.");
  if (scenario === textFirst && !streams.some(hasTextAndCalls))
    return untested("No stream had text before its calls, so that was not tested.");
  return {
    outcome: "assembles",
    experiment,
    summary: `${streams.length} of ${streams.length} streams assembled by index.`,
  };
}

const hasTextAndCalls = ({ turn }: Exchange): boolean =>
  turn.calls.length > 0 && withoutReasoning(turn.text).trim() !== "";

async function compareModes(target: Target, scenario: Scenario) {
  const plain = target.inMode(false);
  // A model that makes one call a turn is held to that.
  const expectedCalls = (await attemptOpening(plain, scenario, 0)).usable ? scenario.callCount : 1;
  const sample =
    (sender: Target, attempt = 0) =>
    async () => {
      const opening = await attemptOpening(sender, scenario, attempt++);
      return observe(opening, () =>
        opening.deviations.includes("invalid-arguments") ? "arguments-garbled" : damageIn(opening, expectedCalls),
      );
    };
  return compare(target, { trial: sample(target), control: sample(plain) });
}

function damageShownBy(experiment: Awaited<ReturnType<typeof compareModes>>): Verdict<Outcome> | undefined {
  const { fault, trials, controls } = experiment;
  const outcome = fault?.wrong as keyof typeof damage;
  if (!fault || !(outcome in damage)) return undefined;
  if (isUnended(fault.exchange)) throw mayBeCut();
  const summary = `${trials.wrong()} streams ${damage[outcome]}; ${controls.right()} unstreamed replies were right.`;
  return { outcome, experiment, summary, remedies: [remedy("no-stream", true)] };
}
