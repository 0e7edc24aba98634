import {
  askForCodes,
  defineProbe,
  type Exchange,
  isSignatureRefusal,
  NoVerdict,
  oneCall,
  open,
  remedy,
  repeat,
  replay,
  type Scenario,
  sendOpening,
  sharedTwoSteps,
  type Target,
  takeTwoSteps,
  turnsOf,
  twoCalls,
  type Verdict,
} from "../../src/kit.ts";
import {
  acceptance,
  carriesSignature,
  isRefused,
  isSigning,
  ownReplay,
  probesOfChanges,
  tryEdits,
  unsigned,
} from "./signed.ts";

type Outcome = "accepted" | "gateway-managed" | "stripped" | "rejected";
type Replay = (target: Target, which: number) => Promise<Exchange>;

const textAndCall: Scenario = {
  ...oneCall,
  name: "text and call",
  prompt: (names) =>
    askForCodes(names, "First say in one short sentence what you will do, and call get_code in the same turn."),
  usable: ({ turn }) => turn.text.trim() !== "",
};

const replayOf =
  (scenario: Scenario): Replay =>
  async (target, which) =>
    target.send(replay(await open(target, scenario, which)));

/** With two routes that refuse each other's signatures, eight replays miss the other route once in 256 runs. */
const routeTries = 8;

export default defineProbe({
  id: "signature-replay",
  group: "signature",
  severity: "critical",
  requirement: "An assistant turn that is sent back exactly as it was received is accepted.",
  method:
    "A turn with a tool call is replayed whole, unknown fields included, with its result. A signing model's is replayed eight times, which finds a gateway whose routes refuse each other's signatures.",
  impact: "The agent's second request gets a 400 that no correct client can avoid, so tools cannot be used.",
  outcomes: {
    accepted: { status: "pass", title: "Signatures are delivered and accepted back" },
    "gateway-managed": { status: "pass", title: "No signature is delivered, and none is demanded" },
    stripped: { status: "fail", title: "Signatures are demanded but never delivered" },
    rejected: { status: "fail", title: "The endpoint refuses its own signatures" },
  },
  undermines: { outcomes: ["stripped", "rejected"], withdraws: probesOfChanges },
  run: basic,
  variants: {
    parallel: { run: (target) => variant(target, replayOf(twoCalls)) },
    "text-plus-call": { run: (target) => variant(target, replayOf(textAndCall)) },
    sequential: { run: (target) => variant(target, takeTwoSteps, sharedTwoSteps) },
    streamed: { streamed: true, run: (target) => variant(target, replayOf(oneCall), ownReplay, target.inMode(false)) },
  },
});

function basic(target: Target): Promise<Verdict<Outcome>> {
  return target.shared("signature replay", (sharer) => judge(sharer, replayOf(oneCall), ownReplay, routeTries));
}

/** One replay will do, unless refusals come and go, when one would pass or fail by luck. */
async function variant(target: Target, send: Replay, shared = send, basicMode = target): Promise<Verdict<Outcome>> {
  const first = await basic(basicMode).catch(() => undefined);
  return judge(target, send, shared, first?.outcome === "rejected" ? routeTries : 1);
}

/** `shared` gives the first trial, where other probes need the same replay. */
async function judge(target: Target, send: Replay, shared: Replay, tries: number): Promise<Verdict<Outcome>> {
  const unused = [await shared(target, 0)];
  if (!unused.some((first) => isSigning(target, first))) throw unsigned();
  const experiment = await repeat(
    target,
    async (which) => acceptance(unused.pop() ?? (await send(target, which))),
    tries,
  );
  const { trials, fault } = experiment;
  if (!fault) {
    const summary = `${trials.right()} unchanged replays were accepted`;
    return trials.seen.some(({ exchange }) => carriesSignature(exchange.conversation))
      ? { outcome: "accepted", experiment, summary: `${summary}.` }
      : { outcome: "gateway-managed", experiment, summary: `${summary}, though no signature was delivered.` };
  }

  const { exchange } = fault;
  const edits = await tryEdits(target, exchange);
  const said = exchange.refusal?.message;
  // A refusal that does not name the signature is about it only if the placeholder cures it.
  const someAccepted = trials.misses.length < trials.seen.length;
  if (!isSignatureRefusal(exchange) && (someAccepted || !edits.some(({ worked }) => worked))) {
    throw new NoVerdict("replay-refused", `${trials.wrong()} replays were refused, but not over a signature: ${said}`);
  }

  const remedies = [...(await tryAgain(target, exchange, send, someAccepted)), ...edits];
  const undelivered = turnsOf(exchange.conversation).some((turn) => turn.signatures.length === 0);
  if (undelivered && exchange.refusal?.kind !== "signature-invalid") {
    const summary = `${trials.wrong()} unchanged replays were refused for lack of a signature that the reply never held. It said: ${said}`;
    return {
      outcome: "stripped",
      experiment,
      remedies,
      summary,
      cause: "The endpoint leaves the signature out of its reply.",
    };
  }
  const upstreams = [...new Set(trials.seen.flatMap((seen) => seen.exchange.served.upstream ?? []))];
  const cause = upstreams.length > 1 ? `Turns are spread over ${upstreams.join(" and ")}.` : undefined;
  const summary = `${trials.wrong()} unchanged replays were refused. It said: ${said}`;
  return { outcome: "rejected", experiment, remedies, summary, cause };
}

async function tryAgain(target: Target, refused: Exchange, send: Replay, someAccepted: boolean) {
  const works = async (sent: Promise<Exchange>) => !isRefused(await sent);
  const fresh = await sendOpening(target, oneCall, 21);
  const resent = await Promise.all(
    Array.from({ length: someAccepted ? 6 : 1 }, () => works(target.send(refused.conversation))),
  );
  const unstreamed = target.streamed ? await works(send(target.inMode(false), 0)).catch(() => undefined) : undefined;
  return [
    remedy("resend", resent.includes(true)),
    ...(fresh.usable ? [remedy("new-conversation", await works(target.send(replay(fresh))))] : []),
    ...(unstreamed === undefined ? [] : [remedy("no-stream", unstreamed)]),
  ];
}
