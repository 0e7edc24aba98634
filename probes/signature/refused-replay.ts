import {
  Arm,
  type Conversation,
  compare,
  type Exchange,
  type Experiment,
  isBareCrash,
  isSignatureRefusal,
  NoVerdict,
  noCall,
  oneCall,
  type Remedy,
  remedy,
  replay,
  sendOpening,
  type Target,
  turnsOf,
  type Verdict,
} from "../../src/kit.ts";
import { acceptance, eachOf, goesThrough, tryEdits } from "./signed.ts";

export type SendReplay = (target: Target, which: number) => Promise<Exchange>;

type Outcome = "stripped" | "rejected" | "single-use";

/** Where refusals come and go, any remedy may work once by luck, so each is tried this often. */
const triesAgainstLuck = 6;
const firstReplaysTried = 8;

/** Sets of cities that no other opening asks for, so that no cache or store has seen them. */
const citySets = { newConversation: 21, controls: 22, firstReplays: 23 };

/** Says what it means that unchanged replays were refused, and tries the remedies. */
export async function judgeRefusals(
  target: Target,
  sendReplay: SendReplay,
  replays: Experiment,
  refused: Exchange,
): Promise<Verdict<Outcome>> {
  const namesSignature = isSignatureRefusal(refused);
  const saysMissing = refused.refusal?.kind === "signature-missing";
  const hasUnsignedTurn = turnsOf(refused.conversation).some((turn) => turn.signatures.length === 0);
  const experiment = namesSignature ? replays : await compareWithOpenings(target, sendReplay);
  const someAccepted = experiment.trials.misses.length < experiment.trials.seen.length;
  const summaryWith = (detail = "") =>
    `${experiment.trials.wrong()} unchanged replays were refused${detail}. It said: ${refused.refusal?.message}`;

  // The endpoint keeps the signature itself, and forgets it once it has been used.
  if (someAccepted && hasUnsignedTurn && (await acceptsFirstReplays(target))) {
    const accepted = `${firstReplaysTried} of ${firstReplaysTried} first replays of a turn were accepted`;
    const remedies = [remedy("new-conversation", true)];
    return { outcome: "single-use", experiment, remedies, summary: summaryWith(`, though ${accepted}`) };
  }

  const tries = someAccepted ? triesAgainstLuck : 1;
  const edits = await tryEdits(target, refused, tries);
  const retries = await tryRetries(target, refused, tries);
  // Where refusals come and go, one accepted try says nothing about streaming.
  const unstreamed = target.streamed && !someAccepted ? await tryUnstreamed(target, sendReplay) : [];
  const remedies = [...retries, ...unstreamed, ...edits];

  // Where the error names no signature, an edit that mends the request shows that one was demanded.
  const demandsSignature = namesSignature ? saysMissing : edits.some(({ worked }) => worked);
  if (hasUnsignedTurn && demandsSignature) {
    const summary = summaryWith(" for lack of a signature that the reply never held");
    const cause = "The endpoint leaves the signature out of its reply.";
    return { outcome: "stripped", experiment, remedies, summary, cause };
  }

  // A crash on every replay, with no reason given, cannot be put down to signatures.
  if (!someAccepted && isBareCrash(refused)) throw new NoVerdict("replay-refused", summaryWith());
  const cause = causeOfRejection(refused, experiment);
  return { outcome: "rejected", experiment, remedies, summary: summaryWith(), cause };
}

function causeOfRejection(refused: Exchange, { trials }: Experiment): string | undefined {
  if (refused.refusal?.kind === "signature-missing")
    return "The endpoint does not pass the signature on: the request held it, and it was reported missing.";
  const upstreams = [...new Set(trials.seen.flatMap(({ exchange }) => exchange.served.upstream ?? []))];
  if (upstreams.length > 1) return `Turns are spread over ${upstreams.join(" and ")}.`;
  return isSignatureRefusal(refused) ? undefined : "Not shown: the error does not name the signature.";
}

/** An error that does not name the signature could hit any request, so openings must be shown to go through. */
async function compareWithOpenings(target: Target, sendReplay: SendReplay): Promise<Experiment> {
  const experiment = await compare(target, {
    trial: async (which) => acceptance(await sendReplay(target, which)),
    control: async (which) => acceptance(await sendOpening(target, oneCall, citySets.controls + which)),
    guessable: true,
  });
  if (experiment.fault) return experiment;
  throw new NoVerdict("thin-evidence", "Some replays were refused, but it did not happen again.");
}

/** Whether a turn is accepted the first time that it is replayed. The other trials replay one opening many times. */
async function acceptsFirstReplays(target: Target): Promise<boolean> {
  let citySet = citySets.firstReplays;
  const firstReplays = new Arm(async () => {
    const opening = await sendOpening(target, oneCall, citySet++);
    if (!opening.usable) return noCall(opening);
    return acceptance(await target.send(replay(opening)));
  });
  // One after another, so that a balancer that takes turns sends each replay to another route than its opening.
  for (let size = 1; size <= firstReplaysTried; size++) {
    await firstReplays.fill(size);
    if (firstReplays.misses.length > 0) return false;
  }
  return true;
}

/** Tries the refused request as it is, and a new conversation. */
async function tryRetries(target: Target, refused: Exchange, tries: number): Promise<Remedy[]> {
  const works = (conversation: Conversation) => eachOf(tries, () => goesThrough(target.send(conversation)));
  const opening = await sendOpening(target, oneCall, citySets.newConversation);
  const remedies = [remedy("resend", await works(refused.conversation))];
  if (opening.usable) remedies.push(remedy("new-conversation", await works(replay(opening))));
  return remedies;
}

async function tryUnstreamed(target: Target, sendReplay: SendReplay): Promise<Remedy[]> {
  const worked = await goesThrough(sendReplay(target.inMode(false), 0)).catch(() => undefined);
  return worked === undefined ? [] : [remedy("no-stream", worked)];
}
