import { isUnended, type Reply } from "../conversation/exchange.ts";
import type { Failure } from "./failure.ts";

const patience = 3;

/** How an endpoint has fared, streamed or unstreamed. One mode can be broken while the other works. */
export class Health {
  answered = false;
  /** Once set, nothing more is sent. */
  stopped: Failure | undefined;
  #failuresInARow = 0;
  #terminatesStreams = false;
  #unendedStreams = 0;

  replied(answered: boolean): void {
    this.answered ||= answered;
    this.#failuresInARow = 0;
  }

  failed(failure: Failure): void {
    if (++this.#failuresInARow >= patience) this.stopped = failure;
  }

  /** A stream with neither finish reason nor terminator was cut, unless this endpoint ends every stream that way. */
  looksCut(reply: Reply): boolean {
    this.#terminatesStreams ||= !reply.deviations.includes("no-terminator");
    if (!isUnended(reply)) return false;
    return (
      this.#terminatesStreams || reply.deviations.includes("invalid-arguments") || ++this.#unendedStreams < patience
    );
  }
}
