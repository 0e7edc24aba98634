import { type Exchange, ownReplay, repeat, replayAfresh, type Target, turnsOf, type Verdict } from "../../src/kit.ts";

/** The request held readable reasoning in every turn, and was refused for the lack of it. */
function lacksWhatWasSent({ conversation, refusal }: Exchange): boolean {
  const demand = /(reasoning|thinking).{0,80}(passed back|missing|required)|missing.{0,20}reasoning/i;
  return demand.test(refusal?.message ?? "") && turnsOf(conversation).every(({ reasoning }) => reasoning !== "");
}

/** A verdict only where unchanged replays are refused for want of the reasoning that they hold. */
export async function judgeDemand(target: Target): Promise<Verdict<"not-forwarded"> | undefined> {
  if (!lacksWhatWasSent(await ownReplay(target))) return undefined;
  const experiment = await repeat(target, async (which) => {
    const exchange = await replayAfresh(target, which);
    return { exchange, wrong: lacksWhatWasSent(exchange) ? "not-forwarded" : undefined };
  });
  const { trials, fault } = experiment;
  if (!fault) return undefined;
  return {
    outcome: "not-forwarded",
    experiment,
    summary: `${trials.wrong()} unchanged replays were refused for lack of the reasoning that they held. It said: ${fault.exchange.refusal?.message}`,
    cause: "The endpoint does not pass the reasoning on to the model's vendor, which demands it.",
  };
}
