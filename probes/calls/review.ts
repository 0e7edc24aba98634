import {
  attemptOpening,
  type Exchange,
  type Experiment,
  isFinished,
  NoVerdict,
  observed,
  ownReplay,
  replay,
  type Target,
  twoCalls,
  unlessNoVerdict,
} from "../../src/kit.ts";

/** A reply that ended by the model's own choice. */
export const isComplete = (exchange: Exchange): boolean =>
  isFinished(exchange) && exchange.conversation.maxTokens === undefined;

/**
 * Checks the replies that other probes received. Those with a call count, and any in which `wrongIn` finds something.
 * Only when that happened on a single opening are more requested.
 */
export async function review(
  target: Target,
  wrongIn: (exchange: Exchange) => string | false | undefined,
  applies: (exchange: Exchange) => boolean = () => true,
): Promise<Experiment> {
  const look = () => {
    const seen = target
      .received()
      .filter((exchange) => isComplete(exchange) && applies(exchange))
      .map((exchange) => ({ exchange, wrong: wrongIn(exchange) || undefined }));
    return observed(seen.filter(({ exchange, wrong }) => wrong || exchange.turn.calls.length > 0));
  };
  const isThin = ({ trials, fault }: Experiment) => trials.seen.length === 0 || (fault && !trials.missesSpanOpenings);

  // Run alone, the probe must still have seen a turn with calls and one with an answer.
  await attemptOpening(target, twoCalls, 0);
  await ownReplay(target).catch(unlessNoVerdict);
  const first = look();
  const inAnswer = first.fault?.exchange.turn.calls.length === 0;
  const lookAgain = async (attempt: number) => {
    const opening = await attemptOpening(target, twoCalls, attempt);
    if (inAnswer && opening.usable) await target.send(replay(opening));
  };
  if (isThin(first)) await Promise.all([1, 2].map(lookAgain));
  const experiment = look();
  const { trials, fault } = experiment;
  if (trials.seen.length === 0) throw new NoVerdict("no-tool-call", "No finished reply held a call.");
  if (!isThin(experiment)) return experiment;
  const counts = { trials: trials.tally };
  throw new NoVerdict("thin-evidence", `${trials.wrong()} replies showed ${fault?.wrong}, all to one prompt.`, {
    counts,
  });
}
