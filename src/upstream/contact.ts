// A gateway that does not talk to the simulated upstream may be talking to a paid vendor, so it gets no more requests.

import { writeJson } from "../json.ts";
import { maskKeys } from "../secrets/key-like.ts";
import { clip, oneLine } from "../text.ts";
import { Failure } from "../transport/failure.ts";
import type { Attempt } from "../transport/sender.ts";
import type { Addressed } from "../transport/upstream.ts";
import type { Arrival } from "./junction.ts";
import { publicPath } from "./keys.ts";

const providerOf = ({ provider }: Addressed) => JSON.stringify([provider.name]);
const targetOf = ({ provider, model }: Addressed) => JSON.stringify([provider.name, model]);

const optionalSettings = ["temperature", "reasoning_effort", "thinking", "stream_options", "max_tokens"];
const mostWaits = 2;

export class Contact {
  /** Providers and targets of which a request has arrived. */
  readonly #reached = new Set<string>();
  readonly #stopped = new Map<string, Failure>();
  /** What the simulated model has said, as it came out of a gateway. A cache may repeat it. */
  readonly #answers = new Set<string>();

  readonly #refusedSettings = new Set<string>();
  /** By target: how often it met a rate limit before the upstream. */
  readonly #waits = new Map<string, number>();

  constructor(private readonly url: string) {}

  require(request: Addressed): void {
    const failure = this.#stopped.get(providerOf(request)) ?? this.#stopped.get(targetOf(request));
    if (failure) throw failure;
  }

  /** Throws if this request may have gone to someone else. */
  check(request: Addressed, attempt: Attempt, arrived: boolean, strays: Arrival[]): void {
    const answer = answerIn(attempt);
    if (arrived) {
      this.#reached.add(providerOf(request)).add(targetOf(request));
      if (answer) this.#answers.add(answer);
      return;
    }
    // It never got as far as the gateway.
    if (attempt.problem?.kind === "unreachable" && !attempt.http) return;
    if (this.#mayAdapt(request, attempt) || this.#mayWait(request, attempt)) return;
    const untried = [providerOf(request), targetOf(request)].find((key) => !this.#reached.has(key));
    // Once contact is made, a gateway may refuse a request by itself or answer from its cache.
    if (!untried && (!answer || this.#answers.has(answer) || strays.some(({ reply }) => reply))) return;
    const failure = new Failure("upstream-not-reached", this.#explain(attempt, strays));
    this.#stopped.set(untried ?? targetOf(request), failure);
    throw failure;
  }

  /** A gateway may itself refuse a setting of canary's, as LiteLLM does a temperature for GPT-5. That costs nothing. */
  #mayAdapt(request: Addressed, { problem }: Attempt): boolean {
    const setting = problem?.kind === "refused" && optionalSettings.find((name) => problem.message.includes(name));
    const key = `${targetOf(request)} ${setting}`;
    if (!setting || this.#refusedSettings.has(key)) return false;
    this.#refusedSettings.add(key);
    return true;
  }

  /** Nor does the gateway's own rate limit cost anything, and it says nothing of where requests go. */
  #mayWait(request: Addressed, { problem }: Attempt): boolean {
    if (problem?.kind !== "rate-limited") return false;
    const waits = (this.#waits.get(targetOf(request)) ?? 0) + 1;
    this.#waits.set(targetOf(request), waits);
    return waits <= mostWaits;
  }

  #explain({ problem, http }: Attempt, strays: Arrival[]): string {
    const unknown = strays.find(({ method, sent }) => method === "POST" && sent.status === 404);
    if (!problem && strays.some(({ reply }) => reply)) {
      return "The simulated upstream was asked something, but not canary's prompt, so the answer may be a real vendor's. Nothing more was sent. Check where the gateway routes this model, and that it passes the prompt on.";
    }
    const said = clip(oneLine(maskKeys(problem?.message.slice(0, 2000) ?? "")), 300).replace(/\.$/, "");
    const what = unknown
      ? `The gateway asked the simulated upstream for ${publicPath(unknown.path)}, which no vendor serves.`
      : problem
        ? `The request did not reach the simulated upstream, and ended in: ${http ? `HTTP ${http.status}, ` : ""}${said}.`
        : "The gateway answered without asking the simulated upstream: from a cache, or from a real vendor.";
    const port = new URL(this.url).port;
    const where = /\/\/(0\.0\.0\.0|\[::\]):/.test(this.url)
      ? `port ${port} of this machine`
      : `${this.url} (from a container, use --simulate-upstream 0.0.0.0:${port})`;
    return `${what} Nothing more was sent. Point the gateway's base URL for this model at ${where}, with the vendor's usual path and any key.`;
  }
}

function answerIn(attempt: Attempt): string {
  if (attempt.problem) return "";
  const { text, calls } = attempt.reply.turn;
  return [text, ...calls.map((call) => writeJson(call.arguments ?? {}))].join(" ").trim();
}
