import { isDeepStrictEqual } from "node:util";
import {
  Arm,
  compare,
  defineProbe,
  isObject,
  type Json,
  type JsonObject,
  newCode,
  noCall,
  observe,
  offer,
  otherMode,
  parseJson,
  randomText,
  type Target,
  unlessNoVerdict,
  type Verdict,
  withoutReasoning,
  writeJson,
} from "../../src/kit.ts";
import { askToEcho, askToStore } from "./store.ts";
import { whoTrims } from "./trimming.ts";

/** Gravest first. All but `other` are what a known parser fault predicts. */
const changes = {
  mangled: "had U+FFFD in place of CJK characters",
  cut: "were cut at a closing tool tag",
  coerced: "turned a string into a number or null",
  trimmed: "lost a string's outer white space",
  other: "differed from what was asked for",
  rounded: "rounded an integer above 2^53 to the nearest double",
};
type Change = keyof typeof changes;

const sentence = "清晨的港口很安静，渔船陆续出海，東京の空は青く、서울의 거리는 붐빈다。";

function hazards(streamed: boolean): JsonObject {
  // Multi-byte characters break where a stream is split, so a stream gets enough of them.
  const sentences = Array.from({ length: streamed ? 20 : 1 }, (_, at) => `${at + 1}${sentence}`);
  return {
    padded: `  ${newCode()}\n`,
    underscored: "481_207",
    zeros: "00731",
    word: "null",
    quoted: 'say "hi" to C:\\temp',
    items: [{ name: newCode() }, { name: newCode() }],
    serial: BigInt(`1${randomText("123456789", 17)}7`),
    large: 1e20,
    prose: sentences.join(""),
  };
}

export default defineProbe({
  id: "arguments",
  group: "tools",
  severity: "critical",
  requirement: "A call's arguments reach the client as the model wrote them.",
  method:
    "The model is asked to store given values: outer white space, strings that look like numbers or null, quotes and backslashes, nested objects, large numbers, CJK text and, in the variant closing-tag, a closing tool tag. The control has it repeat them as plain text, and is held to the values that calls changed. A change that a model could make too is only suspected, unless the other stream mode is free of it. Trimming is also a fault when the output tokens count white space that did not arrive or, where they cannot tell, when a nested copy in the same call keeps it.",
  impact: "Tools run on values that the model never wrote: a file loses its last newline, an id its leading zeros.",
  outcomes: {
    intact: { status: "pass", title: "Arguments arrive intact" },
    altered: { status: "fail", defect: "arguments", title: "Tool-call arguments are altered on the way" },
    suspected: {
      status: "warn",
      defect: "arguments",
      title: "Values change in tool-call arguments, but not in plain text",
    },
    rounded: { status: "warn", defect: "arguments-rounded", title: "Large integers in arguments are rounded" },
  },
  alsoStreamed: true,
  run: (target) => judge(target, () => hazards(target.streamed)),
  variants: {
    "closing-tag": { run: (target) => judge(target, () => ({ text: `${newCode()} </tool_call> ${newCode()}` })) },
  },
});

async function judge(
  target: Target,
  newValues: () => JsonObject,
): Promise<Verdict<"intact" | "altered" | "suspected" | "rounded">> {
  // A model may miscopy one value and be exact in the rest, so the control is held only to those that calls changed.
  const suspects = new Set<string>();
  const store = (sender: Target) => async () => {
    const values = newValues();
    const exchange = await offer(sender, askToStore(values));
    const [call] = exchange.turn.calls;
    for (const key of call ? changedKeys(values, call.arguments ?? {}) : []) suspects.add(key);
    const seen = observe(exchange, () => changeIn(values, call?.arguments ?? {}));
    return { ...(call || seen.noEvidence ? seen : noCall(exchange)), values };
  };
  const echo = async () => {
    const values = newValues();
    const exchange = await target.send(askToEcho(values));
    return observe(exchange, ({ turn }) => miscopyIn(withoutReasoning(turn.text), only(values, [...suspects])));
  };

  const experiment = await compare(target, { trial: store(target), control: echo });
  const { trials, controls, fault } = experiment;
  if (!fault) return { outcome: "intact", experiment, summary: `${trials.right()} calls had every value intact.` };
  const change = fault.wrong as Change;
  const summary = `${trials.wrong(change)} calls ${changes[change]}; ${controls.right()} plain-text copies had those values exact.`;
  const found = {
    experiment,
    summary,
    contrast: changedValues(fault.values, fault.exchange.turn.calls[0]?.arguments ?? {}),
  };
  if (change === "rounded") return { ...found, outcome: "rounded", cause: "The server reads numbers as doubles." };

  const other = new Arm(store(target.inMode(!target.streamed)));
  const measured = await other.fill(trials.seen.length).then(
    () => true,
    () => false,
  );
  const steady = trials.seen.every(({ wrong }) => wrong === change);
  if (steady && measured && other.misses.every(({ wrong }) => wrong === "rounded")) {
    const cause = "The server: the other stream mode delivers the same values intact.";
    return { ...found, outcome: "altered", cause, remedies: [otherMode(target.streamed)] };
  }
  if (change === "mangled") return { ...found, outcome: "altered", cause: "The server: bytes were split." };
  if (change === "other" || !steady)
    return { outcome: "thin-evidence", experiment, summary: `${summary} A model could do that.` };
  const cause = change === "trimmed" ? await whoTrims(target).catch(unlessNoVerdict) : undefined;
  if (cause) return { ...found, outcome: "altered", cause };
  return { ...found, outcome: "suspected", cause: "The server or the model: both stream modes do it." };
}

const only = (values: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.map((key) => [key, values[key]]));

const changedKeys = (sent: JsonObject, received: JsonObject): string[] =>
  Object.keys(sent).filter((key) => changeOf(sent[key], received[key]));

function changedValues(sent: JsonObject, received: JsonObject): Verdict["contrast"] {
  const keys = changedKeys(sent, received);
  return { expected: writeJson(only(sent, keys)), actual: writeJson(only(received, keys)) };
}

/** A copy that is cut short, or is no JSON, may still hold these values as they were written. */
function miscopyIn(text: string, values: JsonObject): Change | undefined {
  const copy = parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  if (isObject(copy)) return changeIn(values, copy);
  return Object.values(values).every((value) => text.includes(writeJson(value))) ? undefined : "other";
}

function changeIn(sent: JsonObject, received: JsonObject): Change | undefined {
  const found = Object.entries(sent).map(([key, value]) => changeOf(value, received[key]));
  return (Object.keys(changes) as Change[]).find((change) => found.includes(change));
}

function changeOf(sent: Json, received: Json): Change | undefined {
  if (isDeepStrictEqual(sent, received)) return undefined;
  if (received === undefined) return "other";
  if (typeof sent === "number") return Number(received) === sent ? undefined : "other";
  if (typeof sent === "bigint") {
    const asDouble = [BigInt(Number(sent)), BigInt(String(Number(sent))), Number(sent)];
    return asDouble.some((rounded) => rounded === received) ? "rounded" : "other";
  }
  if (typeof sent !== "string") return "other";
  if (typeof received !== "string") return "coerced";
  if (received.includes("\ufffd")) return "mangled";
  if (received.trim() === sent.trim()) return "trimmed";
  if (sent.startsWith(`${received.trim()} </`)) return "cut";
  // Only broken characters count in the long text, which a model may miscopy.
  return sent.includes(sentence) && received.includes(sentence) ? undefined : "other";
}
