import {
  type BreachKind,
  breaksSdk,
  type Exchange,
  NoVerdict,
  observed,
  type Target,
  unlessDocumented,
  type Verdict,
} from "../../src/kit.ts";

/** A single breach is looked into by sending its request again, this many times at each step. */
const resends = [1, 2, 5, 8];

export const answered = (target: Target): Exchange[] => target.received().filter(({ refusal }) => !refusal);

const breachIn = ({ breaches }: Exchange, kind: BreachKind) => breaches?.find((breach) => breach.kind === kind);

/** Many breaches need a certain kind of reply, such as one with two calls. Rates are taken among replies of that kind. */
const formOf = ({ turn, stop }: Exchange): string =>
  [Math.min(turn.calls.length, 2), turn.text !== "", stop === "length"].join();

interface Suspicion<Kind> {
  kind: Kind;
  /** The replies that show it, and those that could have. */
  showing: [Exchange, ...Exchange[]];
  alike: Exchange[];
  isProven: boolean;
}

/**
 * The gravest of `kinds` that the replies received so far show twice. It costs requests only where one shows it once,
 * and ends the probe if that stays the only time.
 */
export async function findBreach<Kind extends BreachKind>(
  target: Target,
  kinds: Record<Kind, unknown>,
  applies: (exchange: Exchange) => boolean = () => true,
): Promise<Verdict<Kind | "documented"> | undefined> {
  const rank = (kind: Kind) => (target.omissions[kind] ? 2 : breaksSdk(kind) ? 0 : 1);
  const gravestFirst = (Object.keys(kinds) as Kind[]).sort((one, other) => rank(one) - rank(other));
  const look = () => {
    const replies = answered(target).filter(applies);
    return gravestFirst.flatMap((kind) => suspect(kind, replies) ?? []);
  };

  let suspicions = look();
  for (const count of resends) {
    const [gravest] = suspicions;
    if (!gravest || gravest.isProven) break;
    await Promise.all(Array.from({ length: count }, () => target.send(gravest.showing[0].conversation)));
    suspicions = look();
  }
  const found = suspicions.find(({ isProven }) => isProven) ?? suspicions[0];
  if (!found) return undefined;

  const { kind, showing, alike, isProven } = found;
  const { expected = "", actual = "" } = breachIn(showing[0], kind) ?? {};
  const experiment = observed(alike.map((exchange) => ({ exchange, wrong: breachIn(exchange, kind)?.kind })));
  const replies = target.streamed ? "streams" : "replies";
  const summary = `${experiment.trials.wrong()} such ${replies} broke the protocol. Expected: ${expected}. Found: ${actual}.`;
  if (!isProven)
    throw new NoVerdict("thin-evidence", `${summary} It did not happen again.`, {
      counts: { trials: experiment.trials.tally },
    });
  return unlessDocumented(target, kind, { outcome: kind, experiment, summary, contrast: { expected, actual } });
}

function suspect<Kind extends BreachKind>(kind: Kind, replies: Exchange[]): Suspicion<Kind> | undefined {
  let candidates = replies;
  // The network can cut off a closing event, so its lack counts only where no stream of that form ever has one.
  if (kind === "missing-end") {
    const ended = new Set(replies.filter((reply) => !breachIn(reply, kind)).map(formOf));
    candidates = replies.filter((reply) => !ended.has(formOf(reply)));
  }
  const [first, ...others] = candidates.filter((reply) => breachIn(reply, kind));
  if (!first) return undefined;
  const showing: Suspicion<Kind>["showing"] = [first, ...others];
  const forms = new Set(showing.map(formOf));
  const alike = replies.filter((reply) => forms.has(formOf(reply)));
  return { kind, showing, alike, isProven: showing.length >= (kind === "missing-end" ? 12 : 2) };
}
