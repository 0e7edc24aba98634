import {
  askForCodes,
  attemptOpening,
  corroborate,
  defineProbe,
  isSignatureRefusal,
  NoVerdict,
  oneCall,
  openSigned,
  ownReplay,
  repeat,
  replay,
  replayAfresh,
  type Scenario,
  sharedTwoSteps,
  type Target,
  takeTwoSteps,
  twoCalls,
  type Verdict,
} from "../../src/kit.ts";
import { acceptedReplays, replayOfTwoCalls } from "../pairing/pooled.ts";
import { judgeRefusals, type SendReplay } from "./refused-replay.ts";
import { acceptance, carriesSignature, isSigning, unsigned } from "./signed.ts";

type Outcome = "accepted" | "gateway-managed" | "stripped" | "rejected" | "single-use";

const textAndCall: Scenario = {
  ...oneCall,
  name: "text and call",
  prompt: (names) =>
    askForCodes(names, "First say in one short sentence what you will do, and call get_code in the same turn."),
  usable: ({ turn }) => turn.text.trim() !== "",
};

const replayOf =
  (scenario: Scenario): SendReplay =>
  async (target, which) =>
    target.send(replay(await openSigned(target, scenario, which)));

const firstOfTwoCalls: SendReplay = async (target, which) => {
  const pooled = await replayOfTwoCalls(target);
  return pooled && carriesSignature(pooled.conversation) ? pooled : replayOf(twoCalls)(target, which);
};

/** With two routes that refuse each other's signatures, eight replays miss the other route once in 256 runs. */
const routeTries = 8;

export default defineProbe({
  id: "signature-replay",
  group: "signature",
  severity: "critical",
  essential: true,
  requirement: "An assistant turn that is sent back exactly as it was received is accepted.",
  method:
    "A turn with a tool call is replayed whole, unknown fields included, with its result. A signing model's is replayed eight times, which finds a gateway whose routes refuse each other's signatures.",
  impact: "The agent's second request gets a 400 that no correct client can avoid, so tools cannot be used.",
  outcomes: {
    accepted: { status: "pass", title: "Signatures are delivered and accepted back" },
    "gateway-managed": { status: "pass", title: "No signature is delivered, and none is demanded" },
    stripped: { status: "fail", defect: "signature-stripped", title: "Signatures are demanded but never delivered" },
    rejected: { status: "fail", defect: "signature-replay", title: "The endpoint refuses its own signed turns" },
    "single-use": {
      status: "warn",
      defect: "signature-single-use",
      title: "A kept signature is forgotten once it has been used",
    },
  },
  dependsOn: ["reply-arguments-type", "call-ids-refused", "signature-store"],
  run: basic,
  variants: {
    parallel: { run: (target) => variant(target, replayOf(twoCalls), firstOfTwoCalls) },
    "text-plus-call": { run: (target) => variant(target, replayOf(textAndCall)) },
    sequential: { run: (target) => variant(target, takeTwoSteps, sharedTwoSteps) },
    streamed: { streamed: true, run: (target) => variant(target, replayAfresh, ownReplay, target.inMode(false)) },
  },
});

function basic(target: Target): Promise<Verdict<Outcome>> {
  return target.shared("signature replay", (sharer) => judge(sharer, replayAfresh, ownReplay, true));
}

/** One replay will do, unless refusals come and go, when one would pass or fail by luck. */
async function variant(target: Target, send: SendReplay, shared = send, basicMode = target): Promise<Verdict<Outcome>> {
  const first = await basic(basicMode).catch(() => undefined);
  if (first?.outcome === "single-use") throw new NoVerdict("blocked", first.summary, { blockedBy: "signature-replay" });
  const isRefused = first?.outcome === "rejected" || first?.outcome === "stripped";
  return (isRefused && (await refusedAlike(target, send, first))) || judge(target, send, shared, isRefused);
}

/** Where every plain replay is refused, two more refusals of that kind need no new search for cause and remedies. */
async function refusedAlike(
  target: Target,
  send: SendReplay,
  basic: Verdict<Outcome>,
): Promise<Verdict<Outcome> | undefined> {
  if (!basic.experiment) return undefined;
  const trial = async (which: number) => acceptance(await send(target, which));
  const control = async () => ({ exchange: await attemptOpening(target, twoCalls, 0) });
  const experiment = await corroborate(target, { trial, control }, basic.experiment);
  const said = experiment?.fault?.exchange.refusal?.message;
  return experiment && { ...basic, experiment, summary: `2 of 2 unchanged replays were refused. It said: ${said}` };
}

/** `shared` gives the first trial, where other probes need the same replay. */
async function judge(
  target: Target,
  send: SendReplay,
  shared: SendReplay,
  thorough: boolean,
): Promise<Verdict<Outcome>> {
  const first = await shared(target, 0);
  if (!isSigning(target, first)) throw unsigned();
  // The pairing trials send signed turns back unchanged, so they are trials here too.
  const pooled = shared === ownReplay && thorough ? await acceptedReplays(target) : [];
  const unused = [...pooled.filter((each) => isSigning(target, each)), first];
  const trial = async (which: number) => acceptance(unused.pop() ?? (await send(target, which)));
  const experiment = await repeat(target, trial, thorough ? routeTries : 1);
  const { trials, fault } = experiment;
  if (!fault) {
    const summary = `${trials.right()} unchanged replays were accepted`;
    return trials.seen.some(({ exchange }) => carriesSignature(exchange.conversation))
      ? { outcome: "accepted", experiment, summary: `${summary}.` }
      : { outcome: "gateway-managed", experiment, summary: `${summary}, though no signature was delivered.` };
  }

  // Where only one form of turn is refused, and not over its signature, that is for valid-history to report.
  const { refusal } = fault.exchange;
  if (refusal?.kind === "context-length" || (!thorough && !isSignatureRefusal(fault.exchange))) {
    throw new NoVerdict(
      "replay-refused",
      `${trials.wrong()} replays were refused, but not over a signature: ${refusal?.message}`,
    );
  }
  return judgeRefusals(target, send, experiment, fault.exchange);
}
