import { turnsOf } from "../conversation/conversation.ts";
import { type Exchange, isFinished, isSignatureRefusal } from "../conversation/exchange.ts";
import type { Tally } from "../schema/run.ts";
import { NoVerdict } from "./probe.ts";

/** What one trial or control showed. */
export interface Observation {
  exchange: Exchange;
  /** The name of what went wrong. Absent when all was right. */
  wrong?: string;
  /** Set when it showed nothing either way. If that keeps happening, the probe ends with this. */
  noEvidence?: NoVerdict;
}

/** `opening` is 0 or 1, and must lead to another prompt or first turn. */
export type Sample<Seen extends Observation = Observation> = (opening: number) => Promise<Seen>;

/**
 * Reads an exchange with `wrongIn`, which names what is wrong with the answer or returns nothing.
 * A refusal is wrong. A reply that the model did not finish, or a refusal over a signature, shows nothing.
 */
export function observe(exchange: Exchange, wrongIn: (exchange: Exchange) => string | false | undefined): Observation {
  const { refusal, stop } = exchange;
  const unseen = (...reason: ConstructorParameters<typeof NoVerdict>) => ({
    exchange,
    noEvidence: new NoVerdict(...reason),
  });
  if (isSignatureRefusal(exchange)) {
    return unseen("replay-refused", `Replays are refused over their signature: ${refusal?.message}`);
  }
  if (refusal && refusal.kind !== "bad-generation") return { exchange, wrong: "refused" };
  if (stop === "length") return unseen("thin-evidence", "The answers were cut by the token cap. Raise it in `body`.");
  if (!isFinished(exchange)) {
    return unseen("thin-evidence", `The model gave no usable answer: ${refusal?.message ?? exchange.stopReason}`);
  }
  return { exchange, wrong: wrongIn(exchange) || undefined };
}

/**
 * The Thue-Morse sequence, 0, 1, 1, 0, 1, 0, 0, 1…, which is the parity of a number's ones in binary. It uses both
 * openings equally, and has no period that a round-robin balancer could fall in step with.
 */
function openingFor(draw: number): number {
  const ones = [...draw.toString(2)].filter((digit) => digit === "1");
  return ones.length % 2;
}

/** One side of an experiment. */
export class Arm<Seen extends Observation = Observation> {
  #drawn = 0;

  constructor(
    private readonly sample: Sample<Seen>,
    readonly seen: Seen[] = [],
  ) {}

  /** Samples until `size` observations are evidence, and gives up when most are not. */
  async fill(size: number): Promise<void> {
    while (this.seen.length < size) {
      // `async`, so that a sample that throws at once leaves no earlier draw without a handler.
      const draw = async () => this.sample(openingFor(this.#drawn++));
      const draws = Array.from({ length: size - this.seen.length }, draw);
      const batch = await Promise.all(draws);
      this.seen.push(...batch.filter(({ noEvidence }) => !noEvidence));
      const reason = batch.find(({ noEvidence }) => noEvidence)?.noEvidence;
      if (reason && this.#drawn - this.seen.length > 2 * this.seen.length + 1) throw reason;
    }
  }

  get misses(): Seen[] {
    return this.seen.filter(({ wrong }) => wrong);
  }

  get tally(): Tally {
    return { total: this.seen.length, wrong: this.misses.length };
  }

  /** A miss of the commonest kind. */
  get typicalMiss(): Seen | undefined {
    const { misses } = this;
    const frequency = (miss: Seen) => misses.filter(({ wrong }) => wrong === miss.wrong).length;
    return misses.toSorted((one, other) => frequency(other) - frequency(one))[0];
  }

  /** One opening can be unlucky for a model, so an accusation needs misses on two. */
  get missesSpanOpenings(): boolean {
    const conversations = this.misses.map(({ exchange }) => exchange.conversation);
    const prompts = conversations.map(({ system, messages }) => JSON.stringify([system, messages[0]]));
    const firstTurns = conversations.map((conversation) => turnsOf(conversation)[0]?.wire);
    return new Set(prompts).size > 1 || new Set(firstTurns).size > 1;
  }

  /** Such as "7 of 7", for a summary. With `kind`, counts only misses of that kind. */
  wrong(kind?: string): string {
    return `${this.misses.filter(({ wrong }) => !kind || wrong === kind).length} of ${this.seen.length}`;
  }

  right(): string {
    return `${this.seen.length - this.misses.length} of ${this.seen.length}`;
  }
}
