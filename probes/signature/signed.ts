import {
  askForCodes,
  type Conversation,
  cities,
  type Exchange,
  type Experiment,
  editTurns,
  extend,
  hasTrait,
  isGemini,
  isSignatureRefusal,
  NoVerdict,
  type Observation,
  observed,
  ownReplay,
  type Remedy,
  remedy,
  signsByName,
  type Target,
  turnsOf,
  user,
} from "../../src/kit.ts";

// What the signature probes share. They measure whether a request is accepted, so the answer's content plays no part.

/** Where unchanged replays are refused too, a refusal cannot be put down to a change in one. */
export const spoilReplays = ["signature-store", "signature-stripped", "signature-replay", "signature-single-use"];

export const isRefused = ({ refusal }: Exchange): boolean => refusal !== undefined && refusal.kind !== "bad-generation";

export const goesThrough = async (sent: Promise<Exchange>): Promise<boolean> => !isRefused(await sent);

export const eachOf = (tries: number, attempt: () => Promise<boolean>): Promise<boolean[]> =>
  Promise.all(Array.from({ length: tries }, attempt));

export function acceptance(exchange: Exchange): Observation {
  if (isRefused(exchange)) return { exchange, wrong: exchange.refusal?.kind };
  const { turn, stop } = exchange;
  if (turn.text || turn.calls.length > 0 || stop === "length") return { exchange };
  return { exchange, noEvidence: new NoVerdict("thin-evidence", "The replies were empty, which is no acceptance.") };
}

export const carriesSignature = (conversation: Conversation): boolean =>
  turnsOf(conversation).some((turn) => turn.signatures.length > 0);

export function isSigning(target: Target, replayed: Exchange): boolean {
  if (hasTrait("never-signs", target.model)) return false;
  return carriesSignature(replayed.conversation) || isSignatureRefusal(replayed) || signsByName(target.model);
}

/** An accepted replay by a signing model: the control for every change to a signature. */
export async function asControl(target: Target, replayed: Promise<Exchange> = ownReplay(target)): Promise<Exchange> {
  const exchange = await replayed;
  if (!isSigning(target, exchange)) throw unsigned();
  if (!isRefused(exchange)) return exchange;
  throw new NoVerdict(
    "replay-refused",
    `${target.provider} refuses the unchanged replay: ${exchange.refusal?.message}`,
  );
}

export const unsigned = (summary = "No signature was seen, and none was demanded."): NoVerdict =>
  new NoVerdict("unsigned", summary);

/** The unchanged replay as a careless client would rebuild it. */
export function unsignedReplay(target: Target): Promise<Exchange> {
  return target.shared("unsigned replay", async (sharer) => {
    const { conversation } = await ownReplay(sharer);
    return sharer.send(editTurns(conversation, "all", { kind: "unsign" }));
  });
}

/** The conversation of `answered`, its answer, and a new question. */
export function nextTurn(answered: Exchange): Conversation {
  if (answered.turn.calls.length > 0 || !answered.turn.text) {
    throw new NoVerdict("weak-model", "The model did not finish its turn with an answer.");
  }
  return extend(answered.conversation, answered.turn, user(askForCodes(cities(1, 20))));
}

/** Tries what a client can change in a refused request. */
export async function tryEdits(target: Target, { conversation, refusal }: Exchange, tries = 1): Promise<Remedy[]> {
  const works = (edited: Conversation) => eachOf(tries, () => goesThrough(target.send(edited)));
  const hasEarlierTurn = conversation.messages.findLastIndex(({ role }) => role === "user") > 0;
  const byGoogle = isGemini(target.model) || /thought.?signature/i.test(refusal?.message ?? "");
  const takesDummy = target.supports("signed-parts") || (byGoogle && !target.supports("native-signatures"));
  const [stripped, dummied] = await Promise.all([
    hasEarlierTurn && works(editTurns(conversation, "earlier", { kind: "unsign" })),
    takesDummy && works(editTurns(conversation, "all", { kind: "dummy-signature" })),
  ]);
  return [
    ...(hasEarlierTurn ? [remedy("strip-earlier-signatures", stripped)] : []),
    ...(takesDummy ? [remedy("dummy-signature", dummied)] : []),
  ];
}

export interface JudgedChange {
  refusal: string | undefined;
  experiment: Experiment;
  remedies: Remedy[];
}

/** Judges a changed history. `harmful` is which answer is bad. */
export async function judgeChange(
  target: Target,
  sent: Exchange,
  control: Exchange,
  harmful: "refusal" | "acceptance" | "neither",
): Promise<JudgedChange> {
  const first = acceptance(sent);
  if (first.noEvidence) throw first.noEvidence;
  const judge = (...tries: Exchange[]) => {
    const wrong = harmful === (first.wrong ? "refusal" : "acceptance") ? harmful : undefined;
    return observed(
      tries.map((exchange) => ({ exchange, wrong })),
      [{ exchange: control }],
    );
  };
  if (!first.wrong) return { refusal: undefined, experiment: judge(first.exchange), remedies: [] };

  // A refusal reaches a probe only after the request was sent again and refused again.
  const remedies = [remedy("resend", false), ...(await tryEdits(target, first.exchange))];
  return { refusal: first.exchange.refusal?.message, experiment: judge(first.exchange, first.exchange), remedies };
}
