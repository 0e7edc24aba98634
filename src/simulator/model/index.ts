import { every, type Prompt, textOf } from "../conversation.ts";
import { isObject, readJson } from "../json.ts";
import { type Intent, listed, type PlannedCall, say } from "./intent.ts";
import { codeOf, labels, lookups, userTexts } from "./reading.ts";
import { callFromSchema, improvise, report, type Situation, tasks, verbatimTasks } from "./tasks.ts";

export interface Utterance {
  text: string;
  calls: PlannedCall[];
}

/** What a capable model would do next. It knows nothing but the rendered prompt. */
export function plan(prompt: Prompt, readsIds: boolean): Intent {
  const all = lookups(prompt.messages, readsIds);
  const tools = prompt.choice === "none" ? [] : prompt.tools;
  const situations = userTexts(prompt).map(
    ({ text, position }): Situation => ({
      text,
      tools,
      all,
      // On demand, since a long history can hold a remark beside every result.
      get since() {
        return all.filter((lookup) => lookup.position > position);
      },
    }),
  );
  const verbatim = firstUnderstood(situations, verbatimTasks);
  if (verbatim) return verbatim;

  const system = prompt.messages.filter((message) => message.role === "system").map(textOf);
  const instructions = [...system, ...situations.map(({ text }) => text)].join("\n");
  const wantsLabels = /every label/i.test(instructions);
  const opening = situations.at(-1);
  const results = every("result", prompt.messages);
  const intent =
    firstUnderstood(situations, tasks) ??
    (wantsLabels ? say("") : opening ? improvise(opening) : results.length > 0 ? report(results) : say("Hello!"));

  if (intent.calls.length > 0) {
    return /short sentence/i.test(instructions) ? { ...intent, text: "I will look that up now." } : intent;
  }
  if (!wantsLabels) return intent;
  const pairs = [...intent.pairs, ...labels(prompt)];
  // A result that states no label is still reported, but briefly.
  const rest = intent.text ? results.map(codeOf).filter((code) => !pairs.some(([, value]) => value === code)) : [];
  return say(rest.join("\n") || (pairs.length > 0 ? "" : "NONE"), pairs);
}

function firstUnderstood(situations: Situation[], kinds: typeof tasks): Intent | undefined {
  for (const situation of situations) {
    for (const task of kinds) {
      const intent = task(situation);
      if (intent) return intent;
    }
  }
  return undefined;
}

/** Puts an intent into words, within the limits that a server enforces while decoding. */
export function speak(intent: Intent, prompt: Prompt): Utterance {
  const calls = permittedCalls(intent.calls, prompt).slice(0, prompt.parallel ? undefined : 1);
  if (calls.length > 0) return { text: intent.calls.length > 0 ? intent.text : "", calls };
  const { text, pairs, style = listed } = intent;
  if (!prompt.json) {
    return { text: [pairs.length > 0 ? style(pairs) : "", text].filter(Boolean).join("\n") || "NONE", calls };
  }
  const json = isObject(readJson(text))
    ? text
    : JSON.stringify({ ...Object.fromEntries(pairs), answer: text || undefined });
  return { text: json, calls };
}

function permittedCalls(calls: PlannedCall[], { choice, tools }: Prompt): PlannedCall[] {
  if (choice === "none") return [];
  if (choice === "auto") return calls;
  const allowed = choice === "required" ? tools : tools.filter((tool) => tool.name === choice.name);
  const kept = calls.filter((planned) => allowed.some((tool) => tool.name === planned.name));
  return kept.length > 0 ? kept : allowed.slice(0, 1).map((tool) => callFromSchema(tool));
}
