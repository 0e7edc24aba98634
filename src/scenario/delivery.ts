import type { Conversation } from "../conversation/conversation.ts";
import type { Refusal } from "../conversation/exchange.ts";
import { observe } from "../engine/arm.ts";
import { compare, type Experiment, observed } from "../engine/experiment.ts";
import { NoVerdict, type Target, type Verdict } from "../engine/probe.ts";
import { listed } from "../text.ts";
import { mentions, newCode } from "./codes.ts";
import { askForCodes, type Scenario } from "./opening.ts";
import { type RemedyId, remedy } from "./remedies.ts";
import { checkTokens, padding } from "./token-check.ts";

// "Does this part of a request reach the model?" A value is put there and nowhere else, and the model is asked for it.

export const label = (name: string, value: string): string => `The ${name} label is ${value}.`;
export const everyLabel = "every label stated anywhere in this conversation, exactly as written.";

export const withLabels: Scenario = {
  name: "labels",
  cityCount: 1,
  callCount: 1,
  prompt: (names) => askForCodes(names, undefined, `\nAfter that, list ${everyLabel}`),
};

type Build<Slot extends string> = (values: Record<Slot, string>, which: number) => Conversation | Promise<Conversation>;

export interface Delivery<Slot extends string, Outcome extends string> {
  /** Each place that gets a value, with its name in a sentence. */
  slots: Record<Slot, string>;
  trial: Build<Slot>;
  /** The same values where they surely arrive. */
  twin: Build<Slot>;
  /** How the twin sends them, to end a sentence. */
  twinIs: string;
  remedy?: RemedyId;
  arrived: Outcome;
  lost: Outcome | ((missing: Slot[]) => Outcome);
  /** The outcome of a refusal. Without one, the feature is optional and the probe `untestable`. */
  refused?(refusal: Refusal): Outcome | undefined;
  /** The outcome when the request is openly too long. */
  tooLong?: Outcome;
  /** The twin is an easier task, so only the token count can show a loss. */
  needsProof?: true;
  /** Who loses these slots, where that may not be the server alone. */
  suspect?(missing: Slot[]): string | undefined;
}

export async function deliver<Slot extends string, const Outcome extends string>(
  target: Target,
  delivery: Delivery<Slot, Outcome>,
): Promise<Verdict<Outcome>> {
  const slots = Object.keys(delivery.slots) as Slot[];
  const named = (some: Slot[]) => listed(some.map((slot) => delivery.slots[slot]));
  const sample = (build: Build<Slot>) => async (which: number) => {
    const values = Object.fromEntries(slots.map((slot) => [slot, newCode()])) as Record<Slot, string>;
    const exchange = await target.send(await build(values, which));
    const missing = slots.filter((slot) => !mentions(exchange, values[slot]));
    return { ...observe(exchange, () => missing.length > 0 && "lost"), missing, values, which };
  };
  const control = sample(delivery.twin);
  const trial = async (which: number) => {
    const seen = await sample(delivery.trial)(which);
    const { refusal } = seen.exchange;
    if (seen.wrong !== "refused" || !refusal) return seen;
    if (refusal.kind === "context-length" && delivery.tooLong) return { ...seen, wrong: undefined };
    if (delivery.refused?.(refusal)) return seen;
    const outcome = (await control(which)).exchange.refusal ? "replay-refused" : "unsupported";
    throw new NoVerdict(outcome, `The request was refused: ${refusal.message}`);
  };

  type Seen = Awaited<ReturnType<typeof trial>>;
  const reachOf = async ({ exchange, missing, values, which }: Seen) => {
    if (exchange.relay) return exchange.relay.differences.length > 0 ? "dropped" : "counted";
    const longer = Object.fromEntries(missing.map((slot) => [slot, `${values[slot]} ${padding}`]));
    const padded = await delivery.trial({ ...values, ...longer }, which);
    return checkTokens(target, {
      base: exchange,
      padded,
      reference: await delivery.twin(values, which),
      tolerance: 0.1,
    });
  };
  const passedOver = (experiment: Experiment, summary: string): Verdict<Outcome> => ({
    outcome: "not-shown",
    experiment,
    summary: `${summary} It counts as input, so the model may have passed over it.`,
  });

  // After two misses the token count comes first. If it rules out an accusation, more trials would be wasted.
  const first = await trial(0);
  const early = first.wrong === "lost" ? [first, await trial(1)] : [first];
  const earlyReach = early.every(({ wrong }) => wrong === "lost") ? await reachOf(first) : undefined;
  if (earlyReach === "counted") {
    return passedOver({ trials: observed(early).trials }, `2 of 2 answers lacked what was in ${named(first.missing)}.`);
  }

  const experiment = await compare(target, { trial: async (which) => early.shift() ?? trial(which), control });
  const { trials, controls, fault } = experiment;
  const refusal = (fault ?? trials.seen[0])?.exchange.refusal;
  if (!fault) {
    if (refusal && delivery.tooLong) {
      return { outcome: delivery.tooLong, experiment, summary: `Refused as too long: ${refusal.message}` };
    }
    return {
      outcome: delivery.arrived,
      experiment,
      summary: `${trials.right()} answers had what was in ${named(slots)}.`,
    };
  }

  const remedies = delivery.remedy ? [remedy(delivery.remedy, true)] : [];
  const twins = `${controls.right()} were right ${delivery.twinIs}`;
  const refused = refusal && delivery.refused?.(refusal);
  if (refused) {
    const summary = `${trials.wrong("refused")} requests were refused; ${twins}. It said: ${refusal.message}`;
    return { outcome: refused, experiment, remedies, summary };
  }

  const summary = `${trials.wrong()} answers lacked what was in ${named(fault.missing)}; ${twins}.`;
  const absent = fault.missing.map((slot) => `${fault.values[slot]}, from ${delivery.slots[slot]}`);
  const contrast = { expected: `An answer with ${absent.join("; ")}`, actual: "An answer without that" };
  const reach = earlyReach ?? (await reachOf(fault));
  const { missing } = earlyReach ? first : fault;
  const lost = typeof delivery.lost === "function" ? delivery.lost(missing) : delivery.lost;
  if (reach === "dropped") {
    const cause = target.exact
      ? "The gateway."
      : `${delivery.suspect?.(missing) ?? "The server"}: padding ${named(missing)} leaves the reported input tokens as they were, while padding elsewhere raises them.`;
    return { outcome: lost, experiment, remedies, summary, contrast, cause };
  }
  if (reach === "counted") return passedOver(experiment, summary);
  if (delivery.needsProof) {
    return {
      outcome: "thin-evidence",
      experiment,
      summary: `${summary} No token counts show whether the model got it.`,
    };
  }
  const cause = "The server or the model: the reported token counts could not tell which.";
  return { outcome: lost, experiment, remedies, summary, contrast, cause };
}
