import {
  compare,
  defineProbe,
  type Exchange,
  mentions,
  NoVerdict,
  newCode,
  noCall,
  type Observation,
  oneCall,
  ownReplay,
  remedy,
  replay,
  sendOpening,
  type Target,
} from "../../src/kit.ts";
import { acceptance, asControl, carriesSignature, isSigning, unsigned, unsignedReplay } from "./signed.ts";

export default defineProbe({
  id: "signature-store",
  group: "signature",
  severity: "high",
  requirement: "A gateway that keeps signatures for its clients keeps each conversation's apart.",
  method:
    "Three conversations are opened, two of them with the same prompt, and then continued in turn with standard fields only. The control opens and continues one conversation with nothing else under way.",
  impact:
    "Users who send the same prompt at about the same time break each other's conversations, or get each other's data.",
  outcomes: {
    isolated: { status: "pass", title: "Interleaved conversations do not disturb each other" },
    "mixed-up": {
      status: "fail",
      defect: "signature-store",
      title: "Interleaved conversations get each other's signatures",
    },
  },
  provokes: true,
  async run(target) {
    const own = await requireStore(target);
    let set = 12;
    const experiment = await compare(target, {
      trial: () => interleave(target, [set, set++, set++]),
      control: () => target.alone((alone) => interleave(alone, [set++])),
    });
    const { trials, controls, fault } = experiment;
    if (!fault) {
      // Isolation means little where even the unchanged replay is refused.
      await asControl(target, Promise.resolve(own));
      return {
        outcome: "isolated",
        experiment,
        summary: `${trials.right()} sets of interleaved conversations went through.`,
      };
    }
    const what = fault.exchange.refusal ? `It said: ${fault.exchange.refusal.message}` : "One got the other's code.";
    return {
      outcome: "mixed-up",
      experiment,
      remedies: [remedy("one-at-a-time", true)],
      summary: `${trials.wrong()} sets of interleaved conversations broke; ${controls.right()} alone went through. ${what}`,
    };
  },
});

async function requireStore(target: Target): Promise<Exchange> {
  const own = await ownReplay(target);
  if (!isSigning(target, own)) throw unsigned();
  if (!carriesSignature(own.conversation)) return own;

  if (target.supports("native-signatures") || (await unsignedReplay(target)).refusal) {
    throw new NoVerdict("not-applicable", "The client carries the signatures here, so there is no store to test.");
  }
  return own;
}

async function interleave(target: Target, sets: number[]): Promise<Observation> {
  const openings: Exchange[] = [];
  for (const set of sets) {
    const exchange = await sendOpening(target, oneCall, set);
    if (!exchange.usable) return noCall(exchange);
    openings.push(exchange);
  }

  const codes = openings.map(newCode);
  let seen: Observation | undefined;
  for (const [at, opening] of openings.entries()) {
    if (seen?.wrong || seen?.noEvidence) break;
    const exchange = await target.send(replay(opening, codes.slice(at, at + 1), { kind: "unsign" }));
    const foreign = codes.some((code, other) => other !== at && mentions(exchange, code));
    seen = foreign ? { exchange, wrong: "foreign-code" } : acceptance(exchange);
  }
  return seen as Observation;
}
