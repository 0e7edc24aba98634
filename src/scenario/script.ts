// Turns that canary writes itself, for a model that will not make the calls.

import { blankTurn, type Turn, user } from "../conversation/conversation.ts";
import { edit } from "../conversation/edits.ts";
import { isGemini, signsByName } from "../conversation/models.ts";
import { NoVerdict, type Target } from "../experiment/probe.ts";
import { randomText } from "./codes.ts";
import { attemptOpening, type Calls, cities, getCode, open, type Scenario, twoCalls } from "./opening.ts";
import { replay } from "./replay.ts";

/** Gemini has not always issued ids, and its compatible endpoint then sends empty ones. */
export const mayLackIds = (target: Target): boolean => !target.supports("call-ids") || isGemini(target.model);

/** Scripted turns start at these cities, which the first real openings do not use. */
const firstSet = 8;

/** The first (0) or second (1) scripted opening, in the style of a real turn where the model gave one. */
export function script(target: Target, scenario: Scenario, which = 0): Promise<Calls> {
  return target.shared(`${scenario.name} scripted ${which}`, async (sharer) => {
    const { turn } = await attemptOpening(sharer, twoCalls, 0);
    const names = cities(scenario.cityCount, firstSet + which);
    const called = names.slice(0, scenario.callCount);
    return {
      conversation: { messages: [user(scenario.prompt(names))], tools: [getCode] },
      turn: writeTurn(sharer, turn.calls.length > 0 ? turn : blankTurn, called),
      called,
    };
  });
}

/** As `open`, for a probe that tests only what comes after the calls. If the model will not make them, canary does. */
export async function openOrScript(target: Target, scenario: Scenario, which = 0): Promise<Calls> {
  try {
    return await open(target, scenario, which);
  } catch (error) {
    const modelDeclined = error instanceof NoVerdict && ["no-tool-call", "no-parallel-calls"].includes(error.outcome);
    if (!modelDeclined) throw error;
    const scripted = await script(target, scenario, which);
    // An endpoint may refuse a turn that it did not write. That must not be held against the change under test.
    const { refusal } = await target.shared(`${scenario.name} scripted ${which} replay`, (sharer) =>
      sharer.send(replay(scripted)),
    );
    if (!refusal) return scripted;
    throw new NoVerdict(error.outcome, `${error.message} A scripted turn was refused: ${refusal.message}`);
  }
}

function writeTurn(target: Target, real: Turn, called: string[]): Turn {
  const [realCall] = real.calls;
  const calls = called.map((city, at) => ({
    id: realCall && !realCall.id && mayLackIds(target) ? realCall.id : idLike(realCall?.id, at),
    name: getCode.name,
    arguments: { city },
  }));
  const written = { ...real, calls: calls.map((call) => ({ ...call, argumentsText: JSON.stringify(call.arguments) })) };
  return edit(written, { kind: "script", calls, signed: signsByName(target.model) });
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
