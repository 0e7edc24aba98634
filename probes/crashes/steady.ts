import {
  Arm,
  breakageIn,
  breaksAlike,
  type Conversation,
  type Exchange,
  type Experiment,
  type Target,
} from "../../src/kit.ts";

/** With any random trouble, all trials break and no control does at most once in 16,000 times. */
const size = 7;

export const isWhole = (exchange: Exchange): boolean => !exchange.refusal && !breakageIn(exchange);

/** A request, and whom to send it to. */
interface Sending {
  target: Target;
  conversation: Conversation;
}

interface Pair {
  trial: Sending;
  twin: Sending;
}

/** The experiment, if every trial is broken and every twin is whole. Ends at the first reply that says otherwise. */
export async function breaksSteadily(
  pairs: Pair[],
  isBroken: (exchange: Exchange) => boolean,
): Promise<(Experiment & { controls: Arm; summary: string }) | undefined> {
  const arm = (side: "trial" | "twin", isWrong: (exchange: Exchange) => boolean) => {
    let draws = 0;
    return new Arm(async () => {
      const { target, conversation } = (pairs[draws++ % pairs.length] as Pair)[side];
      const exchange = await target.send(conversation);
      return { exchange, wrong: isWrong(exchange) ? (breakageIn(exchange) ?? "refused") : undefined };
    });
  };
  const trials = arm("trial", isBroken);
  const controls = arm("twin", (exchange) => !isWhole(exchange));
  for (const count of [1, size]) {
    await controls.fill(count);
    if (controls.misses.length > 0) return undefined;
    await trials.fill(count);
    if (trials.misses.length < count) return undefined;
  }
  const fault = trials.typicalMiss;
  const said = fault?.exchange.refusal?.message;
  const what = said ? `failed with "${said}"` : `came back ${fault?.wrong === "empty" ? "empty" : "cut short"}`;
  return { trials, controls, fault, summary: `${trials.wrong()} ${what}` };
}

/** The exchanges in groups that broke in the same way, the largest first. Only a few are worth an experiment each. */
export function byTrouble(broken: Exchange[]): Exchange[][] {
  const groups: Exchange[][] = [];
  for (const exchange of broken) {
    const group = groups.find(([first]) => first && breaksAlike(first, exchange));
    if (group) group.push(exchange);
    else groups.push([exchange]);
  }
  return groups.sort((one, other) => other.length - one.length).slice(0, 4);
}
