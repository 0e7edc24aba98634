import type { Provider } from "../config/provider.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { type Refusal, type Reply, refusalKinds } from "../conversation/exchange.ts";
import type { Relay } from "../conversation/relay.ts";
import { type Dialect, endedEarly } from "../dialects/dialect.ts";
import type { Outage, Problem } from "../dialects/errors.ts";
import { readReply } from "../dialects/reply.ts";
import { clip, oneLine } from "../text.ts";
import type { Access } from "./access.ts";
import { crashIn, TroubleRecord } from "./crashes.ts";
import { isFromModel } from "./doubt.ts";
import { explainOutage, Failure, type FailureCause } from "./failure.ts";
import { Health } from "./health.ts";
import { type HttpProblem, type HttpReply, header, sendHttp, userAgent } from "./http.ts";
import type { Lane, Reservation, Slot } from "./lane.ts";
import type { Network } from "./network.ts";
import { backoffMs } from "./pace.ts";
import { PinCheck } from "./pin.ts";
import { proxyFor } from "./proxy.ts";
import { mayBeRefusal, retryWaitMs, stopsTarget, type Trouble } from "./retry.ts";
import { resetMs, retryAfterMs, sleep } from "./wait.ts";

export interface Outgoing {
  conversation: Conversation;
  text: string;
  streamed: boolean;
}

/** One HTTP request. `http` is absent when nothing came back, and `wasRead` says that a model surely read it. */
export type Attempt = Outgoing & Received & { sentAt: number; endedAt: number; wasRead: boolean; relay?: Relay };
type Received = { http: HttpReply; reply: Reply; problem?: undefined } | { http?: HttpReply; problem: HttpProblem };

export const isRefusal = (problem: Problem): problem is Problem & Refusal =>
  refusalKinds.some((kind) => kind === problem.kind);

const minute = 60_000;
const patienceMs = 10 * minute;
/** A limit on tokens can refuse a request of this many characters while the others still fit. */
const largeRequest = 10_000;
const triesForHost = 6;

/** Gets one endpoint's requests past rate limits and passing trouble. */
export class Sender {
  readonly troubles = new TroubleRecord();
  readonly #proxy: string | undefined;
  readonly #pin: PinCheck | undefined;
  readonly #health = { plain: new Health(), streamed: new Health() };
  /** An endpoint that has never answered gets only one round of retries. */
  #retriesRanOut = false;
  /** Rate limits since this endpoint was last served, and how many requests its provider had served by then. */
  #limits: { count: number; laneServed: number } | undefined;

  constructor(
    private readonly to: { provider: Provider; dialect: Dialect; model: string; access: Access },
    private readonly lane: Lane,
    private readonly network: Network,
  ) {
    this.#proxy = proxyFor(to.access.url(""), network.options.env);
    this.#pin = to.provider.host && new PinCheck(to.provider.host);
  }

  hasAnswered(streamed?: boolean): boolean {
    if (streamed === undefined) return this.hasAnswered(false) || this.hasAnswered(true);
    return this.#healthOf(streamed).answered;
  }

  /** Returns an answer, or trouble that may be about this one request. Throws `Failure` for any other. */
  async send(outgoing: Outgoing, reservation: Reservation | undefined): Promise<Attempt> {
    let previous: Attempt | undefined;
    for (let count = 1; ; count++) {
      const attempt = await this.#fromRightHost(outgoing, reservation);
      if (previous) this.troubles.retried(previous, attempt);
      previous = attempt;
      if (!attempt.problem || isRefusal(attempt.problem)) {
        this.#healthOf(outgoing.streamed).replied(!attempt.problem);
        return attempt;
      }
      const trouble = this.#trouble(attempt);
      const waitMs = this.#retriesRanOut && !this.hasAnswered() ? undefined : retryWaitMs(trouble, count);
      if (waitMs === undefined) {
        this.#retriesRanOut = true;
        const mayPass = trouble.kind === "overloaded";
        if (trouble.limit === "size" || mayPass || mayBeRefusal(trouble) || this.mayBeCrash(attempt)) return attempt;
        this.fail(attempt);
      }
      if (trouble.kind === "overloaded" && waitMs > 0) await this.wait(waitMs, "an overload to pass");
      else await sleep(waitMs, this.network.signal);
    }
  }

  /** Trouble that a retry has once got past is bad luck, however often it comes. */
  mayBeCrash(attempt: Attempt): boolean {
    return crashIn(attempt) !== undefined && !this.troubles.hasPassed(attempt) && !stopsTarget(this.#trouble(attempt));
  }

  async wait(ms: number, reason: string): Promise<void> {
    this.#announce(ms, reason);
    await sleep(ms, this.network.signal);
  }

  /** Ends a request that measured nothing, and the target too if no other can succeed. */
  fail(attempt: Attempt): never {
    const trouble = this.#trouble(attempt);
    if (trouble.limit === "size") throw this.#failure("over-limit", attempt);
    const cause = trouble.limit === "day" ? "daily-quota" : (trouble.kind as Outage);
    if (stopsTarget(trouble)) this.stop(cause, attempt);
    const failure = this.#failure(cause, attempt);
    this.#healthOf(attempt.streamed).failed(failure);
    throw failure;
  }

  /** Nothing more will be sent to this endpoint. */
  stop(cause: FailureCause, attempt: Attempt): never {
    const failure = this.#failure(cause, attempt);
    for (const health of Object.values(this.#health)) health.stopped ??= failure;
    throw failure;
  }

  /** Scrubbed before it is cut, so that the cut leaves no stub of a secret. */
  quotable(message: string): string {
    return clip(oneLine(this.network.scrub(message.slice(0, 4000))), 400) || "no message";
  }

  /** A reply from another host is no evidence about the pinned one, so the request is sent again. */
  async #fromRightHost(outgoing: Outgoing, reservation: Reservation | undefined): Promise<Attempt> {
    for (let tries = 1; ; tries++) {
      const attempt = await this.#pastRateLimits(outgoing, reservation);
      const doubt = this.#pin?.doubtAbout(attempt);
      if (!doubt) return attempt;
      if (tries < triesForHost) continue;
      const summary = `The reply is no evidence about this host: ${this.quotable(doubt)}. Check that the router takes the pin.`;
      const failure = new Failure("wrong-host", summary);
      this.#healthOf(outgoing.streamed).failed(failure);
      throw failure;
    }
  }

  async #pastRateLimits(outgoing: Outgoing, reservation: Reservation | undefined): Promise<Attempt> {
    const isHopeless = () => this.#obstacle(outgoing) !== undefined;
    for (let limits = 0; ; limits++) {
      // A request that keeps being refused lets the others try.
      const slot = await this.lane.take({ reservation, isRetry: limits === 1 || limits === 2, isHopeless });
      const attempt = await this.#watched(outgoing).catch((error) => {
        slot.release();
        throw error;
      });
      if (attempt.problem?.kind === "rate-limited" && attempt.problem.limit !== "size") {
        await this.#waitForLimit(attempt, slot);
        continue;
      }
      const isServed = !attempt.problem || isRefusal(attempt.problem);
      if (isServed) this.#limits = undefined;
      slot[isServed ? "served" : "release"]();
      return attempt;
    }
  }

  async #waitForLimit(attempt: Attempt, slot: Slot): Promise<void> {
    const { lane } = this;
    const { asked, limit } = this.#trouble(attempt);
    const askedMs = asked ?? (attempt.http && resetMs(attempt.http));
    const isLarge = attempt.text.length > largeRequest && this.hasAnswered();
    lane.limitedSince ??= attempt.endedAt;
    const limitedMs = attempt.endedAt - lane.limitedSince;
    if (limitedMs >= patienceMs || (askedMs ?? 0) > patienceMs) {
      slot.release();
      const cause =
        limitedMs >= patienceMs ? "rate-limited" : (askedMs ?? 0) > 60 * minute ? "daily-quota" : "long-wait";
      if (isLarge) throw this.#failure(cause, attempt);
      this.stop(cause, attempt);
    }

    this.#limits ??= { count: 0, laneServed: lane.served };
    // A limit on one model, or one that only a large request meets, need not hold up the provider's other requests.
    const othersGetThrough = ++this.#limits.count > 3 && lane.served > this.#limits.laneServed + 3;
    // A router names the host whose limit it passes on. The key's own limit names none.
    const isHostsOwn = this.#pin !== undefined && Boolean(attempt.problem?.upstream);
    if (isLarge || othersGetThrough || isHostsOwn) {
      slot.release();
      return this.wait(askedMs || Math.max(backoffMs(limitedMs), 1000), "its rate limit");
    }
    this.#announce(slot.limited({ askedMs, tooManyAtOnce: limit === "concurrency" }), "its rate limit");
  }

  #obstacle({ streamed }: Outgoing): Failure | undefined {
    const { maxRequests = Infinity } = this.network.options;
    const { stopped } = this.#healthOf(streamed);
    if (stopped || this.network.usage.requests < maxRequests) return stopped;
    return new Failure("not-run", `Not run: the cap of ${maxRequests} requests was reached.`);
  }

  #watched(outgoing: Outgoing): Promise<Attempt> {
    const { provider, model } = this.to;
    const send = () => this.#attempt(outgoing);
    return this.network.upstream?.watch({ ...outgoing, provider, model }, send) ?? send();
  }

  async #attempt(outgoing: Outgoing): Promise<Attempt> {
    const { provider, dialect, model, access } = this.to;
    const { signal, usage } = this.network;
    const url = access.url(dialect.path(model, outgoing.streamed));
    const headers = { "user-agent": userAgent, ...(await access.headers(url, outgoing.text)) };
    signal.throwIfAborted();
    const obstacle = this.#obstacle(outgoing);
    if (obstacle) throw obstacle;

    usage.requests++;
    const sentAt = performance.now();
    const route = { url, server: this.network.server(url), proxy: this.#proxy };
    const http = await sendHttp({ ...route, headers, body: outgoing.text, timeoutMs: provider.timeoutMs, signal });
    const received: Received = "kind" in http ? { problem: http } : this.#read(http, outgoing);
    const wasRead = !received.problem && isFromModel(received.reply, outgoing.conversation);
    return { sentAt, endedAt: performance.now(), wasRead, ...outgoing, ...received };
  }

  #read(http: HttpReply, { streamed }: Outgoing): Received {
    if (http.status >= 300 && http.status <= 399) {
      const message = `a redirect to ${header(http, "location")?.split("?")[0]}, which canary does not follow`;
      return { http, problem: { kind: "bad-response", message, lasting: true } };
    }
    const waitMs = http.status === 429 || http.status === 402 ? retryAfterMs(http) : undefined;
    const read = readReply(this.to.dialect, http.status, http.bytes, streamed, waitMs);
    if ("kind" in read) return { http, problem: read };
    this.network.usage.inputTokens += read.inputTokens ?? 0;
    this.network.usage.outputTokens += read.outputTokens ?? 0;
    return this.#healthOf(streamed).looksCut(read)
      ? { http, problem: { kind: "bad-response", message: endedEarly().message } }
      : { http, reply: read };
  }

  #healthOf(streamed: boolean): Health {
    return streamed ? this.#health.streamed : this.#health.plain;
  }

  #trouble(attempt: Attempt): Trouble {
    const { http, problem } = attempt;
    // Some vendors send Retry-After with every reply, so under 200 it means nothing.
    const asked = (http && http.status !== 200 ? retryAfterMs(http) : undefined) ?? problem?.retryAfterMs;
    const everAnswered = this.hasAnswered();
    return {
      ...(problem as HttpProblem),
      status: http?.status,
      asked,
      everAnswered,
      steady: this.troubles.isSteady(attempt),
    };
  }

  #failure(cause: FailureCause, attempt: Attempt): Failure {
    const { dialect, model, access } = this.to;
    const status = attempt.http?.status ?? 200;
    const message = this.quotable(attempt.problem ? attempt.problem.message : attempt.reply.turn.text);
    const said = status === 200 ? message : `HTTP ${status}, ${message}`;
    return explainOutage(cause, { dialect: dialect.id, model, keyVariable: access.keyVariable, said });
  }

  #announce(ms: number, reason: string): void {
    this.network.options.onWait?.({ provider: this.to.provider.name, ms, reason });
  }
}
