import { randomInt } from "node:crypto";
import { type Conversation, user } from "../conversation/conversation.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Outage } from "../dialects/errors.ts";
import { crashIn } from "./crashes.ts";
import { doubtAbout } from "./doubt.ts";
import type { Lane, Reservation } from "./lane.ts";
import { backoffMs } from "./pace.ts";
import { type Attempt, isRefusal, type Sender } from "./sender.ts";

export interface Sendable {
  conversation: Conversation;
  streamed: boolean;
}

/** What the requests of one case have in common. */
export interface Scope {
  reservation?: Reservation;
  /** Trouble that this case has met while the endpoint was working. */
  met: Set<string>;
  /** The case rests on a single refusal, so that is sent again however often others have met it. */
  provokes?: boolean;
}

type Send = (request: Sendable, reservation: Reservation | undefined) => Promise<Attempt>;

const maxRounds = 4;
const repeatsOfSteady = 4;
const outageMs = 3000;
/** Routers that shut for a while after an upstream's 400 have been seen to take 30 s. */
const cooldownMs = 70_000;

/**
 * Evidence needs a working endpoint. A refusal, a crash, an empty reply or a notice is handed on only if a known-good request
 * works after it and the trouble then comes again. If the known-good request fails too, it is an outage.
 */
export class Confirmer {
  /** The first plain request that drew a call. */
  #opening: Sendable | undefined;
  /** When the latest request left that a model surely read. */
  #workedAt = -Infinity;
  #refusedAt = -Infinity;
  /** How often each trouble came again when its request was resent. One that ever did not is never taken as steady. */
  readonly #repeats = new Map<string, number>();
  readonly #underWay = new Set<{ since: number; done: Promise<unknown> }>();
  #check: { since: number; steady: Promise<boolean> } | undefined;

  constructor(
    private readonly sendOnce: Send,
    private readonly sender: Sender,
    private readonly lane: Lane,
  ) {}

  async send(request: Sendable, { reservation, met, provokes }: Scope): Promise<Attempt & Pick<Exchange, "wasResent">> {
    let previous: { doubt: string; attempt: Attempt; alone: boolean } | undefined;
    for (let round = 1; ; round++) {
      const metBefore = [...met];
      const attempt = previous?.alone
        ? await this.#sendAlone(request, previous.attempt, reservation)
        : await this.#track(request, reservation);
      if (previous) this.sender.troubles.retried(previous.attempt, attempt);
      const doubt = doubtAbout(attempt, request.conversation);
      if (previous?.attempt.problem) this.#countRepeat(previous.doubt, doubt === previous.doubt);
      // Trouble that met a known-good request too was an outage, and says nothing of this one.
      if (doubt === undefined) return { ...attempt, wasResent: previous?.attempt.problem && met.has(previous.doubt) };
      if (attempt.problem && isRefusal(attempt.problem)) this.#refusedAt = attempt.endedAt;

      const cameAgain = doubt === previous?.doubt;
      // A simulated upstream has no outages.
      const steady =
        cameAgain || attempt.relay?.refusal?.mistranslated || (await this.#worksAfter(attempt, reservation));
      if (steady) met.add(doubt);
      const isKnown = metBefore.includes(doubt) || (!provokes && (this.#repeats.get(doubt) ?? 0) >= repeatsOfSteady);
      if (steady && (previous || isKnown)) return attempt;
      if (round === maxRounds) this.sender.stop("overloaded", attempt);
      // A router may be answering this request with the trouble that another one caused.
      previous = { doubt, attempt, alone: !steady || isBusy(attempt) };
    }
  }

  #countRepeat(doubt: string, cameAgain: boolean): void {
    this.#repeats.set(doubt, cameAgain ? (this.#repeats.get(doubt) ?? 0) + 1 : -Infinity);
  }

  async #track(request: Sendable, reservation: Reservation | undefined): Promise<Attempt> {
    const done = this.sendOnce(request, reservation).then((attempt) => {
      if (doubtAbout(attempt, request.conversation) !== undefined) return attempt;
      this.#workedAt = Math.max(this.#workedAt, attempt.sentAt);
      const { messages, toolChoice, maxTokens } = request.conversation;
      const drewCall = !attempt.problem && attempt.reply.turn.calls.length > 0;
      if (drewCall && messages.length === 1 && !toolChoice && !maxTokens) this.#opening ??= request;
      return attempt;
    });
    const entry = { since: performance.now(), done };
    this.#underWay.add(entry);
    return done.finally(() => this.#underWay.delete(entry));
  }

  #sendAlone(request: Sendable, troubled: Attempt, held: Reservation | undefined): Promise<Attempt> {
    const work = async (reservation: Reservation) => {
      await this.#sendKnownGood(troubled, performance.now(), reservation);
      return this.#track(request, reservation);
    };
    return held ? work(held) : this.lane.reserve(1, work);
  }

  /** True if the endpoint works at once, false if only after a while. Throws if it does not. */
  async #worksAfter(troubled: Attempt, reservation: Reservation | undefined): Promise<boolean> {
    const { endedAt } = troubled;
    if (reservation) return this.#sendKnownGood(troubled, endedAt, reservation);
    // In a busy run another request soon shows it for free.
    for (const { done } of [...this.#underWay]) {
      if (this.#workedAt > endedAt || this.#check) break;
      await done.catch(() => {});
    }
    if (this.#workedAt > endedAt) return true;

    while (this.#check && this.#check.since < endedAt) {
      if (!(await this.#check.steady)) return false;
      if (this.#workedAt > endedAt) return true;
    }
    const since = performance.now();
    this.#check ??= {
      since,
      steady: this.#sendKnownGood(troubled, since, undefined).finally(() => {
        this.#check = undefined;
      }),
    };
    return this.#check.steady;
  }

  async #sendKnownGood(troubled: Attempt, since: number, reservation: Reservation | undefined): Promise<boolean> {
    const provoked = since - this.#refusedAt < cooldownMs;
    for (let tries = 1; ; tries++) {
      const attempt = await this.#track(this.#knownGood(troubled), reservation);
      if (this.#workedAt >= since || this.#isOwnWords(attempt, troubled)) return tries === 1;

      const waitedMs = performance.now() - since;
      if (!attempt.problem) {
        // A weak model may ignore a request several times running.
        if (tries === 6) this.sender.stop("notice", attempt);
        await this.sender.wait(tries > 2 ? outageMs / 4 : 0, "a proper answer");
      } else if (!this.sender.hasAnswered()) {
        this.#stop(troubled, "refuses-first");
      } else if (provoked && (isBusy(attempt) || attempt.problem.kind.startsWith("signature"))) {
        if (waitedMs > cooldownMs) this.#stop(attempt, "overloaded");
        await this.sender.wait(backoffMs(waitedMs), "its cooldown after a refused request");
      } else {
        if (waitedMs > outageMs) this.#stop(attempt, "refuses-all");
        await this.sender.wait(outageMs / 4, "an outage to pass");
      }
    }
  }

  /** Each is new to the endpoint, since a cache could answer an old one during an outage. */
  #knownGood(troubled: Attempt): Sendable {
    const ticket = `T${randomInt(10_000, 100_000)}`;
    const [prompt] = this.#opening?.conversation.messages ?? [];
    if (!this.#opening || prompt?.role !== "user") {
      const echo = user(`Repeat this JSON exactly, as plain text:\n{"ticket":"${ticket}"}`);
      const streamed = troubled.streamed && !this.sender.hasAnswered(false) && !crashIn(troubled);
      return { conversation: { messages: [echo] }, streamed };
    }
    const messages = [user(`This is ticket ${ticket}. ${prompt.text}`)];
    return { ...this.#opening, conversation: { ...this.#opening.conversation, messages } };
  }

  /** A model that has never done as it was asked can still show that it is no notice, by saying something else. */
  #isOwnWords(attempt: Attempt, troubled: Attempt): boolean {
    if (this.#workedAt > -Infinity || attempt.problem || !attempt.reply.turn.text) return false;
    const none = { messages: [] };
    return doubtAbout(attempt, none) !== doubtAbout(troubled, none);
  }

  #stop(attempt: Attempt, ifRefused: "refuses-first" | "refuses-all" | "overloaded"): never {
    const { problem } = attempt;
    return this.sender.stop(!problem || isRefusal(problem) ? ifRefused : (problem.kind as Outage), attempt);
  }
}

const isBusy = ({ http }: Attempt): boolean => http !== undefined && (http.status >= 500 || http.status === 429);
