import { type Limited, Pace } from "./pace.ts";

/** A request's permission to be under way. Exactly one of these is called when it is over. */
export interface Slot {
  /** The server took the request on. */
  served(): void;
  /** The provider's rate limit refused it. Returns how long nothing will be sent. */
  limited(limit: Pick<Limited, "askedMs" | "tooManyAtOnce">): number;
  /** It shows nothing about the provider's pace. */
  release(): void;
}

/** Work that has the provider to itself. Its requests carry this, and all others wait. */
export interface Reservation {
  /** How many of its requests may still leave without spacing, since the time for them was waited beforehand. */
  unspaced: number;
}

export interface SlotRequest {
  reservation: Reservation | undefined;
  /** It has had a turn and met a rate limit, so it goes to the front of the queue. */
  isRetry: boolean;
  /** A request that will fail before it is sent need not wait for the pace. */
  isHopeless(): boolean;
}

/** A request, or work that wants a reservation, in the queue. */
interface Waiter {
  /** While a reservation is held, only those that carry it may go. */
  reservation?: Reservation;
  /** The earliest time at which it may go, or `never` while it needs a request under way to end. */
  readyAt(): number;
  go(): void;
}

const immediately = 0;
const never = Infinity;

/** The queue of one provider's requests. They leave in order of arrival, as fast as its `Pace` allows. */
export class Lane {
  /** Since when no request has been served, while some were rate-limited. */
  limitedSince: number | undefined;
  served = 0;

  readonly #pace: Pace;
  readonly #queue: Waiter[] = [];
  #underWay = 0;
  #reservation: Reservation | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly concurrency: number,
    private readonly requestsPerMinute: number | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.#pace = new Pace(concurrency, requestsPerMinute ? 60_000 / requestsPerMinute : 0);
    signal.addEventListener("abort", () => this.#advance());
  }

  /** Whether the provider's rate, and not a limit on requests at once, keeps requests from overlapping. */
  get isRateLimited(): boolean {
    return this.#pace.isRateLimited;
  }

  /** Waits for a request's turn. */
  take({ reservation, isRetry, isHopeless }: SlotRequest): Promise<Slot> {
    const skipsSpacing = () =>
      reservation !== undefined && reservation.unspaced > 0 && this.#underWay < this.concurrency;
    const readyAt = () => {
      if (isHopeless() || skipsSpacing()) return immediately;
      return this.#underWay < this.#pace.slots ? this.#pace.nextStart : never;
    };
    return new Promise((resolve) => {
      const go = () => {
        if (reservation && skipsSpacing()) reservation.unspaced--;
        if (!isHopeless()) this.#pace.started(performance.now());
        resolve(this.#occupySlot());
      };
      if (isRetry) this.#queue.unshift({ reservation, readyAt, go });
      else this.#queue.push({ reservation, readyAt, go });
      this.#advance();
    });
  }

  /**
   * Runs `work` while no other request to this provider is under way. If it must send several requests `atOnce`, the
   * lane first stays idle until the provider's allowance should cover them all.
   */
  async reserve<Value>(atOnce: number, work: (reservation: Reservation) => Promise<Value>): Promise<Value> {
    // The user's own spacing is never overruled.
    const reservation = { unspaced: atOnce > 1 && !this.requestsPerMinute ? atOnce : 0 };
    const readyAt = () => {
      if (this.#underWay > 0) return never;
      return reservation.unspaced > 0 ? this.#pace.nextStart + this.#pace.spacing.averageMs * atOnce : immediately;
    };
    await new Promise<void>((resolve) => {
      const go = () => {
        this.#reservation = reservation;
        resolve();
      };
      this.#queue.push({ readyAt, go });
      this.#advance();
    });
    try {
      return await work(reservation);
    } finally {
      this.#reservation = undefined;
      this.#advance();
    }
  }

  #occupySlot(): Slot {
    const sentAt = performance.now();
    this.#underWay++;
    const release = () => {
      this.#underWay--;
      this.#advance();
    };
    return {
      release,
      served: () => {
        this.served++;
        this.limitedSince = undefined;
        this.#pace.served(performance.now(), sentAt, this.#underWay);
        release();
      },
      limited: (limit) => {
        const waitMs = this.#pace.limited(performance.now(), { ...limit, sentAt, others: this.#underWay - 1 });
        release();
        return waitMs;
      },
    };
  }

  /** Lets waiters go, in order, until one must wait. After Ctrl-C none waits, so that each can end. */
  #advance(): void {
    clearTimeout(this.#timer);
    for (;;) {
      const held = this.#reservation;
      const next = this.#queue.find(({ reservation }) => !held || reservation === held);
      if (!next) return;
      const waitMs = this.signal.aborted ? 0 : next.readyAt() - performance.now();
      if (waitMs > 0) {
        if (waitMs !== never) this.#timer = setTimeout(() => this.#advance(), Math.ceil(waitMs));
        return;
      }
      this.#queue.splice(this.#queue.indexOf(next), 1);
      next.go();
    }
  }
}
