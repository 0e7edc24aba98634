import {
  defineProbe,
  type Exchange,
  NoVerdict,
  observed,
  sharedTwoSteps,
  type Target,
  turnsOf,
  type Verdict,
} from "../../src/kit.ts";
import { review } from "./review.ts";

const idsOf = ({ turn }: Exchange) => turn.calls.map(({ id }) => id ?? "");

/** Gravest first. */
const checks = {
  empty: { says: "had a call without an id", finds: (exchange) => idsOf(exchange).includes("") },
  duplicate: {
    says: "gave two calls one id",
    finds: (exchange) => new Set(idsOf(exchange)).size < idsOf(exchange).length,
  },
  "too-long": {
    says: "had an id of over 64 characters",
    finds: (exchange) => idsOf(exchange).some((id) => id.length > 64),
  },
  "odd-characters": {
    says: "had an id with more than letters, digits, _ and -",
    finds: (exchange) => idsOf(exchange).some((id) => /[^\w-]/.test(id)),
  },
  reused: {
    says: "reused an id from an earlier step",
    finds: (exchange) =>
      turnsOf(exchange.conversation).some(({ calls }) => calls.some(({ id }) => id && idsOf(exchange).includes(id))),
  },
} satisfies Record<string, { says: string; finds(exchange: Exchange): boolean }>;
type Flaw = keyof typeof checks;

export default defineProbe({
  id: "call-ids",
  group: "tools",
  severity: "high",
  requirement: "Every call has an id of its own, which its issuer and other providers accept back.",
  method: "The ids in every reply that the other probes received are checked, and two steps are replayed with theirs.",
  impact: "Results cannot be told apart, or the history is refused on the next turn or at the next provider.",
  outcomes: {
    sound: { status: "pass", title: "Call ids are sound" },
    empty: { status: "fail", title: "Tool calls have no id" },
    duplicate: { status: "fail", title: "Calls in one turn share an id" },
    refused: { status: "fail", title: "The endpoint refuses its own call ids" },
    "too-long": { status: "warn", title: "Call ids are too long for other providers" },
    "odd-characters": { status: "warn", title: "Call ids have characters that other providers refuse" },
    reused: { status: "warn", title: "Call ids repeat within a conversation" },
  },
  undermines: { outcomes: ["empty", "duplicate", "refused"], scope: "replays" },
  needs: "call-ids",
  passive: true,
  alsoStreamed: true,
  async run(target) {
    // Reuse and refusal do not depend on the stream mode, so only the basic case pays for two steps.
    const steps = target.streamed ? undefined : await twoSteps(target, 0);
    const flawIn = (exchange: Exchange) => (Object.keys(checks) as Flaw[]).find((flaw) => checks[flaw].finds(exchange));
    const seen = target.received().map(flawIn);
    const gravest = (Object.keys(checks) as Flaw[]).find((flaw) => seen.includes(flaw));
    if (gravest !== "empty" && gravest !== "duplicate" && steps && refusesId(steps)) {
      const verdict = await confirmRefusal(target, steps);
      if (verdict) return verdict;
    }
    if (gravest === "reused") await twoSteps(target, 1);

    const experiment = await review(target, (exchange) =>
      gravest ? checks[gravest].finds(exchange) && gravest : flawIn(exchange),
    );
    const { trials, fault } = experiment;
    if (!fault) return { outcome: "sound", experiment, summary: `${trials.right()} replies with calls had sound ids.` };
    const outcome = fault.wrong as Flaw;
    return { outcome, experiment, summary: `${trials.wrong()} replies with calls ${checks[outcome].says}.` };
  },
});

function twoSteps(target: Target, which: number): Promise<Exchange | undefined> {
  return sharedTwoSteps(target, which).catch((error) =>
    error instanceof NoVerdict ? undefined : Promise.reject(error),
  );
}

function refusesId({ refusal }: Exchange): boolean {
  return refusal?.kind === "refused" && /(call|tool_?use)[_ .]?id\b|tool_calls\W+\d+\W+id\b/i.test(refusal.message);
}

async function confirmRefusal(target: Target, first: Exchange): Promise<Verdict<"refused"> | undefined> {
  const second = await twoSteps(target, 1);
  if (!second || !refusesId(second)) return undefined;
  const experiment = observed([first, second].map((exchange) => ({ exchange, wrong: "refused" })));
  return {
    outcome: "refused",
    experiment,
    summary: `2 of 2 unchanged replays were refused over an id: ${first.refusal?.message}`,
  };
}
