import { groupBy } from "../../../group.ts";
import { type Json, writeJson } from "../../../json.ts";
import type { JsonPath } from "../../../json-path.ts";
import { endOfString, endOfValue, skip, startOfValue } from "./scan.ts";

/** Paths mean places in the original text, whatever other changes have done. */
export type JsonChange =
  | { kind: "remove"; path: JsonPath }
  /** Makes any objects that are missing on the way. */
  | { kind: "set"; path: JsonPath; value: Json }
  | { kind: "move"; path: JsonPath; side: "before" | "after"; of: JsonPath };

/** A value as written. It is split into slots only when a change reaches into it. */
interface WrittenValue {
  text: string;
  slots?: MemberSlot[];
  byKey?: Map<string, MemberSlot>;
}

/** The place of one member or element. It outlasts a value that leaves, so others can still move next to it. */
interface MemberSlot {
  key?: string;
  /** The white space and comma ahead of it. */
  gap: string;
  /** The key and its colon, as written. */
  label: string;
  node: WrittenValue;
  vacated?: true;
  before?: WrittenValue[];
  after?: WrittenValue[];
}

/** JSON text under repair. Whatever no change touches keeps its exact spelling, order and white space. */
export class Draft {
  readonly #source: string;
  readonly #root: MemberSlot;

  constructor(source: string) {
    this.#source = source;
    this.#root = { gap: source.slice(0, startOfValue(source)), label: "", node: { text: source.trim() } };
  }

  textAt(path: JsonPath): string {
    return this.#slotAt(path).node.text;
  }

  /** Makes the changes one stretch of the history at a time, so that only one is ever split into slots. */
  apply(changes: JsonChange[]): void {
    for (const stretch of stretches(changes)) {
      for (const change of stretch) this.#make(change);
      const touched = stretch.flatMap(pathsOf).filter((path) => typeof path[1] === "number");
      for (const slot of new Set(touched.map((path) => this.#slotAt(path.slice(0, 2))))) {
        if (slot.vacated) continue;
        const text = print(slot.node);
        if (text === undefined) slot.vacated = true;
        slot.node = { text: text ?? "" };
      }
    }
  }

  #make(change: JsonChange): void {
    const slot = this.#slotAt(change.path);
    if (change.kind === "set") {
      slot.node = { text: writeJson(change.value) };
      slot.vacated = undefined;
      return;
    }
    if (slot.vacated) return;
    slot.vacated = true;
    if (change.kind === "remove") return;
    const target = this.#slotAt(change.of);
    target[change.side] ??= [];
    target[change.side]?.push(slot.node);
  }

  toString(): string {
    const { gap, node } = this.#root;
    return gap + (print(node) ?? "{}") + this.#source.slice(gap.length + node.text.length);
  }

  #slotAt(path: JsonPath): MemberSlot {
    let slot = this.#root;
    for (const step of path) {
      if (typeof step === "string" && slot.node.text[0] !== "{") slot.node = { text: "{}" };
      const slots = open(slot.node);
      slot = (typeof step === "number" ? slots[step] : find(slot.node, step)) ?? add(slot.node, String(step));
    }
    return slot;
  }
}

const pathsOf = (change: JsonChange) => (change.kind === "move" ? [change.path, change.of] : [change.path]);

/** Groups the changes, in their order, so that no two groups touch the same message. */
function stretches(changes: JsonChange[]): Iterable<JsonChange[]> {
  const indexesOf = (change: JsonChange) => pathsOf(change).map(([, index]) => (typeof index === "number" ? index : 0));
  const reach = new Map<number, number>();
  for (const change of changes) {
    const indexes = indexesOf(change);
    const first = Math.min(...indexes);
    reach.set(first, Math.max(reach.get(first) ?? 0, ...indexes));
  }
  const stretchOf = new Map<number, number>();
  let [start, end] = [-1, -1];
  for (const [first, last] of [...reach].sort(([a], [b]) => a - b)) {
    if (first > end) start = first;
    end = Math.max(end, last);
    stretchOf.set(first, start);
  }
  return groupBy(changes, (change) => stretchOf.get(Math.min(...indexesOf(change)))).values();
}

function open(node: WrittenValue): MemberSlot[] {
  if (node.slots) return node.slots;
  const { text } = node;
  const slots: MemberSlot[] = [];
  for (let at = 1; ; ) {
    const start = skip(/[\s,]*/y, text, at);
    if (start >= text.length - 1) break;
    const keyEnd = text[0] === "{" ? endOfString(text, start) : start;
    const valueStart = skip(/[\s:]*/y, text, keyEnd);
    const end = endOfValue(text, valueStart);
    slots.push({
      key: keyEnd > start ? JSON.parse(text.slice(start, keyEnd)) : undefined,
      gap: text.slice(at, start),
      label: text.slice(start, valueStart),
      node: { text: text.slice(valueStart, end) },
    });
    at = end;
  }
  // A copy has no spare room, and a long history has hundreds of thousands of these lists.
  node.slots = slots.slice();
  return node.slots;
}

/** Of two members with one key the last counts, as it does when parsing. */
function find(node: WrittenValue, key: string): MemberSlot | undefined {
  const slots = open(node);
  if (slots.length <= 16) return slots.findLast((slot) => slot.key === key);
  node.byKey ??= new Map(slots.map((slot) => [slot.key ?? "", slot]));
  return node.byKey.get(key);
}

function add(node: WrittenValue, key: string): MemberSlot {
  const colon = open(node)[0]?.label.endsWith(" ") ? ": " : ":";
  const slot = { key, gap: "", label: JSON.stringify(key) + colon, node: { text: "{}" } };
  open(node).push(slot);
  node.byKey?.set(key, slot);
  return slot;
}

/** A container that lost all it held vanishes, and so does a message that lost its content: no provider takes one. */
function print({ text, slots }: WrittenValue): string | undefined {
  if (!slots) return text;
  const lead = slots[0]?.gap ?? "";
  const comma = slots[1]?.gap || `,${lead}`;
  let body = "";
  for (const { key, gap, label, node, vacated, before, after } of slots) {
    const nodes =
      before || after || vacated ? [...(before ?? []), ...(vacated ? [] : [node]), ...(after ?? [])] : [node];
    const values = nodes.map(print).filter((value) => value !== undefined);
    if (values.length === 0) {
      if (key === "parts" || (key === "content" && !slots.some((slot) => slot.key === "tool_calls"))) return undefined;
      continue;
    }
    // Gemini takes a lone object for a list of one, which must become a list when it gets company.
    const value = values.length === 1 ? values[0] : label ? `[${values.join(",")}]` : values.join(comma);
    body += (body === "" ? lead : gap.includes(",") ? gap : comma) + label + value;
  }
  return body === "" ? undefined : text[0] + body + text.slice(text.slice(0, -1).trimEnd().length);
}
