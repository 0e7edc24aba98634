import type { ReportBreach } from "../../conversation/breach.ts";
import type { Json } from "../../json.ts";
import { quoted, readIndex } from "./fields.ts";

export interface StreamedBlock {
  /** In the protocol's own word. */
  type: Json;
  /** Only a call has this key. */
  callId?: Json;
}

/** Follows a stream whose blocks are each started, filled and stopped under an index, counted from 0. */
export class Blocks<Each extends StreamedBlock = StreamedBlock> {
  readonly all: Each[] = [];
  readonly #byIndex = new Map<Json, Each>();
  readonly #open = new Map<Each, Json>();
  readonly #skipped = new Set<Json>();

  /** `gap` is how much a skipped index matters: it breaks an SDK that keeps the blocks in a list. */
  constructor(
    private readonly report: ReportBreach,
    private readonly gap: "index-gap" | "sparse-index",
  ) {}

  at(index: Json): Each | undefined {
    return this.#byIndex.get(readIndex(index, this.report));
  }

  start(event: string, sent: Json, block: Each): void {
    const index = readIndex(sent, this.report);
    const earlier = this.at(index);
    const expected = `block ${this.all.length + 1} starts under index ${this.all.length}`;
    const started = `a ${quoted(block.type)} block starts under index ${quoted(index)}`;
    if (this.#hasIndex(event, index) && earlier) {
      const isRepeat = earlier.type === block.type && earlier.callId === block.callId;
      const areCalls = "callId" in earlier && "callId" in block;
      const state = this.#open.has(earlier) ? "is still open" : "was closed";
      const actual = `${started}, where a ${quoted(earlier.type)} block ${state}`;
      if (isRepeat && (block.callId || !areCalls)) this.report("repeated-start", "each block starts once", actual);
      else this.report(areCalls ? "shared-index" : "index-reused", expected, actual);
    } else if (index !== this.all.length + this.#skipped.size && !this.#skipped.delete(index))
      this.report(this.gap, expected, started);
    this.all.push(block);
    this.#byIndex.set(index, block);
    this.#open.set(block, index);
  }

  /** The block that a fragment adds to, if it is there and has one of `types`. Any type will do if none is given. */
  add(event: string, index: Json, ...types: string[]): Each | undefined {
    const block = this.#find(event, index);
    if (!block) return undefined;
    if (typeof block.type === "string" && types.length > 0 && !types.includes(block.type)) {
      const actual = `index ${index} holds a ${quoted(block.type)} block`;
      this.report("orphan-delta", `${event} names the index of a "${types[0]}" block`, actual);
      return undefined;
    }
    if (!this.#open.has(block))
      this.report(
        "unclosed-block",
        `block ${index} is closed once, after its last fragment`,
        `${event} follows its end`,
      );
    return block;
  }

  stop(event: string, index: Json): Each | undefined {
    const block = this.add(event, index);
    if (block) this.#open.delete(block);
    return block;
  }

  /** Counts an index as taken by a block that had nothing to send. */
  skip(index: Json): void {
    this.#skipped.add(index);
  }

  /** Call this only for a reply that ran to its end: vendors leave a block open when the token cap cuts it. */
  requireClosed(stopEvent: string): void {
    for (const index of this.#open.values())
      this.report("unclosed-block", `${stopEvent} closes block ${index}`, "the reply ends with that block open");
  }

  #find(event: string, index: Json): Each | undefined {
    if (!this.#hasIndex(event, readIndex(index, this.report))) return undefined;
    const block = this.at(index);
    if (!block) this.report("orphan-delta", `block ${index} starts before its ${event}`, "no block has that index");
    return block;
  }

  #hasIndex(event: string, index: Json): boolean {
    if (typeof index !== "number")
      this.report("missing-index", `${event} has a number as its index`, `it has ${quoted(index)}`);
    return typeof index === "number";
  }
}
