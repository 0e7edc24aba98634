import {
  attemptOpening,
  blankTurn,
  cities,
  defineProbe,
  edit,
  getCode,
  randomText,
  signsByName,
  type Target,
  type Turn,
  twoCalls,
  user,
} from "../../src/kit.ts";
import { type Calls, judgePairing, mayLackIds, pairingImpact, pairingOutcomes } from "./pairing.ts";

export default defineProbe({
  id: "tool-order-scripted",
  group: "pairing",
  severity: "critical",
  requirement: "Tool results are matched to their calls by id in a history that the client wrote.",
  method:
    "As tool-order, but canary writes the two calls itself, so it also works where the model will not make them. Their ids follow the style of a real call's, and a Gemini model gets the placeholder signature.",
  impact: pairingImpact,
  outcomes: {
    ...pairingOutcomes,
    swapped: { status: "fail", title: "Results of scripted calls are paired by position, not by id" },
  },
  async run(target) {
    const { turn } = await attemptOpening(target, twoCalls, 0);
    const real = turn.calls.length > 0 ? turn : blankTurn;
    const scripts = [0, 1].map((set) => script(target, real, set + 8));
    return judgePairing(target, async (which) => scripts[which] as Calls, { order: [1, 0], named: "reversed" });
  },
});

function script(target: Target, real: Turn, set: number): Calls {
  const signed = signsByName(target.model);
  const called = cities(2, set);
  const [realCall] = real.calls;
  const calls = called.map((city, at) => ({
    id: realCall && !realCall.id && mayLackIds(target) ? realCall.id : idLike(realCall?.id, at),
    name: getCode.name,
    arguments: { city },
  }));
  const written = { ...real, calls: calls.map((call) => ({ ...call, argumentsText: JSON.stringify(call.arguments) })) };
  const conversation = { messages: [user(twoCalls.prompt(called))], tools: [getCode] };
  return { conversation, turn: edit(written, { kind: "script", calls, signed }), called };
}

const alphanumeric = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789";

/** Some models depend on their own id format. Nine letters and digits meet every known rule. */
export function idLike(realId: string | undefined, position: number): string {
  const [, prefix, tail] =
    /^(.*?)([a-z\d]+)$/i.exec(realId?.split(/__thought__|__ts\d|_TSIG_/)[0]?.slice(0, 200) ?? "") ?? [];
  if (tail === undefined) return randomText(alphanumeric, 9);
  if (tail.length < 5) return prefix + tail.replace(/\d*$/, String(position));
  const alphabet = ["0123456789", "0123456789abcdef"].find((each) => [...tail].every((char) => each.includes(char)));
  return `${prefix}${randomText(alphabet ?? alphanumeric, tail.length - 1)}${position}`;
}
