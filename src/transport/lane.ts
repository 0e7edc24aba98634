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
  /** How many of its requests were saved up for, and so leave at once. */
  saved: number;
}

export interface Ticket {
  reservation: Reservation | undefined;
  /** It has had a turn, and was refused. */
  first: boolean;
  /** A request that will fail before it is sent need not wait for the pace. */
  isHopeless(): boolean;
}

interface Waiter {
  /** Returns false if it cannot go yet. */
  tryToGo(): boolean;
  reservation: Reservation | undefined;
}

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
  take({ reservation, first, isHopeless }: Ticket): Promise<Slot> {
    return new Promise((resolve) => {
      const tryToGo = () => {
        if (!this.signal.aborted && !isHopeless()) {
          if (reservation?.saved && this.#underWay < this.concurrency) reservation.saved--;
          else if (this.#underWay >= this.#pace.slots || !this.#isTime(this.#pace.nextStart)) return false;
          this.#pace.started(performance.now());
        }
        resolve(this.#slot());
        return true;
      };
      this.#join({ tryToGo, reservation }, first);
    });
  }

  /** Runs `work` while no other request to this provider is under way, after saving up for `atOnce` requests. */
  async reserve<Value>(atOnce: number, work: (reservation: Reservation) => Promise<Value>): Promise<Value> {
    // The user's own spacing is never overruled.
    const reservation = { saved: atOnce > 1 && !this.requestsPerMinute ? atOnce : 0 };
    await new Promise<void>((resolve) => {
      const tryToGo = () => {
        const savedUpAt = reservation.saved > 0 ? this.#pace.nextStart + this.#pace.spacing.averageMs * atOnce : 0;
        if (!this.signal.aborted && (this.#underWay > 0 || !this.#isTime(savedUpAt))) return false;
        this.#reservation = reservation;
        resolve();
        return true;
      };
      this.#join({ tryToGo, reservation: undefined }, false);
    });
    try {
      return await work(reservation);
    } finally {
      this.#reservation = undefined;
      this.#advance();
    }
  }

  #slot(): Slot {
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

  #join(waiter: Waiter, first: boolean): void {
    if (first) this.#queue.unshift(waiter);
    else this.#queue.push(waiter);
    this.#advance();
  }

  #advance(): void {
    clearTimeout(this.#timer);
    for (;;) {
      const held = this.#reservation;
      const next = this.#queue.findIndex(({ reservation }) => !held || reservation === held);
      if (!this.#queue[next]?.tryToGo()) return;
      this.#queue.splice(next, 1);
    }
  }

  /** If it is not yet, the queue is looked at again then. */
  #isTime(time: number): boolean {
    const leftMs = time - performance.now();
    if (leftMs > 0) this.#timer = setTimeout(() => this.#advance(), Math.ceil(leftMs));
    return leftMs <= 0;
  }
}
