import type { Exchange } from "../conversation/exchange.ts";
import { isBusy, isSlip, troubleIn } from "./doubt.ts";
import type { Lane, Reservation } from "./lane.ts";
import { Liveness, type Sendable, type SendOnce } from "./liveness.ts";
import type { Attempt, Sender } from "./sender.ts";

/** What the requests of one case have in common. */
export interface CaseScope {
  reservation?: Reservation;
  /** Trouble that this case has met while the endpoint was working. */
  met: Set<string>;
  /** The case rests on a single refusal, so that is sent again however often others have met it. */
  provokes?: boolean;
}

const maxRounds = 4;
const repeatsOfSteady = 4;

/**
 * Evidence needs a working endpoint. A refusal, a crash, an empty reply or a notice is handed on only if a known-good request
 * works after it and the trouble then comes again. If the known-good request fails too, it is an outage.
 */
export class Confirmer {
  readonly #liveness: Liveness;
  /** How often each trouble came again when its request was resent. One that ever did not is never taken as steady. */
  readonly #repeats = new Map<string, number>();

  constructor(
    sendOnce: SendOnce,
    private readonly sender: Sender,
    private readonly lane: Lane,
  ) {
    this.#liveness = new Liveness(sendOnce, sender);
  }

  async send(
    request: Sendable,
    { reservation, met, provokes }: CaseScope,
  ): Promise<Attempt & Pick<Exchange, "wasResent">> {
    let previous: { trouble: string; attempt: Attempt; resendAlone: boolean } | undefined;
    for (let round = 1; ; round++) {
      const metBefore = new Set(met);
      const attempt = previous?.resendAlone
        ? await this.#sendAlone(request, previous.attempt, reservation)
        : await this.#liveness.send(request, reservation);
      const trouble = attempt.wasRead ? undefined : troubleIn(attempt);
      const cameAgain = trouble === previous?.trouble;
      if (previous) this.sender.troubles.retried(previous.attempt, attempt);
      if (previous?.attempt.problem) this.#countRepeat(previous.trouble, cameAgain);

      // Trouble that is not in `met` hit a known-good request too. That was an outage, and says nothing of this request.
      const answer = { ...attempt, wasResent: previous?.attempt.problem && met.has(previous.trouble) };
      if (trouble === undefined) return answer;

      // A simulated upstream has no outages.
      const endpointWorks =
        cameAgain || attempt.relay?.refusal?.mistranslated || (await this.#liveness.worksAfter(attempt, reservation));
      if (endpointWorks) {
        // A model's slip is held against nobody, so it need not come again.
        if (isSlip(attempt)) return answer;
        met.add(trouble);
        const isSteady = !provokes && (this.#repeats.get(trouble) ?? 0) >= repeatsOfSteady;
        if (previous || metBefore.has(trouble) || isSteady) return attempt;
      }
      if (round === maxRounds) this.sender.stop("overloaded", attempt);
      // A router may be answering this request with the trouble that another one caused.
      previous = { trouble, attempt, resendAlone: !endpointWorks || isBusy(attempt) };
    }
  }

  #countRepeat(trouble: string, cameAgain: boolean): void {
    this.#repeats.set(trouble, cameAgain ? (this.#repeats.get(trouble) ?? 0) + 1 : -Infinity);
  }

  /** Right after a known-good request has worked, and with nothing else under way. */
  #sendAlone(request: Sendable, troubled: Attempt, held: Reservation | undefined): Promise<Attempt> {
    const work = async (reservation: Reservation) => {
      await this.#liveness.waitUntilWorking(troubled, performance.now(), reservation);
      return this.#liveness.send(request, reservation);
    };
    return held ? work(held) : this.lane.reserve(1, work);
  }
}
