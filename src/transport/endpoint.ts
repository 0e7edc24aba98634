import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import type { Provider } from "../config/provider.ts";
import { blankTurn, type Conversation } from "../conversation/conversation.ts";
import { type Exchange, type Refusal, type Reply, refusalKinds } from "../conversation/exchange.ts";
import { type Dialect, endedEarly } from "../dialects/dialect.ts";
import type { Outage, Problem } from "../dialects/errors.ts";
import { dialects } from "../dialects/index.ts";
import { prepare } from "../dialects/prepare.ts";
import { readReply } from "../dialects/reply.ts";
import { writeJson } from "../json.ts";
import { clip, oneLine } from "../text.ts";
import type { Access } from "./access.ts";
import { BodyWriter } from "./body-writer.ts";
import { explainOutage, Failure } from "./failure.ts";
import { Health } from "./health.ts";
import { type HttpProblem, type HttpReply, header, post, retryAfterMs } from "./http.ts";
import type { Lane } from "./lane.ts";
import type { Network } from "./network.ts";
import { dispatcherFor } from "./proxy.ts";
import { mayBeRefusal, retryWaitMs, stopsTarget, type Trouble } from "./retry.ts";

interface Outgoing {
  text: string;
  streamed: boolean;
}

/** One HTTP request. `http` is absent when nothing came back. */
type Attempt = { http: HttpReply; reply: Reply; problem?: undefined } | { http?: HttpReply; problem: HttpProblem };

const isRefusal = (problem: Problem): problem is Problem & Refusal =>
  refusalKinds.some((kind) => kind === problem.kind);

/** One model at one provider, under one key. */
export class Endpoint {
  readonly dialect: Dialect;
  readonly writer: BodyWriter;
  readonly #dispatcher: Dispatcher;
  readonly #health = { plain: new Health(), streamed: new Health() };
  #firstAnswered: Outgoing | undefined;

  constructor(
    readonly provider: Provider,
    readonly model: string,
    private readonly access: Access,
    readonly lane: Lane,
    private readonly network: Network,
  ) {
    this.dialect = dialects[provider.dialect];
    this.writer = new BodyWriter(this.dialect, provider);
    this.#dispatcher = dispatcherFor(access.url(""), network.options.env);
  }

  /** Returns an answer or a refusal, neither of which is ever retried. Throws `Failure` for anything else. */
  async send(conversation: Conversation, streamed: boolean, alone: boolean): Promise<Exchange> {
    const request = prepare(this.dialect, conversation, this.model, streamed);
    // The slot is kept through retries, so that a failing server gets no more requests at once than a healthy one.
    return this.lane.run(async () => {
      for (let count = 1; ; ) {
        const encoded = this.writer.write(request);
        const outgoing = { text: writeJson(encoded.body), streamed };
        const attempt = await this.#attempt(outgoing);
        if (attempt.problem && this.writer.adaptTo(attempt.problem, encoded, this.#healthOf(outgoing).answered))
          continue;
        const exchange = this.#exchange(conversation, outgoing, attempt);
        if (exchange) return exchange;

        const trouble = this.#trouble(attempt);
        const wait = retryWaitMs(trouble, count++);
        if (wait === undefined) {
          const last = mayBeRefusal(trouble) ? await this.#secondOpinion(outgoing, trouble) : undefined;
          return (last && this.#exchange(conversation, outgoing, last)) ?? this.#fail(outgoing, trouble);
        }
        if (trouble.kind === "rate-limited") this.lane.pause(wait);
        else await sleep(wait, undefined, { signal: this.network.signal });
      }
    }, alone);
  }

  #healthOf({ streamed }: Outgoing): Health {
    return streamed ? this.#health.streamed : this.#health.plain;
  }

  async #attempt(outgoing: Outgoing): Promise<Attempt> {
    const { text: body, streamed } = outgoing;
    const { signal, usage, options } = this.network;
    const health = this.#healthOf(outgoing);
    const checkAllowed = () => {
      signal.throwIfAborted();
      if (health.stopped) throw health.stopped;
      if (usage.requests < (options.maxRequests ?? Infinity)) return;
      throw new Failure("not-run", `Not run: the cap of ${options.maxRequests} requests was reached.`);
    };
    checkAllowed();
    await this.lane.pace();
    const url = this.access.url(this.dialect.path(this.model, streamed));
    const headers = await this.access.headers(url, body);
    checkAllowed();
    usage.requests++;
    const http = await post({
      url,
      headers,
      body,
      timeoutMs: this.provider.timeoutMs,
      dispatcher: this.#dispatcher,
      signal,
    });
    if ("kind" in http) return { problem: http };

    if (http.status >= 300 && http.status <= 399) {
      const message = `a redirect to ${header(http, "location")?.split("?")[0]}, which canary does not follow`;
      return { http, problem: { kind: "bad-response", message, lasting: true } };
    }
    const read = readReply(
      this.dialect,
      http.status,
      http.bytes,
      streamed,
      http.status === 429 ? retryAfterMs(http) : undefined,
    );
    if ("kind" in read) return { http, problem: read };
    usage.inputTokens += read.inputTokens ?? 0;
    usage.outputTokens += read.outputTokens ?? 0;
    return health.looksCut(read)
      ? { http, problem: { kind: "bad-response", message: endedEarly().message } }
      : { http, reply: read };
  }

  /** A 500 or a 404 is a refusal if it comes again right after a request that is known to work has worked. */
  async #secondOpinion(outgoing: Outgoing, trouble: Trouble): Promise<Attempt | undefined> {
    if (!this.#firstAnswered || (await this.#attempt(this.#firstAnswered)).problem) return undefined;
    const again = await this.#attempt(outgoing);
    if (!again.problem || again.http?.status !== trouble.status) return again;
    return {
      ...again,
      problem: { ...again.problem, kind: "refused", message: `HTTP ${trouble.status}, ${again.problem.message}` },
    };
  }

  /** The exchange, if the attempt ended in an answer or a refusal. */
  #exchange(conversation: Conversation, outgoing: Outgoing, attempt: Attempt): Exchange | undefined {
    const reply = attempt.problem ? this.#refused(attempt.problem) : attempt.reply;
    const { http } = attempt;
    if (!reply || !http) return undefined;
    this.#healthOf(outgoing).replied(!attempt.problem);
    if (!attempt.problem) this.#firstAnswered ??= outgoing;

    const { text, streamed } = outgoing;
    const requestId = header(http, "x-request-id", "request-id", "x-amzn-requestid", "x-litellm-call-id");
    const curl = () => this.access.curl(this.dialect.path(this.model, streamed));
    const exchange = {
      ...reply,
      conversation,
      streamed,
      served: { ...reply.served, requestId: requestId ?? reply.served.requestId },
      http: { request: text, status: http.status, reply: http.bytes, curl },
    };
    this.network.options.onExchange?.(exchange);
    return exchange;
  }

  #refused(problem: Problem): (Reply & { refusal: Refusal }) | undefined {
    if (!isRefusal(problem)) return undefined;
    const refusal = { kind: problem.kind, message: this.#quotable(problem.message) };
    return { turn: blankTurn, stop: "failed", deviations: [], served: { upstream: problem.upstream }, refusal };
  }

  #trouble({ http, problem }: Attempt): Trouble {
    const asked = (http && retryAfterMs(http)) ?? problem?.retryAfterMs;
    return {
      ...(problem as HttpProblem),
      status: http?.status,
      asked,
      everAnswered: this.#firstAnswered !== undefined,
    };
  }

  #fail(outgoing: Outgoing, trouble: Trouble): never {
    const { kind, status = 200, message } = trouble;
    const said = (status === 200 ? "" : `HTTP ${status}, `) + this.#quotable(message);
    const circumstances = { dialect: this.dialect.id, model: this.model, keyVariable: this.access.keyVariable, said };
    const failure = explainOutage(kind as Outage, circumstances);
    if (stopsTarget(trouble)) this.#health.plain.stopped = this.#health.streamed.stopped = failure;
    else this.#healthOf(outgoing).failed(failure);
    throw failure;
  }

  /** Scrubbed before it is cut, so that the cut leaves no stub of a secret. */
  #quotable(message: string): string {
    return clip(oneLine(this.network.scrub(message.slice(0, 4000))), 400) || "no message";
  }
}
