import { mapStrings } from "../json.ts";
import { type Intent, listed, type Pair } from "../model/intent.ts";
import type { Random } from "../random.ts";
import type { Faults } from "./fault.ts";

type Mistake = (intent: Intent, random: Random) => void;

const withValues = (pairs: Pair[], values: Pair[]) => pairs.map(([name], i): Pair => [name, values[i]?.[1] ?? "NONE"]);
const rotated = (pairs: Pair[]) => withValues(pairs, [...pairs.slice(1), ...pairs.slice(0, 1)]);
const madeUpCode = (random: Random) => (36 ** 5 + random.below(35 * 36 ** 5)).toString(36).toUpperCase();

const ignoreInstruction: Mistake = (intent) => {
  Object.assign(intent, { text: "I am not sure how to help with that.", calls: [], pairs: [] });
};

const pairMistakes: [Mistake, ...Mistake[]] = [
  ignoreInstruction,
  ({ pairs }, random) => pairs.splice(random.below(pairs.length), 1),
  ({ pairs }, random) => pairs[random.below(pairs.length)]?.splice(1, 1, madeUpCode(random)),
  (intent) => Object.assign(intent, { pairs: rotated(intent.pairs) }),
];

/** Changes about half of the string values in some JSON, all in one careless way. */
function sloppy(json: string, random: Random): string {
  const change = random.pick<(value: string) => string>([
    (value) => value.trim(),
    (value) => value.toLowerCase(),
    (value) => value.slice(0, -1),
    () => "unknown",
  ]);
  return mapStrings(json, (value) => (random.chance(0.5) ? change(value) : value));
}

const callMistakes: [Mistake, ...Mistake[]] = [
  ignoreInstruction,
  ({ calls }, random) => calls.splice(random.below(calls.length), 1),
  ({ calls }, random) => {
    for (const call of calls) call.args = sloppy(call.args, random);
  },
];

const textMistakes: [Mistake, ...Mistake[]] = [
  ignoreInstruction,
  (intent, random) => {
    intent.text = sloppy(intent.text, random).replace(/\b[A-Z0-9]{6}\b/, madeUpCode(random));
  },
];

const styles: [(pairs: Pair[]) => string, ...((pairs: Pair[]) => string)[]] = [
  (pairs) => `<think>Perhaps ${listed(rotated(pairs))}? Let me check.</think>\n${listed(pairs)}`,
  (pairs) => `Here you go: ${pairs.map(([name, value]) => `**${name}** = **${value}**`).join(", ")}.`,
  (pairs) => `| Name | Value |\n|---|---|\n| ${listed(pairs, " | ", " |\n| ")} |`,
  (pairs) => `Sure!\n- ${listed(pairs, ": ", "\n- ")}`,
  (pairs) => listed(pairs, " -> ", "; "),
  (pairs) => listed(pairs).toLowerCase(),
  (pairs) => listed(pairs.toReversed()),
];

export const modelFaults: Faults = {
  "weak-model": {
    description: "About half of the answers have a wrong value, a skipped call or an ignored instruction.",
    intent(intent, random) {
      const mistakes = intent.calls.length > 0 ? callMistakes : intent.pairs.length > 0 ? pairMistakes : textMistakes;
      if (random.chance(0.5)) random.pick(mistakes)(intent, random);
    },
  },
  "guessing-model": {
    description: "The model assigns the codes to the keys at random.",
    intent(intent, random) {
      intent.pairs = withValues(intent.pairs, random.shuffle(intent.pairs));
    },
  },
  "no-tool-calls": {
    description: "The model calls no tool unless it is forced to.",
    intent(intent, random) {
      if (intent.calls.length > 0) ignoreInstruction(intent, random);
    },
  },
  "chatty-model": {
    description: "The model is right, but answers with thinking tags, bold, tables and other separators.",
    intent(intent, random) {
      intent.style = random.pick(styles);
    },
  },
};
