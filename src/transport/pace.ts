import { Spacing } from "./spacing.ts";

/** A rate limit that a request ran into. */
export interface Limited {
  /** When the request left. */
  sentAt: number;
  /** How many others are still under way. */
  others: number;
  /** The wait that the server asked for. */
  askedMs: number | undefined;
  /** The server says that too many requests came at once. */
  tooManyAtOnce: boolean;
}

/** Rate limits without a success between them. */
interface Stall {
  since: number;
  waits: number;
  askedMs: number | undefined;
  /** They are put down to the number of requests at once, and not to their rate. */
  narrows: boolean;
}

const shortestWaitMs = 250;
/** A server whose named wait keeps being too short is treated as naming none after this many. */
const trustedWaits = 50;

/** A wait in proportion to the time already waited ends at most a quarter late, be the limit a second's or a minute's. */
export const backoffMs = (waitedMs: number): number => Math.max(shortestWaitMs, waitedMs / 4);

/** What has been learnt of one provider's limits: how many requests it takes at once, and when the next may leave. */
export class Pace {
  readonly spacing = new Spacing();
  /** A limit was met that the number of requests at once does not explain. */
  isRateLimited = false;
  #startedAt = -Infinity;
  #waitUntil = 0;

  #width: number;
  /** After a wait one request goes first, and each success lets one more follow. */
  #opened = Infinity;
  /** Successes with every slot in use. Enough of them show that the width is not what is limited. */
  #servedAtWidth = 0;
  #widenAt = 0;
  #narrowings = 0;

  #limitedAt = -Infinity;
  #stall: Stall | undefined;
  /** The time since the last stall, and how long that one was. */
  #round: { since: number; sentAt: number[]; stalledMs: number } | undefined;

  constructor(
    private readonly concurrency: number,
    private readonly leastGapMs: number,
  ) {
    this.#width = concurrency;
  }

  get slots(): number {
    return Math.min(this.#width, this.#opened);
  }

  get nextStart(): number {
    // A request that was refused used none of the allowance.
    const gapMs = this.#startedAt > this.#limitedAt ? this.spacing.gapMs : 0;
    return Math.max(this.#waitUntil, this.#startedAt + Math.max(gapMs, this.leastGapMs));
  }

  started(now: number): void {
    this.#startedAt = now;
  }

  /** `atOnce` counts the request itself. */
  served(now: number, sentAt: number, atOnce: number): void {
    if (sentAt >= this.#limitedAt) {
      if (this.#stall) this.#endStall(this.#stall, sentAt);
      this.#opened++;
      this.spacing.served();
      const isFull = atOnce >= this.#width && ++this.#servedAtWidth >= this.#width;
      if (isFull && now >= this.#widenAt && this.#width < this.concurrency) this.#resize(this.#width + 1);
    }
    this.#round?.sentAt.push(sentAt);
  }

  /** Returns how long nothing will be sent. */
  limited(now: number, limit: Limited): number {
    // Requests that left before the last rate limit came tell of that same one.
    const stall = limit.sentAt < this.#limitedAt && this.#stall ? this.#stall : this.#extendStall(now, limit);
    const waitMs = this.#waitMs(now, stall, limit.askedMs);
    this.#opened = 1;
    if (stall.narrows) {
      this.#resize(Math.min(this.#width, Math.max(limit.others, 1)));
      // Each try at one more slot may cost this wait again, so the tries get rarer.
      this.#widenAt = now + Math.max(waitMs, shortestWaitMs) * 10 * this.#narrowings;
      // A slot is free again as soon as the others are done.
      if (limit.tooManyAtOnce) return 0;
    }
    this.#waitUntil = Math.max(this.#waitUntil, now + waitMs);
    return this.#waitUntil - now;
  }

  #extendStall(now: number, { others, askedMs, tooManyAtOnce }: Limited): Stall {
    // While requests are being spaced, the rate is the likelier cause.
    const mayBeWidth = this.spacing.gapMs === 0 && this.#servedAtWidth < this.#width;
    const narrows = others > 0 && (tooManyAtOnce || mayBeWidth);
    if (narrows) this.#narrowings++;
    else this.#widenAt = 0;
    this.isRateLimited ||= !narrows;
    this.#limitedAt = now;
    this.#servedAtWidth = 0;
    this.#stall = { since: this.#stall?.since ?? now, waits: (this.#stall?.waits ?? 0) + 1, askedMs, narrows };
    return this.#stall;
  }

  #waitMs(now: number, { since, waits, narrows }: Stall, askedMs: number | undefined): number {
    if (askedMs !== undefined && waits <= trustedWaits) return Math.max(askedMs, (waits - 1) * 5);
    // Without spacing, a limit takes about as long to lift as it did last time.
    const likelyMs = narrows || this.spacing.gapMs > 0 ? 0 : (this.#round?.stalledMs ?? 0) * 0.75;
    return Math.max(askedMs ?? 0, backoffMs(now - since), likelyMs - (now - since));
  }

  #endStall({ since, waits, askedMs, narrows }: Stall, resumedAt: number): void {
    const waitedMs = resumedAt - since;
    // A limit that outlasts its own named wait again and again is no measure of the rate.
    const wasOutage = askedMs !== undefined && waits > 3;
    if (this.#round && !narrows && !wasOutage) {
      const { sentAt, since: began } = this.#round;
      this.spacing.learn({ sentAt, sendingMs: since - began, waitedMs, roundedUp: askedMs === 1000 });
    }
    this.#round = { since: resumedAt, sentAt: [], stalledMs: waitedMs };
    this.#stall = undefined;
  }

  #resize(width: number): void {
    this.#width = width;
    this.#servedAtWidth = 0;
  }
}
