import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** One provider's share of the network: how many requests at once, how often, and when none at all. */
export class Lane {
  readonly #queue: PQueue;
  readonly #gapMs: number;
  readonly #signal: AbortSignal;
  #nextStart = 0;

  constructor(concurrency: number, requestsPerMinute: number | undefined, signal: AbortSignal) {
    this.#queue = new PQueue({ concurrency });
    this.#gapMs = requestsPerMinute ? 60_000 / requestsPerMinute : 0;
    this.#signal = signal;
  }

  /** Runs `request` in its turn. Within `alone`, every slot is already ours. */
  async run<Value>(request: () => Promise<Value>, alone: boolean): Promise<Value> {
    return alone ? request() : this.#queue.add(request);
  }

  /** Waits out a pause and the gap since the last start. */
  async pace(): Promise<void> {
    while (performance.now() < this.#nextStart) {
      await sleep(this.#nextStart - performance.now(), undefined, { signal: this.#signal });
    }
    this.#nextStart = performance.now() + this.#gapMs;
  }

  pause(ms: number): void {
    this.#nextStart = Math.max(this.#nextStart, performance.now() + ms);
  }

  /** Runs `work` while no other request to this provider is under way, by holding every slot. */
  async alone<Value>(work: () => Promise<Value>): Promise<Value> {
    const releases: (() => void)[] = [];
    const hold = (held: (value: unknown) => void) => () => new Promise<void>((release) => held(releases.push(release)));
    const slots = Array.from(
      { length: this.#queue.concurrency },
      () => new Promise((held) => this.#queue.add(hold(held))),
    );
    await Promise.all(slots);
    try {
      return await work();
    } finally {
      for (const release of releases) release();
    }
  }
}
