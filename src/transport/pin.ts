import { type Host, isCalled } from "../config/host.ts";
import type { Attempt } from "./sender.ts";

/** Holds an endpoint's replies to the host that its requests are pinned to. */
export class PinCheck {
  /** The router has shown that it knows the pin. */
  #wasHonoured = false;

  constructor(private readonly host: Host) {}

  /** Why a reply is no evidence about the host, if it is none. */
  doubtAbout(attempt: Attempt): string | undefined {
    const servedBy = attempt.problem ? attempt.problem.upstream : attempt.reply.served.upstream;
    if (servedBy && !isCalled(this.host, servedBy)) return `it came from ${servedBy}, not ${this.host.id}`;
    this.#wasHonoured ||= Boolean(servedBy);
    // The router's own errors name no host.
    return this.#wasHonoured || attempt.problem ? undefined : "it does not say which host served it";
  }
}
