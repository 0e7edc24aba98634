// Rules that only some vendors enforce. `vendors.ts` says which.
import type { Block, IdFormat, OutlineEntry } from "../../../dialects/outline.ts";
import { holds, type ModelStep, type PairedHistory } from "../history.ts";
import { checkIdFormat } from "./pairing.ts";
import { describe, quote, remove, type Violation } from "./violation.ts";

/** `who` is the vendor's name, to begin a sentence with. */
type Check = (history: PairedHistory, who: string) => Iterable<Violation>;

const idsOf = (format: IdFormat): Check =>
  function* ({ steps, traits }, who) {
    // Where the protocol has a format of its own, the vendor keeps to that.
    if (traits.idFormat) return;
    for (const { calls } of steps) for (const { block } of calls) yield* checkIdFormat(block, format, who);
  };

const reasoningOf = (isDue: (step: ModelStep, history: PairedHistory) => boolean): Check =>
  function* (history, who) {
    if (history.thinking === "disabled") return;
    const field = history.traits.reasoningField;
    for (const step of history.steps) {
      const isBack = ({ kind, name }: Block) =>
        field ? kind !== "call" && name === field : kind.endsWith("reasoning");
      const path = step.entries[0]?.path;
      if (!path || !isDue(step, history) || step.blocks.some(isBack)) continue;
      const does = step.calls[0] ? "calls a tool" : "answers";
      yield {
        rule: "reasoning-dropped",
        path,
        message: `The model's turn ${does} without ${field ?? "its reasoning"}, which ${inSentence(who)} demands.`,
        cause: "The client kept only text and calls, or renamed the field.",
      };
    }
  };

const order = (
  isWrong: (entry: OutlineEntry, before: OutlineEntry | undefined, after: OutlineEntry | undefined) => boolean,
  wants: string,
  fix: string,
): Check =>
  function* ({ entries }, who) {
    for (const [index, entry] of entries.entries())
      if (isWrong(entry, entries[index - 1], entries[index + 1]))
        yield { rule: "role-order", path: entry.path, message: `${who} wants ${wants}.`, fix };
  };

const alone = (kind: "call" | "result"): Check =>
  function* ({ entries }, who) {
    for (const entry of entries) {
      const text = holds(entry, kind) && entry.blocks.find((block) => block.kind === "content");
      const message = `${who} takes no other content in a message with ${kind}s.`;
      if (text) yield { rule: "mixed-content", path: text.path, message };
    }
  };

const inSentence = (who: string) => who.replace(/^The /, "the ");

export const demands = {
  "nine-character-ids": idsOf({ pattern: /^[a-z\d]{9}$/i, words: "9 letters or digits" }),
  "short-ids": idsOf({ pattern: /^.{1,40}$/s, words: "at most 40 characters" }),
  "plain-ids": idsOf({ pattern: /^[\w-]+$/, words: 'letters, digits, "_" and "-"' }),
  *"unique-ids"({ steps }, who) {
    const seen = new Map<string, ModelStep>();
    for (const { block, step } of steps.flatMap(({ calls }) => calls)) {
      if (!block.id) continue;
      if ((seen.get(block.id) ?? step) !== step) {
        const message = `An earlier step also used the id ${quote(block.id)}. ${who} wants each id once in the history.`;
        yield { rule: "call-id", path: block.path, message };
      }
      seen.set(block.id, step);
    }
  },
  *"item-ids"({ steps }, who) {
    const seen = new Set<string>();
    for (const { blocks } of steps)
      for (const [index, { path, kind, itemId }] of blocks.entries()) {
        if (!itemId || itemId === blocks[index - 1]?.itemId) continue;
        const prefixes = kind === "call" ? ["fc", "ctc"] : kind === "reasoning" ? ["rs"] : [""];
        const fault = seen.has(itemId)
          ? "each item once"
          : !prefixes.some((prefix) => itemId.startsWith(prefix)) && `an id that begins with "${prefixes[0]}"`;
        seen.add(itemId);
        if (!fault) continue;
        yield {
          rule: "block-invalid",
          path,
          message: `The item has the id ${quote(itemId)}. ${who} wants ${fault}.`,
          cause: "The client repeated the item, or took its id from another provider or from call_id.",
          fix: "Send each item once, with the id that it came with or with none.",
        };
      }
  },

  "reasoning-with-calls": reasoningOf(({ calls }) => calls.length > 0),
  "reasoning-with-answers": reasoningOf(({ calls }, { offersTools }) => calls.length === 0 && offersTools === true),
  *"no-reasoning-content"({ steps }, who) {
    for (const { path, kind, name } of steps.flatMap(({ blocks }) => blocks)) {
      if (kind === "call" || name !== "reasoning_content") continue;
      const field = path.concat(name);
      yield {
        rule: "block-invalid",
        path: field,
        message: `${who} does not know this field.`,
        cause: "The client replays reasoning under another server's name for it.",
        fix: "Replay reasoning in the field in which it came.",
        repairs: kind === "empty" ? [{ changes: [remove(field)] }] : [],
      };
    }
  },

  "reply-after-results": order(
    ({ role }, before) => role === "user" && before?.role === "tool",
    "an assistant message between a result and the next user message",
    "Let the model answer the results first, or put a short assistant message there.",
  ),
  "early-system": order(
    ({ role }, before) => role === "system" && (before?.role === "assistant" || before?.role === "tool"),
    "no system message after an assistant message or a result",
    "Move the text into the first system message, or into a user message.",
  ),
  "user-first": order(
    ({ role }, before) => role === "assistant" && (before?.role ?? "system") === "system",
    "the history to begin with a user message",
    "Trim whole turns, and put a greeting of the model's in the system prompt.",
  ),
  "user-last": order(
    (entry, _, after) =>
      !after && entry.role === "assistant" && !holds(entry, "call") && !holds(entry, "result") && !entry.prefill,
    "the history to end with a user message or a result, not with the model's",
    "Send the request only when there is a new prompt or result.",
  ),
  alternation: order(
    (entry, before) => entry.role === before?.role && !holds(entry, "result") && /user|assistant/.test(entry.role),
    "user and assistant messages to alternate",
    "Merge neighbouring messages that have the same role.",
  ),
  *"adjacent-calls"({ steps, traits }, who) {
    if (traits.results !== "anywhere") return;
    for (const { blocks, calls } of steps) {
      const [first, last] = [calls[0]?.block, calls.at(-1)?.block];
      const between = first && last ? blocks.slice(blocks.indexOf(first), blocks.indexOf(last)) : [];
      const item = between.find(({ kind }) => kind === "content");
      if (item && last)
        yield {
          rule: "calls-split",
          path: item.path,
          message: `${who} takes no message ahead of the ${describe(last)}.`,
        };
    }
  },
  "results-alone": alone("result"),
  "calls-alone": alone("call"),
} satisfies Record<string, Check>;

export type DemandId = keyof typeof demands;
