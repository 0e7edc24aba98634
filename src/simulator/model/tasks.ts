import { clip } from "../../text.ts";
import type { PlannedCall, Result, Tool } from "../conversation.ts";
import { isObject, readJson } from "../json.ts";
import { call, type Intent, say } from "./intent.ts";
import { isNamed, withoutPunctuation } from "./permission.ts";
import { codeOf, contentOf, type Lookup } from "./reading.ts";
import { firstStringParameter, requiredArguments } from "./schema.ts";

export interface Situation {
  /** The user's words. */
  text: string;
  /** Those that it may call. */
  tools: Tool[];
  /** Calls in the whole conversation, and those made since the user's words. */
  all: Lookup[];
  since: Lookup[];
}

/** A kind of request that the model understands. It gives undefined for any other. */
type Task = (situation: Situation) => Intent | undefined;

const maxCalls = 128;

const words = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu) ?? [];

/** The tool that the text asks for by name. */
export function requestedTool({ text, tools }: Pick<Situation, "text" | "tools">): Tool | undefined {
  const mentions = [...text.matchAll(/\b(?:call|use) (?:the )?`?([\w.:-]*\w)/gi)];
  const asked = new Set(mentions.map(([, name = ""]) => withoutPunctuation(name)));
  const stated = /\b(?:call|use) the (\S+) tool\b/i.exec(text)?.[1];
  return (
    tools.find((tool) => asked.has(withoutPunctuation(tool.name))) ??
    (stated ? tools.find((tool) => isNamed(tool, stated)) : undefined)
  );
}

const callTo = ({ name, namespace, kind }: Tool, args: string): PlannedCall => ({
  name,
  namespace,
  args,
  freeform: kind === "freeform" || undefined,
});

function callWith(tool: Tool, value: string): PlannedCall {
  if (tool.kind === "freeform") return callTo(tool, value);
  const parameter = firstStringParameter(tool) ?? "key";
  return callTo(tool, JSON.stringify({ ...requiredArguments(tool), [parameter]: value }));
}

/** A call whose free strings come from the text: "with the key ABC123", "in Paris". */
export function callFromSchema(tool: Tool, text = ""): PlannedCall {
  const [, named, value] = /\bwith (?:the )?(\w+) "?([A-Z0-9][\w-]*)/.exec(text) ?? [];
  const place = /\b(?:in|for) (\p{Lu}\p{Ll}+)/u.exec(text)?.[1];
  if (tool.kind === "freeform") return callTo(tool, value ?? place ?? "unknown");
  const first = firstStringParameter(tool);
  const guess = (name: string) => (name === named ? value : name === first ? place : undefined);
  return callTo(tool, JSON.stringify(requiredArguments(tool, guess)));
}

export function report(results: (Result | undefined)[]): Intent {
  const told = results.map((result) => (result?.failed ? "FAILED" : clip(contentOf(result), 400) || "NONE"));
  return say(told.join("\n"));
}

function callOnce(tool: Tool | undefined, { text, since }: Situation): Intent | undefined {
  if (since.length > 0) return report(since.map(({ result }) => result));
  return tool && call([callFromSchema(tool, text)]);
}

const repeatJson: Task = ({ text }) => {
  const json = /repeat this JSON exactly[^\n:]{0,80}:(.*)/is.exec(text)?.[1];
  return json === undefined ? undefined : say(json.trim());
};

const exactArguments: Task = (situation) => {
  const match = /with exactly (?:these arguments|this input):/i.exec(situation.text);
  if (!match) return undefined;
  const tool = requestedTool({ ...situation, text: situation.text.slice(0, match.index) }) ?? situation.tools[0];
  const args = situation.text.slice(match.index + match[0].length).trim();
  if (situation.since.length > 0) {
    const wantsResult = /its result/i.test(situation.text.slice(0, match.index));
    return wantsResult ? report(situation.since.map(({ result }) => result)) : say("Done.");
  }
  if (!tool) return say("I have no tool to call.");
  // A gateway may have turned a free-form tool into a function with one string.
  return call([/input/i.test(match[0]) ? callWith(tool, args) : callTo(tool, args)]);
};

const chain: Task = (situation) => {
  const { text, since } = situation;
  const start = /\bnext key\b/i.test(text) && /\bwith (?:the )?key "?([\w-]+)/i.exec(text)?.[1];
  const tool = requestedTool(situation) ?? situation.tools[0];
  if (!start || !tool) return undefined;
  const last = since.at(-1);
  if (!last) return call([callWith(tool, start)]);
  const key = codeOf(last.result);
  if (/\bEND\b/.test(contentOf(last.result)) || key === "NONE" || key === "FAILED") {
    return report(since.map(({ result }) => result));
  }
  const next = callWith(tool, key);
  if (next.freeform || isObject(readJson(last.call.args))) return call([next]);
  // Shown its earlier arguments as one quoted string, a model lets the quotes and braces into its key names.
  return call([{ ...next, args: JSON.stringify({ [`{"${firstStringParameter(tool)}"`]: key }) }]);
};

function keysIn(text: string): string[] {
  const slot = /every label/i.test(text) ? "code" : "\\w+";
  const form = [...text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}_-])([\\p{L}\\p{N}_-]+) ?= ?<${slot}>`, "gu"))];
  if (form.length > 0) return form.map(([, key = ""]) => key);
  const cities = /code/i.test(text) && /\bfor (\p{Lu}\p{Ll}+(?:(?:,? and |, )\p{Lu}\p{Ll}+)*)/u.exec(text)?.[1];
  return cities ? cities.split(/,? and |, /) : [];
}

const codes: Task = (situation) => {
  const { text, tools, all } = situation;
  const keys = [...new Set(keysIn(text))];
  if (keys.length === 0) return undefined;
  const known = new Map(all.flatMap((lookup) => words(lookup.call.args).map((word) => [word, lookup])));
  const lacking = keys.filter((key) => !known.has(key.toLowerCase()));
  const tool = requestedTool(situation) ?? tools.find((each) => isNamed(each, "get_code")) ?? tools[0];
  if (tool && tool.kind !== "freeform" && !firstStringParameter(tool)) return callOnce(tool, situation);
  if (tool && lacking.length > 0) {
    return call(lacking.slice(0, /one at a time/i.test(text) ? 1 : maxCalls).map((key) => callWith(tool, key)));
  }
  return say(
    "",
    keys.map((key) => [key, codeOf(known.get(key.toLowerCase())?.result)]),
  );
};

const namedTool: Task = (situation) => {
  const tool = requestedTool(situation);
  return tool && callOnce(tool, situation);
};

/** These quote JSON, in which no word is an instruction. */
export const verbatimTasks = [repeatJson, exactArguments];
export const tasks = [chain, codes, namedTool];

const notUnderstood = "This simulated model does not understand the prompt.";

/** What is left: greet, repeat what is known, or admit to not understanding and try the first tool. */
export function improvise({ text, tools: [tool], all, since }: Situation): Intent {
  if (since.length > 0) return report(since.map(({ result }) => result));
  if (/^\W*(?:hello|hi|hey|thanks?)\b|\b(?:say (?:hello|hi)|greet\w*)\b/i.test(text)) return say("Hello!");
  if (all.length > 0 && /\b(?:repeat|again)\b/i.test(text)) return report(all.map(({ result }) => result));
  return { ...call(tool ? [callFromSchema(tool, text)] : []), text: notUnderstood };
}
