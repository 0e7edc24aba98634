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

export type Replay = (target: Target, which: number) => Promise<Exchange>;

/** Where refusals come and go, any remedy may work once by luck. */
const triesByChance = 6;

/** Says what it means that unchanged replays were refused, and tries the remedies. */
export async function judgeRefusals(
  target: Target,
  send: Replay,
  seen: Experiment,
  refused: Exchange,
): Promise<Verdict<"stripped" | "rejected" | "single-use">> {
  const named = isSignatureRefusal(refused);
  const experiment = named ? seen : await againstOpenings(target, send);
  const { trials } = experiment;
  const someAccepted = trials.misses.length < trials.seen.length;
  const undelivered = turnsOf(refused.conversation).some((turn) => turn.signatures.length === 0);
  const were = `${trials.wrong()} unchanged replays were refused`;
  const said = `It said: ${refused.refusal?.message}`;

  if (someAccepted && undelivered && (await worksOnce(target))) {
    const summary = `${were}, though 8 of 8 first replays of a turn were accepted. ${said}`;
    return { outcome: "single-use", experiment, summary, remedies: [remedy("new-conversation", true)] };
  }

  const edits = await tryEdits(target, refused, someAccepted ? triesByChance : 1);
  const remedies = [...(await tryAgain(target, refused, send, someAccepted)), ...edits];
  const isMissing = named ? refused.refusal?.kind === "signature-missing" : edits.some(({ worked }) => worked);
  if (undelivered && isMissing) {
    const summary = `${were} for lack of a signature that the reply never held. ${said}`;
    return {
      outcome: "stripped",
      experiment,
      remedies,
      summary,
      cause: "The endpoint leaves the signature out of its reply.",
    };
  }
  if (!someAccepted && isBareCrash(refused)) throw new NoVerdict("replay-refused", `${were}. ${said}`);
  if (refused.refusal?.kind === "signature-missing") {
    const cause = "The endpoint does not pass the signature on: the request held it, and it was reported missing.";
    return { outcome: "rejected", experiment, remedies, summary: `${were}. ${said}`, cause };
  }
  const upstreams = [...new Set(trials.seen.flatMap(({ exchange }) => exchange.served.upstream ?? []))];
  const unnamed = named ? undefined : "Not shown: the error does not name the signature.";
  const cause = upstreams.length > 1 ? `Turns are spread over ${upstreams.join(" and ")}.` : unnamed;
  return { outcome: "rejected", experiment, remedies, summary: `${were}. ${said}`, cause };
}

/** An error that does not name the signature could hit any request, so openings must be shown to go through. */
async function againstOpenings(target: Target, send: Replay): Promise<Experiment> {
  const experiment = await compare(target, {
    trial: async (which) => acceptance(await send(target, which)),
    control: async (which) => acceptance(await sendOpening(target, oneCall, 22 + which)),
    guessable: true,
  });
  if (experiment.fault) return experiment;
  throw new NoVerdict("thin-evidence", "Some replays were refused, but it did not happen again.");
}

/** A store that forgets what it has handed back refuses only our reuse of an opening. */
async function worksOnce(target: Target): Promise<boolean> {
  let set = 23;
  const firstReplays = new Arm(async () => {
    const exchange = await sendOpening(target, oneCall, set++);
    if (!exchange.usable) return noCall(exchange);
    return acceptance(await target.send(replay(exchange)));
  });
  // One after another, so that a balancer that takes turns sends each replay to another route than its opening.
  for (let size = 1; size <= 8 && firstReplays.misses.length === 0; size++) await firstReplays.fill(size);
  return firstReplays.misses.length === 0;
}

async function tryAgain(target: Target, refused: Exchange, send: Replay, someAccepted: boolean): Promise<Remedy[]> {
  const fresh = await sendOpening(target, oneCall, 21);
  const tries = someAccepted ? triesByChance : 1;
  const works = (conversation: Conversation) => eachOf(tries, () => goesThrough(target.send(conversation)));
  const resent = await works(refused.conversation);
  // Where refusals come and go, one accepted try says nothing about streaming.
  const unstreamed =
    target.streamed && !someAccepted
      ? await goesThrough(send(target.inMode(false), 0)).catch(() => undefined)
      : undefined;
  return [
    remedy("resend", resent),
    ...(fresh.usable ? [remedy("new-conversation", await works(replay(fresh)))] : []),
    ...(unstreamed === undefined ? [] : [remedy("no-stream", unstreamed)]),
  ];
}
