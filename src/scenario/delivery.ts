// "Does this part of a request reach the model?" A value is put there and nowhere else, and the model is asked for it.

import type { Conversation } from "../conversation/conversation.ts";
import type { Refusal } from "../conversation/exchange.ts";
import type { Relay } from "../conversation/relay.ts";
import { type Observation, observe } from "../experiment/arm.ts";
import { compare, type Experiment, observed } from "../experiment/experiment.ts";
import { NoVerdict, type Target, type Verdict } from "../experiment/probe.ts";
import { listed } from "../text.ts";
import { newCode, recalls } from "./codes.ts";
import { type RemedyId, remedy } from "./remedies.ts";
import { type Screen, screen } from "./screen.ts";
import { checkTokens, padding } from "./token-check.ts";

type Build<Slot extends string> = (values: Record<Slot, string>, which: number) => Conversation | Promise<Conversation>;

export interface Delivery<Slot extends string, Outcome extends string> {
  /** Each place that gets a value, with its name in a sentence. */
  slots: Record<Slot, string>;
  trial: Build<Slot>;
  /** The same values where they surely arrive. */
  twin: Build<Slot>;
  /** How the twin sends them, to end a sentence. */
  twinIs: string;
  /** A request that other cases need too, and that holds what the trial does. If all is well there, no trial is sent. */
  screen?: Screen;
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

/** One request with fresh values, and which of them did not come back. */
interface Parcel<Slot extends string> extends Observation {
  values: Record<Slot, string>;
  missing: Slot[];
  which: number;
}

/** What the token count says of a parcel's missing values. */
interface TokenEvidence<Slot extends string> {
  reach: Awaited<ReturnType<typeof checkTokens>>;
  missing: Slot[];
}

/** A miss in a screen may come from a fault that comes and goes, which one more trial could easily miss. */
const trialsAfterMiss = 5;

export async function deliver<Slot extends string, const Outcome extends string>(
  target: Target,
  delivery: Delivery<Slot, Outcome>,
): Promise<Verdict<Outcome>> {
  const screened = await screen(target, delivery.screen);
  if (screened && !screened.wrong) return arrived(delivery, observed([screened]));

  // After two misses the token count comes first. If it rules out an accusation, more trials would be wasted.
  const trial = (which: number) => sendTrial(target, delivery, which);
  const first = await trial(0);
  const early = first.wrong === "lost" ? [first, await trial(1)] : [first];
  const tokens = early.every(({ wrong }) => wrong === "lost") ? await countTokens(target, delivery, first) : undefined;
  if (tokens?.reach === "counted") {
    const summary = `2 of 2 answers lacked what was in ${named(delivery, first.missing)}.`;
    return passedOver({ trials: observed(early).trials }, summary);
  }

  const experiment = await compare(screened ? { ...target, trials: trialsAfterMiss } : target, {
    trial: async (which) => early.shift() ?? trial(which),
    control: (which) => send(target, delivery, "twin", which),
  });
  const { trials, controls, fault } = experiment;
  if (!fault) return arrived(delivery, experiment);

  const found = { experiment, remedies: delivery.remedy ? [remedy(delivery.remedy, true)] : [] };
  const twins = `${controls.right()} were right ${delivery.twinIs}`;
  const { refusal } = fault.exchange;
  const refused = refusal && delivery.refused?.(refusal);
  if (refused) {
    const summary = `${trials.wrong("refused")} requests were refused; ${twins}. It said: ${refusal.message}`;
    return { ...found, outcome: refused, summary };
  }
  const summary = `${trials.wrong()} answers lacked what was in ${named(delivery, fault.missing)}; ${twins}.`;
  return judgeLoss(target, delivery, fault, tokens ?? (await countTokens(target, delivery, fault)), {
    ...found,
    summary,
  });
}

type AnyDelivery<Slot extends string> = Delivery<Slot, string>;

const slotsOf = <Slot extends string>({ slots }: AnyDelivery<Slot>) => Object.keys(slots) as Slot[];

const named = <Slot extends string>({ slots }: AnyDelivery<Slot>, some: Slot[]) =>
  listed(some.map((slot) => slots[slot]));

async function send<Slot extends string>(
  target: Target,
  delivery: AnyDelivery<Slot>,
  arm: "trial" | "twin",
  which: number,
): Promise<Parcel<Slot>> {
  const slots = slotsOf(delivery);
  const values = Object.fromEntries(slots.map((slot) => [slot, newCode()])) as Record<Slot, string>;
  const exchange = await target.send(await delivery[arm](values, which));
  const missing = slots.filter((slot) => !recalls(exchange, values[slot]));
  return { ...observe(exchange, () => missing.length > 0 && "lost"), missing, values, which };
}

/** Ends the probe at a refusal that it has no outcome for. */
async function sendTrial<Slot extends string>(target: Target, delivery: AnyDelivery<Slot>, which: number) {
  const parcel = await send(target, delivery, "trial", which);
  const { refusal } = parcel.exchange;
  if (parcel.wrong !== "refused" || !refusal) return parcel;
  if (refusal.kind === "context-length" && delivery.tooLong) return { ...parcel, wrong: undefined };
  if (delivery.refused?.(refusal)) return parcel;
  const twin = await send(target, delivery, "twin", which);
  const outcome = twin.exchange.refusal ? "replay-refused" : "unsupported";
  throw new NoVerdict(outcome, `The request was refused: ${refusal.message}`);
}

async function countTokens<Slot extends string>(
  target: Target,
  { trial, twin }: AnyDelivery<Slot>,
  { exchange, missing, values, which }: Parcel<Slot>,
): Promise<TokenEvidence<Slot>> {
  // With a simulated upstream, what arrived was seen.
  const { relay } = exchange;
  if (relay) return { reach: missing.some((slot) => wasLost(values[slot], relay)) ? "dropped" : "counted", missing };
  const longer = Object.fromEntries(missing.map((slot) => [slot, `${values[slot]} ${padding}`]));
  const padded = await trial({ ...values, ...longer }, which);
  const reference = await twin(values, which);
  return { reach: await checkTokens(target, { base: exchange, padded, reference, tolerance: 0.1 }), missing };
}

/** Another loss, or a damaged reply, can also keep a value out of the answer. */
function wasLost(value: string, { differences, hops }: Relay): boolean {
  const isAbsent = !hops.some(({ request }) => request.includes(value));
  return differences.some(({ subject, sent }) => !subject.startsWith("reply") && (isAbsent || sent.includes(value)));
}

function arrived<Slot extends string, Outcome extends string>(
  delivery: Delivery<Slot, Outcome>,
  experiment: Experiment,
): Verdict<Outcome> {
  const refusal = experiment.trials.seen[0]?.exchange.refusal;
  if (refusal && delivery.tooLong) {
    return { outcome: delivery.tooLong, experiment, summary: `Refused as too long: ${refusal.message}` };
  }
  const summary = `${experiment.trials.right()} answers had what was in ${named(delivery, slotsOf(delivery))}.`;
  return { outcome: delivery.arrived, experiment, summary };
}

function passedOver(experiment: Experiment, summary: string): Verdict<never> {
  return {
    outcome: "not-shown",
    experiment,
    summary: `${summary} It counts as input, so the model may have passed over it.`,
  };
}

/** Values went missing in the trials and not in their twins. The token count says whose doing that is. */
function judgeLoss<Slot extends string, Outcome extends string>(
  target: Target,
  delivery: Delivery<Slot, Outcome>,
  fault: Parcel<Slot>,
  { reach, missing }: TokenEvidence<Slot>,
  found: Pick<Verdict, "summary" | "remedies"> & { experiment: Experiment },
): Verdict<Outcome> {
  const { experiment, summary } = found;
  if (reach === "counted") return passedOver(experiment, summary);
  if (reach === "unknown" && delivery.needsProof) {
    return {
      outcome: "thin-evidence",
      experiment,
      summary: `${summary} No token counts show whether the model got it.`,
    };
  }

  const absent = fault.missing.map((slot) => `${fault.values[slot]}, from ${delivery.slots[slot]}`);
  const loss = {
    ...found,
    outcome: typeof delivery.lost === "function" ? delivery.lost(missing) : delivery.lost,
    contrast: { expected: `An answer with ${absent.join("; ")}`, actual: "An answer without that" },
  };
  if (reach === "unknown")
    return { ...loss, cause: "The server or the model: the reported token counts could not tell which." };
  if (target.exact) return { ...loss, cause: "The gateway." };
  const proof = `padding ${named(delivery, missing)} leaves the reported input tokens as they were, while padding elsewhere raises them`;
  return { ...loss, cause: `${delivery.suspect?.(missing) ?? "The server"}: ${proof}.` };
}
