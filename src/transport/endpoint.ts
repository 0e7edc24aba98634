import type { Provider } from "../config/provider.ts";
import { blankTurn, type Conversation } from "../conversation/conversation.ts";
import type { Exchange, Reply } from "../conversation/exchange.ts";
import type { Dialect } from "../dialects/dialect.ts";
import { dialects } from "../dialects/index.ts";
import { prepare } from "../dialects/prepare.ts";
import { writeJson } from "../json.ts";
import type { Access } from "./access.ts";
import { BodyWriter, type Encoded } from "./body-writer.ts";
import { type CaseScope, Confirmer } from "./confirm.ts";
import { crashIn } from "./crashes.ts";
import { header } from "./http.ts";
import type { Lane, Reservation } from "./lane.ts";
import type { Sendable } from "./liveness.ts";
import type { Network } from "./network.ts";
import { mayBeRefusal } from "./retry.ts";
import { type Attempt, isRefusal, Sender } from "./sender.ts";

/** One model at one provider, under one key. */
export class Endpoint {
  readonly dialect: Dialect;
  readonly writer: BodyWriter;
  readonly #sender: Sender;
  readonly #confirmer: Confirmer;
  /** The search for a refused optional parameter. One at a time will do for all requests. */
  #search: Promise<void> | undefined;

  constructor(
    readonly provider: Provider,
    readonly model: string,
    private readonly access: Access,
    readonly lane: Lane,
    private readonly network: Network,
  ) {
    this.dialect = dialects[provider.dialect];
    this.writer = new BodyWriter(this.dialect, provider);
    this.#sender = new Sender({ provider, dialect: this.dialect, model, access }, lane, network);
    this.#confirmer = new Confirmer((request, held) => this.#sendAdapted(request, held), this.#sender, lane);
  }

  /** Returns an answer, or a refusal that was shown to be about this request. Throws `Failure` for anything else. */
  async send(conversation: Conversation, streamed: boolean, scope: CaseScope): Promise<Exchange> {
    const attempt = await this.#confirmer.send({ conversation, streamed }, scope);
    const { http, text, sentAt, endedAt } = attempt;
    const reply = attempt.problem ? this.#refused(attempt) : attempt.reply;
    if (!reply) return this.#sender.fail(attempt);

    const requestId = http && header(http, "x-request-id", "request-id", "x-amzn-requestid", "x-litellm-call-id");
    const curl = () => this.access.curl(this.dialect.path(this.model, streamed));
    const exchange = {
      ...reply,
      conversation,
      sentTo: { provider: this.provider.name, model: this.model },
      streamed,
      relay: attempt.relay,
      wasResent: attempt.wasResent,
      served: { ...reply.served, requestId: requestId ?? reply.served.requestId },
      http: { request: text, status: http?.status ?? 0, reply: http?.bytes ?? new Uint8Array(), curl, sentAt, endedAt },
    };
    this.network.options.onExchange?.(exchange);
    return exchange;
  }

  /** Sends a request until no optional parameter is in its way. */
  async #sendAdapted({ conversation, streamed }: Sendable, reservation: Reservation | undefined): Promise<Attempt> {
    const sender = this.#sender;
    const request = prepare(this.dialect, conversation, this.model, streamed);
    const send = ({ body }: Encoded) => sender.send({ conversation, text: writeJson(body), streamed }, reservation);
    for (;;) {
      const encoded = this.writer.write(request);
      const attempt = await send(encoded);
      const { problem } = attempt;
      if (!problem) this.writer.accepted(encoded);
      if (!problem) return attempt;
      if (this.writer.adaptTo(problem, encoded, sender.hasAnswered(streamed))) continue;
      const mayConcernRequest = isRefusal(problem) || sender.hasAnswered() || sender.mayBeCrash(attempt);
      if (problem.limit === "size" || !mayConcernRequest) sender.fail(attempt);
      if (problem.kind !== "refused" || reservation) return attempt;

      this.#search ??= this.writer
        .searchDefaults(request, async (bare) => !(await send(bare)).problem)
        .finally(() => {
          this.#search = undefined;
        });
      await this.#search;
      if (this.writer.write(request).defaults.length === encoded.defaults.length) return attempt;
    }
  }

  /** By now a known-good request has worked, so steady trouble is about this request. */
  #refused(attempt: Attempt): (Reply & Pick<Exchange, "refusal">) | undefined {
    const { problem, http } = attempt;
    if (!problem) return undefined;
    const quoted = this.#sender.quotable(problem.message);
    const status = http?.status ?? 200;
    const isSteady =
      isRefusal(problem) || mayBeRefusal({ kind: problem.kind, status }) || this.#sender.mayBeCrash(attempt);
    if (!isSteady) return undefined;
    const crash = crashIn(attempt);
    if (crash) this.#sender.troubles.cameAgain(attempt);
    const isPlain = status === 200 || (isRefusal(problem) && !crash);
    const refusal = {
      kind: isRefusal(problem) ? problem.kind : ("refused" as const),
      message: isPlain ? quoted : `HTTP ${status}, ${quoted}`,
      crash,
    };
    return { turn: blankTurn, stop: "failed", deviations: [], served: { upstream: problem.upstream }, refusal };
  }
}
