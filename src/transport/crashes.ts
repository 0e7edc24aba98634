import { type Crash, isUnended } from "../conversation/exchange.ts";
import { troubleIn } from "./doubt.ts";
import type { Attempt } from "./sender.ts";

/** Words of a request's own fault, in an error whose status blames the server. */
const quotedRefusal = /\b4(00|22)\b|bad[_ ]?request|invalid|unknown (name|field|param)|(not |un)supported/i;

/** What kind of crash this is, should it prove steady. Nothing for an open refusal, or for trouble that has a cause of its own. */
export function crashIn({ problem, http }: Attempt): Crash | undefined {
  if (!problem || problem.lasting) return undefined;
  const { kind, message } = problem;
  if (!http || http.status === 200) return kind === "bad-response" || kind === "overloaded" ? "unreadable" : undefined;
  // 501 is how HTTP says that a feature is not offered.
  const isOpen = http.status === 501 && /implemented|support/i.test(message);
  if (http.status < 500 || isOpen || !["refused", "overloaded", "endpoint-unsupported"].includes(kind))
    return undefined;
  return kind === "refused" || quotedRefusal.test(message) ? "wrapped-refusal" : "server-error";
}

/** Which of an endpoint's troubles go away on a retry, and which have only ever come again. */
export class TroubleRecord {
  readonly #passing = new Set<string>();
  readonly #steady = new Set<string>();

  retried(troubled: Attempt, retry: Attempt): void {
    if (!retry.problem && !isUnended(retry.reply)) this.#passing.add(troubleIn(troubled));
  }

  cameAgain(attempt: Attempt): void {
    this.#steady.add(troubleIn(attempt));
  }

  hasPassed(attempt: Attempt): boolean {
    return this.#passing.has(troubleIn(attempt));
  }

  isSteady(attempt: Attempt): boolean {
    return this.#steady.has(troubleIn(attempt)) && !this.hasPassed(attempt);
  }
}
