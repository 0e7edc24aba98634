import { randomInt } from "node:crypto";
import { type Conversation, user } from "../conversation/conversation.ts";
import type { Outage } from "../dialects/errors.ts";
import { crashIn } from "./crashes.ts";
import { haveSameWording, isBusy, isSlip, troubleIn } from "./doubt.ts";
import type { Reservation } from "./lane.ts";
import { backoffMs } from "./pace.ts";
import { type Attempt, isRefusal, type Sender } from "./sender.ts";

export interface Sendable {
  conversation: Conversation;
  streamed: boolean;
}

export type SendOnce = (request: Sendable, reservation: Reservation | undefined) => Promise<Attempt>;

const outageMs = 3000;
/** Routers that shut for a while after an upstream's 400 have been seen to take 30 s. */
const cooldownMs = 70_000;
/** A weak model may ignore a request, or slip on it, several times running. */
const triesForModel = 6;

/** Tells whether an endpoint is working, from the replies that it gives anyway or else from a known-good request. */
export class Liveness {
  /** The first plain request that drew a call. Known-good requests are made from it. */
  #opening: Sendable | undefined;
  /** When the latest request left that a model surely read. */
  #workedAt = -Infinity;
  /** When the latest of the probes' requests was refused, which may have set off a router's cooldown. */
  #refusedAt = -Infinity;
  /** The texts that came before any request worked, by the kind of request that they answered. */
  readonly #texts = { probe: new Set<string>(), knownGood: new Set<string>() };
  readonly #underWay = new Set<Promise<Attempt>>();
  /** The known-good request that is under way. All who had trouble before it left share it. */
  #check: { since: number; workedAtOnce: Promise<boolean> } | undefined;

  constructor(
    private readonly sendOnce: SendOnce,
    private readonly sender: Sender,
  ) {}

  /** Sends a probe's request, and notes what its reply shows. */
  async send(request: Sendable, reservation: Reservation | undefined): Promise<Attempt> {
    const attempt = await this.#watch(request, reservation, this.#texts.probe);
    if (attempt.problem && isRefusal(attempt.problem)) this.#refusedAt = attempt.endedAt;
    return attempt;
  }

  /** True if the endpoint works right after `troubled`, false if only after a while. Stops the target if it does not. */
  async worksAfter(troubled: Attempt, reservation: Reservation | undefined): Promise<boolean> {
    const { endedAt } = troubled;
    if (reservation) return this.waitUntilWorking(troubled, endedAt, reservation);
    const hasWorked = () => this.#workedAt > endedAt;

    // In a busy run another request soon shows it for free.
    for (const other of [...this.#underWay]) {
      if (hasWorked() || this.#check) break;
      await other.catch(() => {});
    }
    // A check that began before the trouble can show an outage, but not that there was none.
    while (!hasWorked() && this.#check && this.#check.since < endedAt) {
      if (!(await this.#check.workedAtOnce)) return false;
    }
    if (hasWorked()) return true;

    const since = performance.now();
    this.#check ??= {
      since,
      workedAtOnce: this.waitUntilWorking(troubled, since, undefined).finally(() => {
        this.#check = undefined;
      }),
    };
    return this.#check.workedAtOnce;
  }

  /** Sends known-good requests until one that left after `since` works, or stops the target. True if the first did. */
  async waitUntilWorking(troubled: Attempt, since: number, reservation: Reservation | undefined): Promise<boolean> {
    const mayBeCooldown = since - this.#refusedAt < cooldownMs;
    for (let tries = 1; ; tries++) {
      const attempt = await this.#watch(this.#knownGood(troubled), reservation, this.#texts.knownGood);
      if (this.#workedAt >= since || this.#isOwnWords(attempt)) return tries === 1;

      const { problem } = attempt;
      const waitedMs = performance.now() - since;
      if (problem && !this.sender.hasAnswered()) {
        this.#stop(troubled, "refuses-first");
      } else if (!problem || isSlip(attempt)) {
        if (tries >= triesForModel) this.#stop(attempt, problem ? "refuses-all" : "notice");
        await this.sender.wait(tries > 2 ? outageMs / 4 : 0, "a proper answer");
      } else if (mayBeCooldown && (isBusy(attempt) || problem.kind.startsWith("signature"))) {
        if (waitedMs > cooldownMs) this.#stop(attempt, "overloaded");
        await this.sender.wait(Math.min(backoffMs(waitedMs), outageMs), "its cooldown after a refused request");
      } else {
        if (waitedMs > outageMs) this.#stop(attempt, "refuses-all");
        await this.sender.wait(outageMs / 4, "an outage to pass");
      }
    }
  }

  #watch(request: Sendable, reservation: Reservation | undefined, texts: Set<string>): Promise<Attempt> {
    const sending = this.sendOnce(request, reservation).then((attempt) => {
      if (attempt.wasRead) {
        this.#workedAt = Math.max(this.#workedAt, attempt.sentAt);
        if (isPlainOpening(attempt)) this.#opening ??= request;
      } else if (!attempt.problem && this.#workedAt === -Infinity) {
        texts.add(troubleIn(attempt));
      }
      return attempt;
    });
    this.#underWay.add(sending);
    return sending.finally(() => this.#underWay.delete(sending));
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

  /**
   * A model that has never done as it was asked can still show that it is no notice, by having other words for
   * another request. A wording that has answered both kinds of request is a notice.
   */
  #isOwnWords(attempt: Attempt): boolean {
    if (this.#workedAt > -Infinity || attempt.problem || !attempt.reply.turn.text) return false;
    const { knownGood, probe } = this.#texts;
    return ![...knownGood].some((text) => [...probe].some((other) => haveSameWording(text, other)));
  }

  /** An outage that has a kind of its own is named by that, and any other by `cause`. */
  #stop(attempt: Attempt, cause: "refuses-first" | "refuses-all" | "overloaded" | "notice"): never {
    const { problem } = attempt;
    return this.sender.stop(!problem || isRefusal(problem) ? cause : (problem.kind as Outage), attempt);
  }
}

function isPlainOpening(attempt: Attempt): boolean {
  const { messages, toolChoice, maxTokens } = attempt.conversation;
  const drewCall = !attempt.problem && attempt.reply.turn.calls.length > 0;
  return drewCall && messages.length === 1 && !toolChoice && !maxTokens;
}
