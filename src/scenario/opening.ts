import { type Call, type Conversation, type Tool, user } from "../conversation/conversation.ts";
import { type Exchange, isFinished } from "../conversation/exchange.ts";
import { hasTrait, isClaude } from "../conversation/models.ts";
import { NoVerdict, type Target } from "../experiment/probe.ts";
import { string } from "../json.ts";
import { listed } from "../text.ts";

// The access-code scenario, which most probes start from. It matches the published test, so findings compare.

export const getCode: Tool = {
  name: "get_code",
  description: "Returns the access code of one city.",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};

const cityNames = `Paris Tokyo Cairo Lima Oslo Sydney Madrid Nairobi Seoul Vienna Toronto Dublin Lisbon Jakarta Athens
  Berlin Havana Warsaw Manila Prague Ottawa Hanoi Rome Denver Zurich Quito Mumbai Boston Ankara Milan Dakar`.split(
  /\s+/,
);

/** The `set`th group of cities. Set 0 begins with Paris and Tokyo. */
export function cities(count: number, set: number): string[] {
  return Array.from({ length: count }, (_, at) => cityNames[(set * 3 + at) % cityNames.length] ?? "");
}

const answerForm = (names: string[]): string => names.map((name) => `${name}=<code>`).join(", ");

export interface Scenario {
  /** Openings of the same name are shared. */
  name: string;
  cityCount: number;
  /** How many of the cities the first turn should call for. */
  callCount: number;
  prompt(cities: string[]): string;
  /** Further conditions on a turn. */
  usable?(exchange: Exchange): boolean;
}

/** `how` is an instruction on how to make the calls, and `then` one on what else to answer. */
export function askForCodes(names: string[], how?: string, then = ""): string {
  const several = names.length > 1;
  const task = `Get the access ${several ? "codes" : "code"} for ${listed(names)}.`;
  // Without "once" and "wait", a small model goes on calling until the token cap.
  const manner = how ?? (several ? "Call get_code once for every city, in parallel, and wait." : "Call get_code.");
  // Told only to "then answer", a small model skips the call and writes it into the answer.
  const when = several ? "When the results have come back" : "When its result has come back";
  return `${task} ${manner} ${when}, answer in exactly this form: ${answerForm(names)}${then}`;
}

export const oneCall: Scenario = { name: "one", cityCount: 1, callCount: 1, prompt: askForCodes };
export const twoCalls: Scenario = { name: "two", cityCount: 2, callCount: 2, prompt: askForCodes };
export const threeCalls: Scenario = { name: "three", cityCount: 3, callCount: 3, prompt: askForCodes };

/** A turn that calls for codes, real or scripted, and the request before it. */
export interface Calls extends Pick<Exchange, "conversation" | "turn"> {
  /** The city of each call, in call order, or "" where it asks for none of the prompt's. */
  called: string[];
}

/** The cities that were called for, each once, in call order. */
export const citiesOf = ({ called }: Pick<Calls, "called">): string[] => [...new Set(called.filter(Boolean))];

/** A real assistant turn, and the request that drew it. */
export interface Opening extends Exchange, Calls {
  cities: string[];
  /** It holds the calls that were asked for, and no others. */
  usable: boolean;
  /** It holds them among repeated or extra calls, and serves where the model gives nothing better. */
  hasSurplus: boolean;
}

export async function sendOpening(
  target: Target,
  scenario: Scenario,
  set: number,
  extra?: Partial<Conversation>,
): Promise<Opening> {
  const names = cities(scenario.cityCount, set);
  const exchange = await target.send({ messages: [user(scenario.prompt(names))], tools: [getCode], ...extra });
  const called = calledCities(exchange, names);
  const serves =
    citiesOf({ called }).length === scenario.callCount &&
    exchange.turn.calls.every(isWellFormed) &&
    isFinished(exchange) &&
    (scenario.usable?.(exchange) ?? true);
  const isExact = called.length === scenario.callCount;
  return { ...exchange, called, cities: names, usable: serves && isExact, hasSurplus: serves && !isExact };
}

/** An endpoint may fairly refuse the replay of any other call. */
const isWellFormed = (call: Call): boolean => call.name === getCode.name && string(call.arguments?.city) !== undefined;

/** For each call, which of `names` it asks for, or "" for anything else. */
function calledCities({ turn }: Exchange, names: string[]): string[] {
  return turn.calls.map((call) => {
    const asked = call.name === getCode.name ? string(call.arguments?.city)?.toLowerCase() : undefined;
    return names.find((name) => asked?.includes(name.toLowerCase())) ?? "";
  });
}

/** The `attempt`th try at a scenario, shared by all probes. No two have the same prompt, streamed or not. */
export function attemptOpening(target: Target, scenario: Scenario, attempt: number): Promise<Opening> {
  const set = setOf(target, attempt);
  return target.shared(`${scenario.name} ${attempt}`, (sharer) => sendOpening(sharer, scenario, set));
}

export const patience = 3;
const maxAttempts = 6;
const setOf = (target: Target, attempt: number) => attempt + (target.streamed ? maxAttempts : 0);

/** The first (0) or second (1) usable opening, or else one with surplus calls. Where a model gives only one, both are that one. */
export async function open(target: Target, scenario: Scenario, which = 0): Promise<Opening> {
  const tried: Opening[] = [];
  const usable: Opening[] = [];
  while (usable.length <= which && tried.length < (usable.length > 0 ? maxAttempts : patience)) {
    const opening = await attemptOpening(target, scenario, tried.length);
    tried.push(opening);
    if (opening.usable) usable.push(opening);
  }
  const serving = [...usable, ...tried.filter(({ hasSurplus }) => hasSurplus)];
  const [first] = serving;
  if (!first) throw noOpening(scenario, tried);
  if (serving[which]) return serving[which];
  // No other cities drew the calls, so the prompt that did is asked again.
  const set = setOf(target, tried.indexOf(first));
  const again = await target.shared(`${scenario.name} again`, (sharer) => sendOpening(sharer, scenario, set));
  return again.usable || again.hasSurplus ? again : first;
}

const isSigned = ({ turn }: Exchange): boolean => turn.signatures.length > 0;

/** As `open`, but a signed turn if one can be had. Some models sign only when they chose to think. */
export async function openSigned(target: Target, scenario: Scenario, which = 0): Promise<Opening> {
  const plain = await open(target, scenario, which);
  const maySign =
    isSigned(plain) ||
    isClaude(target.model) ||
    hasTrait("reasoning-effort", target.model) ||
    target.received().some(isSigned);
  const signed: Opening[] = [];
  for (let attempt = 0; maySign && signed.length <= which && attempt < maxAttempts; attempt++) {
    const opening = await attemptOpening(target, scenario, attempt);
    if ((opening.usable || opening.hasSurplus) && isSigned(opening)) signed.push(opening);
  }
  return signed[which] ?? (isSigned(plain) ? plain : (signed[0] ?? plain));
}

export function noOpening({ callCount }: Scenario, tried: Opening[]): NoVerdict {
  const tries = `in ${tried.length} tries`;
  const refusal = tried.find(({ refusal }) => refusal)?.refusal;
  if (refusal && tried.every((each) => each.refusal && each.refusal.kind !== "bad-generation"))
    return new NoVerdict("unsupported", `The conversation's first request was refused: ${refusal.message}`);
  if (tried.every(({ stop }) => stop === "length")) {
    return new NoVerdict("thin-evidence", "The model's first turns were cut by the token cap. Raise it in `body`.");
  }
  if (tried.every(({ stop }) => stop === "other")) {
    return new NoVerdict("thin-evidence", `The model finished no first turn ${tries}: ${tried[0]?.stopReason}`);
  }
  if (callCount > 1 && tried.some(({ called }) => called.some(Boolean))) {
    return new NoVerdict("no-parallel-calls", `The model did not make the ${callCount} calls in one turn ${tries}.`);
  }
  return new NoVerdict("no-tool-call", `The model did not make the call as asked ${tries}.`);
}
