import { type Exchange, ownReplay, repeat, replayAfresh, type Target, turnsOf, type Verdict } from "../../src/kit.ts";

/** The request was refused for lack of reasoning that it held in every turn, or that the gateway is seen to have lost. */
function lacksWhatWasSent({ conversation, refusal, relay }: Exchange): boolean {
  const demand = /(reasoning|thinking).{0,80}(passed back|missing|required)|missing.{0,20}reasoning/i;
  const wasLost = relay?.differences.some(({ subject }) => subject === "reasoning");
  return (
    demand.test(refusal?.message ?? "") && (wasLost || turnsOf(conversation).every(({ reasoning }) => reasoning !== ""))
  );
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
    summary: `${trials.wrong()} unchanged replays were refused for lack of their reasoning. It said: ${fault.exchange.refusal?.message}`,
    cause: "The endpoint does not pass the reasoning on to the model's vendor, which demands it.",
  };
}
