/** The time from one wait's end to the next's. At both, the provider's allowance had only just come back. */
export interface SendingPeriod {
  /** When each request left that was served. */
  sentAt: number[];
  /** The time until the allowance ran out. */
  sendingMs: number;
  /** The wait that followed. */
  waitedMs: number;
  /** The server asked for one second, the least that a `Retry-After` header can say. */
  roundedUp: boolean;
}

/** The share by which each success shortens the gap. */
const speedUps = { searching: 0.2, usual: 0.01, found: 0.003 };
/** A search can fail by bad timing, so it is made again after this many rounds without spacing. */
const searchEvery = 5;

/**
 * Learns how far apart requests should be. That pays where the allowance is refilled bit by bit.
 * Where it comes back all at once, it is quickest to spend it and wait.
 */
export class Spacing {
  gapMs = 0;
  #speedUp = 0;
  /** How many requests were served in a round without spacing. */
  #burst: number | undefined;
  #unspacedRounds = 0;
  readonly #total = { served: 0, ms: 0 };

  /** The time that the provider has allowed for each request so far. */
  get averageMs(): number {
    return this.#total.ms / this.#total.served || 0;
  }

  served(): void {
    this.gapMs *= 1 - this.#speedUp;
    // The rate is an estimate. The longer it holds, the likelier that it was too low.
    this.#speedUp = Math.min(this.#speedUp * 1.08, speedUps.searching);
  }

  learn({ sentAt, sendingMs, waitedMs, roundedUp }: SendingPeriod): void {
    const served = sentAt.length;
    this.#total.served += served;
    this.#total.ms += sendingMs + waitedMs;
    // One odd round, such as one that a large request ended, must not slow down all that follows.
    const averageMs = Math.min((sendingMs + waitedMs) / served, this.averageMs);
    const wasSpaced = this.gapMs > 0;

    if (roundedUp && !wasSpaced && this.#unspacedRounds++ % searchEvery === 0) {
      // Much of that second may be wasted. Only speeding up from the known rate can show the true one.
      this.#burst = served;
      this.#set(averageMs, speedUps.searching);
    } else if (roundedUp && wasSpaced && this.#burst !== undefined && served > this.#burst) {
      this.#set(Math.min(refillMs(sentAt, this.#burst), averageMs) * 1.02, speedUps.found);
    } else {
      // A wait that is worth several requests was for a new window.
      this.#set(waitedMs > 2 * averageMs ? 0 : averageMs * 1.1, speedUps.usual);
    }
  }

  #set(gapMs: number, speedUp: number): void {
    this.gapMs = gapMs;
    this.#speedUp = speedUp;
  }
}

/** The longest that one request's allowance can take to come back: in any stretch, all past the burst were refills. */
function refillMs(sentAt: number[], burst: number): number {
  const last = Math.max(...sentAt);
  const starts = sentAt.toSorted((one, other) => one - other).slice(0, -burst);
  return Math.min(...starts.map((start, at) => (last - start) / (starts.length - at)));
}
