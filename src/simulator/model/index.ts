import {
  every,
  hasResults,
  only,
  type PlannedCall,
  type Prompt,
  type Tool,
  type Turn,
  textOf,
} from "../conversation.ts";
import { isObject, readJson } from "../json.ts";
import { invalid } from "../refusal.ts";
import { type Intent, listed, say } from "./intent.ts";
import { onlyOwnTools } from "./permission.ts";
import { codeOf, labels, lookups, userTexts } from "./reading.ts";
import { coloursSeen } from "./sight.ts";
import { callFromSchema, improvise, report, requestedTool, type Situation, tasks, verbatimTasks } from "./tasks.ts";

/** What a capable model would do next. It knows nothing but the rendered prompt. */
export function plan(prompt: Prompt, callable: Tool[], readsIds: boolean): Intent {
  const answersResults = hasResults(prompt.messages.at(-1));
  if (callable.length === prompt.tools.length || answersResults || prompt.choice === "none")
    return respond(prompt, callable, readsIds);

  const asked = requestedTool({ text: userTexts(prompt)[0]?.text ?? "", tools: prompt.tools });
  if (asked && !callable.includes(asked)) return say(onlyOwnTools);
  const intent = respond(prompt, callable, readsIds);
  return intent.calls.length > 0 ? intent : { ...intent, text: `${intent.text} ${onlyOwnTools}`.trim() };
}

function respond(prompt: Prompt, callable: Tool[], readsIds: boolean): Intent {
  const all = lookups(prompt.messages, readsIds);
  const tools = prompt.choice === "none" ? [] : callable;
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
  const newest = prompt.messages.at(-1);
  const newestTexts = [textOf(newest), ...only("result", newest).flatMap(({ texts }) => texts)];
  if (newestTexts.some((text) => /colours of the \w+ stripes/i.test(text)))
    return say(coloursSeen(prompt).join(", ") || "I see no picture of stripes.");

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
export function speak(intent: Intent, prompt: Prompt, callable: Tool[]): Turn {
  const calls = permittedCalls(intent.calls, prompt, callable).slice(0, prompt.parallel ? undefined : 1);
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

function permittedCalls(calls: PlannedCall[], { choice, tools: offered }: Prompt, tools: Tool[]): PlannedCall[] {
  if (choice === "none") return [];
  if (choice === "auto") return calls;
  // A vendor would run its own tool and answer in text.
  if (choice === "required" && tools.length === 0 && offered.every(({ kind }) => kind !== "built-in")) {
    throw invalid(`A tool call is required, and none of the tools may be called. ${onlyOwnTools}`, {
      param: "tool_choice",
    });
  }
  const allowed = choice === "required" ? tools : tools.filter((tool) => tool.name === choice.name);
  const kept = calls.filter((planned) => allowed.some((tool) => tool.name === planned.name));
  return kept.length > 0 ? kept : allowed.slice(0, 1).map((tool) => callFromSchema(tool));
}
