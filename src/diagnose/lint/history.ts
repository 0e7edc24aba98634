import type { DialectId } from "../../dialects/index.ts";
import type { Block, Outline, OutlineEntry, SignatureRules, Traits } from "../../dialects/outline.ts";
import { groupBy } from "../../group.ts";

/** One reply of the model, with the results that answer it. */
export interface ModelStep {
  entries: OutlineEntry[];
  /** The index of its last entry. */
  end: number;
  blocks: Block[];
  calls: SentCall[];
  /** In the order sent. */
  answers: Answer[];
  /** It comes after the newest user prompt. */
  current: boolean;
}

export interface SentCall {
  block: Block;
  step: ModelStep;
  order: number;
  answer?: Answer;
}

export interface SentResult {
  block: Block;
  entry: OutlineEntry;
  /** The index of its entry. */
  index: number;
  /** Nothing but results lies between this and the newest step. */
  follows?: ModelStep;
}

export interface Answer extends SentResult {
  call: SentCall;
}

/** A request's outline, with what is known of where it went. */
export interface SentRequest extends Outline {
  dialect: DialectId;
  traits: Traits;
  model?: string;
  signer?: SignatureRules;
}

export interface PairedHistory extends SentRequest {
  steps: ModelStep[];
  /** Results that answer nothing. `repeats` is the answer that got there first. */
  surplus: { result: SentResult; repeats?: Answer }[];
}

export const holds = (entry: OutlineEntry | undefined, kind: Block["kind"]) =>
  entry?.blocks.some((block) => block.kind === kind);

/** Groups entries into steps and pairs results with calls. */
export function readHistory(request: SentRequest): PairedHistory {
  const { entries, traits } = request;
  const history: PairedHistory = { ...request, steps: [], surplus: [] };
  // Text that travels beside results does not start a turn.
  const turnStart = entries.findLastIndex((entry) => entry.role === "user" && !holds(entry, "result"));
  const pairing = new HistoryPairer(history);
  let step: ModelStep | undefined;
  let follows: ModelStep | undefined;

  for (const [index, entry] of entries.entries()) {
    if (entry.role === "assistant" || holds(entry, "call")) {
      const joins = traits.neighbours !== "separate" || (holds(entry, "call") && holds(entries[index - 1], "call"));
      if (!step || step.end !== index - 1 || !joins) {
        pairing.settle(step);
        step = { entries: [], end: index, blocks: [], calls: [], answers: [], current: index > turnStart };
        history.steps.push(step);
      }
      step.entries.push(entry);
      step.end = index;
      follows = step;
      for (const block of entry.blocks) {
        step.blocks.push(block);
        if (block.kind === "call") step.calls.push({ block, step, order: step.calls.length });
      }
    } else if (!holds(entry, "result")) follows = undefined;
    for (const block of entry.blocks) if (block.kind === "result") pairing.add({ block, entry, index, follows });
  }
  pairing.settle(step);
  // A copy has no spare room, and a long history has hundreds of thousands of these lists.
  for (const each of history.steps) {
    const { entries, blocks, calls, answers } = each;
    Object.assign(each, {
      entries: entries.slice(),
      blocks: blocks.slice(),
      calls: calls.slice(),
      answers: answers.slice(),
    });
  }
  return history;
}

class HistoryPairer {
  readonly #history: PairedHistory;
  /** The newest calls with each id, last first. Servers may number calls afresh in every reply. */
  readonly #byId = new Map<string | undefined, SentCall[]>();
  #pending: SentResult[] = [];

  constructor(history: PairedHistory) {
    this.#history = history;
  }

  add(result: SentResult): void {
    this.#pending.push(result);
  }

  /** Pairs the results that came after `step`: first by id, then what is left by name and order. */
  settle(step: ModelStep | undefined): void {
    const calls = step?.calls ?? [];
    if (calls.length === 0 && this.#pending.length === 0) return;
    for (const [id, group] of queues(calls, ({ id }) => id)) if (id) this.#byId.set(id, group);
    const paired = new Map<SentResult, SentCall>();
    const pair = (result: SentResult, group: SentCall[] | undefined): boolean => {
      // The last call of a group stays in it, to show what a further result repeats.
      while (group && group.length > 1 && group.at(-1)?.answer) group.pop();
      const call = group?.at(-1);
      if (call?.answer) this.#history.surplus.push({ result, repeats: call.answer });
      else if (call) {
        call.answer = { block: result.block, entry: result.entry, index: result.index, follows: result.follows, call };
        paired.set(result, call);
      }
      return call !== undefined;
    };

    const rest = this.#pending.filter((result) => !pair(result, this.#byId.get(result.block.id)));
    if (rest.length > 0) {
      const nameOf = ({ name }: Block) => (this.#history.traits.callIds === "optional" ? name : undefined);
      const all = queues(calls, () => undefined);
      const named = queues(calls, nameOf);
      const withoutId = queues(
        calls.filter(({ block }) => !block.id),
        nameOf,
      );
      for (const result of rest) {
        const name = nameOf(result.block);
        const candidates = result.block.id ? withoutId : name ? named : all;
        if (!pair(result, candidates.get(name))) this.#history.surplus.push({ result });
      }
    }
    for (const result of this.#pending) {
      const call = paired.get(result);
      if (call?.answer) call.step.answers.push(call.answer);
    }
    this.#pending = [];
  }
}

const queues = (calls: SentCall[], keyOf: (block: Block) => string | undefined) =>
  groupBy(calls.toReversed(), ({ block }) => keyOf(block));
