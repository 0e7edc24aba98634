/** The time from one wait's end to the next's. At both, the provider's allowance had only just come back. */
export interface Round {
  served: number;
  /** The time until the allowance ran out. */
  sendingMs: number;
  /** The wait that followed. */
  waitedMs: number;
  /** The server asked for one second, the least that a `Retry-After` header can say. */
  roundedUp: boolean;
}

/**
 * Learns how far apart requests should be. That pays where the allowance is refilled bit by bit.
 * Where it comes back all at once, it is quickest to spend it and wait.
 */
export class Spacing {
  gapMs = 0;
  /** The share by which each success shortens the gap. */
  #speedUp = 0;
  /** How many requests were served in a round without spacing. */
  #burst: number | undefined;
  readonly #total = { served: 0, ms: 0 };

  /** The time that the provider has allowed for each request so far. */
  get averageMs(): number {
    return this.#total.ms / this.#total.served || 0;
  }

  served(): void {
    this.gapMs *= 1 - this.#speedUp;
  }

  learn({ served, sendingMs, waitedMs, roundedUp }: Round): void {
    this.#total.served += served;
    this.#total.ms += sendingMs + waitedMs;
    // One odd round, such as one that a large request ended, must not slow down all that follows.
    const averageMs = Math.min((sendingMs + waitedMs) / served, this.averageMs);
    this.#speedUp = 0.01;
    if (!roundedUp || averageMs >= waitedMs / 2) {
      // A wait that is worth several requests was for a new window.
      this.gapMs = waitedMs > 2 * averageMs ? 0 : averageMs * 1.1;
    } else if (this.#burst === undefined) {
      // Much of that second may be wasted. Only speeding up from the known rate can show the true one.
      this.#burst = served;
      this.gapMs = averageMs;
      this.#speedUp = 0.1;
    } else {
      this.gapMs = this.gapMs > 0 && served > this.#burst ? (sendingMs / served) * 1.1 : 0;
    }
  }
}
