import {
  type Calls,
  type Conversation,
  checkTokens,
  citiesOf,
  compare,
  corroborate,
  type Exchange,
  editTurns,
  extend,
  forEachCall,
  hasTrait,
  mayLackIds,
  NoVerdict,
  newCode,
  observe,
  randomText,
  readCodes,
  remedy,
  type Target,
  type Verdict,
} from "../../src/kit.ts";

export const pairingOutcomes = {
  "pairs-by-id": { status: "pass", title: "Tool results are paired by id" },
  swapped: { status: "fail", defect: "tool-order", title: "Tool results are paired by position, not by id" },
  scrambled: {
    status: "fail",
    defect: "tool-order-scrambled",
    title: "Tool results out of call order give wrong answers",
  },
  "order-rejected": {
    status: "fail",
    defect: "tool-order-refused",
    title: "Tool results out of call order are refused",
  },
  "positional-by-design": {
    status: "warn",
    defect: "tool-order",
    title: "Tool results must be in call order, as the protocol or vendor says",
  },
} as const;

export const pairingImpact =
  "A client that appends results as they finish hands the model one call's data as another's. The reply is a normal 200, so nothing shows that the answer is wrong.";

export type PairingVerdict = Verdict<keyof typeof pairingOutcomes>;

interface Pairing {
  order: number[];
  /** The order, as a word for summaries. */
  named: string;
  /** Gives tool-order's verdict, where this run has one to build on. */
  earlier?: Promise<PairingVerdict | undefined>;
}

/** Sends the results in `order`, under the right ids, and reads which city got which code. */
export async function judgePairing(
  target: Target,
  callsOf: (which: number) => Promise<Calls>,
  { order, named, earlier }: Pairing,
): Promise<PairingVerdict> {
  const [opening, known] = await Promise.all([callsOf(0), earlier]);
  const ids = opening.turn.calls.map(({ id }) => id);
  const hasIds = ids.some(Boolean) || !mayLackIds(target);
  // Empty ids are call-ids' finding, and that order is then all there is follows from it.
  const isLeftToCallIds = ids.includes("") && target.alsoRuns("call-ids");
  if (isLeftToCallIds || (hasIds && new Set(ids.filter(Boolean)).size < ids.length)) {
    throw new NoVerdict("blocked", "The calls have no distinct ids to pair results by.", { blockedBy: "call-ids" });
  }

  const sample = (sentOrder: number[]) => async (which: number) => {
    const calls = await callsOf(which);
    const { conversation, turn, called } = calls;
    const names = citiesOf(calls);
    const codes = names.map(newCode);
    const contents = forEachCall(calls, codes);
    const results = reorder(calls, sentOrder).map((call) => ({ call, content: contents[call] ?? "" }));
    const exchange = await target.send(extend(conversation, turn, { role: "results", results }));
    const answered = readCodes(exchange.turn.text, names, codes);
    const pairs = names.map((key, city) => ({
      key,
      sent: codes[city] ?? "",
      answered: answered[city] ?? null,
      position: results.findIndex(({ call }) => called[call] === key),
    }));
    // A gateway that reorders the calls to suit the results leaves the first one unsigned.
    if (exchange.refusal?.kind === "signature-missing") return { exchange, pairs, wrong: "refused" };
    const byPosition = pairs.every(({ key, answered }) =>
      results.some(({ content }, at) => called[at] === key && content === answered),
    );
    const right = answered.every((code, at) => code === codes[at]);
    return { ...observe(exchange, () => !right && (byPosition ? "swapped" : "scrambled")), pairs };
  };

  const arms = { trial: sample(order), control: sample(order.toSorted()), guessable: true };
  const agreeing = known?.experiment && (await corroborate(target, arms, known.experiment));
  const experiment = agreeing ?? (await compare(target, arms));
  const { trials, controls, fault } = experiment;
  const twins = [
    controls && `${controls.right()} in call order were right`,
    agreeing && `tool-order's ${known.experiment?.trials.seen.length} trials agree`,
  ]
    .filter(Boolean)
    .join(", and ");
  if (!fault)
    return { outcome: "pairs-by-id", experiment, summary: `${trials.right()} ${named} replays were right; ${twins}.` };

  const found = { experiment, remedies: [remedy("sort-results", true)] };
  const { refusal } = fault.exchange;
  if (refusal) {
    const summary = `${trials.wrong("refused")} ${named} replays were refused; ${twins}. It said: ${refusal.message}`;
    return { ...found, summary, outcome: target.wantsCallOrder || !hasIds ? "positional-by-design" : "order-rejected" };
  }
  if (fault.wrong === "scrambled") {
    const summary = `${trials.wrong()} ${named} replays gave wrong or missing codes; ${twins}.`;
    return { ...found, summary, pairs: fault.pairs, outcome: "scrambled", cause: "The server or the model." };
  }
  const summary = `${trials.wrong("swapped")} ${named} replays swapped the codes; ${twins}.`;
  const swap = { ...found, summary, pairs: fault.pairs };
  if (!hasIds)
    return { ...swap, outcome: "positional-by-design", cause: "The calls have no ids, so order is all there is." };
  if (target.wantsCallOrder)
    return { ...swap, outcome: "positional-by-design", cause: "The vendor asks for call order." };
  return {
    ...swap,
    outcome: "swapped",
    cause: (agreeing && known.cause) || (await causeOfSwap(target, fault.exchange)),
  };
}

/**
 * The calls in the order in which their results are sent, given the `order` of the cities. Where the model called for
 * every city again, those results are reordered alike. Any other surplus result keeps its place.
 */
function reorder({ called }: Calls, order: number[]): number[] {
  const callsByCity = citiesOf({ called }).map((city) => [...called.keys()].filter((call) => called[call] === city));
  const rounds = Math.min(...callsByCity.map(({ length }) => length));
  const sent = [...called.keys()];
  for (const [city, calls] of callsByCity.entries()) {
    const replacements = callsByCity[order[city] ?? city] ?? [];
    for (const [round, place] of calls.slice(0, rounds).entries()) sent[place] = replacements[round] ?? place;
  }
  return sent;
}

async function checkIdTokens(target: Target, swapped: Exchange): ReturnType<typeof checkTokens> {
  // A bound signature may cover the ids. Such thinking can be left out altogether, so the check goes without it.
  const base = hasTrait("bound-thinking", target.model)
    ? await target.send(editTurns(swapped.conversation, "all", { kind: "unsign" }))
    : swapped;
  return checkTokens(target, { base, padded: withLongerIds(base.conversation) });
}

async function causeOfSwap(target: Target, swapped: Exchange): Promise<string> {
  // The swap is established, so an outage now must not undo it.
  const tokens = await checkIdTokens(target, swapped).catch(() => "unknown");
  if (tokens === "dropped") {
    return "The server: the ids never reach the model. Longer ids leave the reported input tokens unchanged, while longer results move them.";
  }
  const why =
    tokens === "counted"
      ? "longer ids raise the reported input tokens, so the model may see them"
      : "the reported token counts could not tell which";
  return `The server or the model: ${why}.`;
}

/** Stays within OpenAI's 40 characters where it can, and pads the front, since a signature may follow. */
function withLongerIds(conversation: Conversation): Conversation {
  const change = (id: string) => {
    const extra = randomText("bcdfghjkmnpqrstvwxz0123456789", id.length < 32 ? 40 - id.length : 24);
    return id.replace(/^([a-z]+_)?/, (prefix) => prefix + extra);
  };
  return editTurns(conversation, "all", { kind: "change-ids", change });
}
