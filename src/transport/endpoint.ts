import type { Provider } from "../config/provider.ts";
import { blankTurn, type Conversation } from "../conversation/conversation.ts";
import type { Exchange, Reply } from "../conversation/exchange.ts";
import type { Dialect } from "../dialects/dialect.ts";
import { dialects } from "../dialects/index.ts";
import { prepare } from "../dialects/prepare.ts";
import { writeJson } from "../json.ts";
import type { Access } from "./access.ts";
import { BodyWriter, type Encoded } from "./body-writer.ts";
import { Confirmer, type Scope, type Sendable } from "./confirm.ts";
import { header } from "./http.ts";
import type { Lane, Reservation } from "./lane.ts";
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
  async send(conversation: Conversation, streamed: boolean, scope: Scope): Promise<Exchange> {
    const attempt = await this.#confirmer.send({ conversation, streamed }, scope);
    const { http, text, sentAt, endedAt } = attempt;
    const reply = attempt.problem ? this.#refused(attempt) : attempt.reply;
    if (!reply || !http) return this.#sender.fail(attempt);

    const requestId = header(http, "x-request-id", "request-id", "x-amzn-requestid", "x-litellm-call-id");
    const curl = () => this.access.curl(this.dialect.path(this.model, streamed));
    const exchange = {
      ...reply,
      conversation,
      streamed,
      served: { ...reply.served, requestId: requestId ?? reply.served.requestId },
      http: { request: text, status: http.status, reply: http.bytes, curl, sentAt, endedAt },
    };
    this.network.options.onExchange?.(exchange);
    return exchange;
  }

  /** Sends a request until no optional parameter is in its way. */
  async #sendAdapted({ conversation, streamed }: Sendable, reservation: Reservation | undefined): Promise<Attempt> {
    const sender = this.#sender;
    const request = prepare(this.dialect, conversation, this.model, streamed);
    const send = ({ body }: Encoded) => sender.send({ text: writeJson(body), streamed }, reservation);
    for (;;) {
      const encoded = this.writer.write(request);
      const attempt = await send(encoded);
      const { problem } = attempt;
      if (!problem) this.writer.accepted(encoded);
      if (!problem) return attempt;
      if (this.writer.adaptTo(problem, encoded, sender.hasAnswered(streamed))) continue;
      if (problem.limit === "size" || (!isRefusal(problem) && !sender.hasAnswered())) sender.fail(attempt);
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

  /** By now a known-good request has worked, so a steady 500 or 404 is a refusal with the wrong status. */
  #refused({ problem, http }: Attempt): (Reply & Pick<Exchange, "refusal">) | undefined {
    if (!problem) return undefined;
    const quoted = this.#sender.quotable(problem.message);
    const crashed = mayBeRefusal({ kind: problem.kind, status: http?.status });
    if (!isRefusal(problem) && !crashed) return undefined;
    const refusal = isRefusal(problem)
      ? { kind: problem.kind, message: quoted }
      : { kind: "refused" as const, message: `HTTP ${http?.status}, ${quoted}` };
    return { turn: blankTurn, stop: "failed", deviations: [], served: { upstream: problem.upstream }, refusal };
  }
}
