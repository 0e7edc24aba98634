import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import type { Provider } from "../config/provider.ts";
import { blankTurn, type Conversation } from "../conversation/conversation.ts";
import { type Exchange, type Refusal, type Reply, refusalKinds } from "../conversation/exchange.ts";
import { type AdaptationId, adaptations } from "../dialects/adaptations.ts";
import { type Dialect, endedEarly, type Request } from "../dialects/dialect.ts";
import type { Outage, Problem } from "../dialects/errors.ts";
import { dialects } from "../dialects/index.ts";
import { prepare } from "../dialects/prepare.ts";
import { readReply } from "../dialects/reply.ts";
import { type JsonObject, merge, writeJson } from "../json.ts";
import { clip, oneLine } from "../text.ts";
import type { Access } from "./access.ts";
import { explainOutage, Failure } from "./failure.ts";
import { Health } from "./health.ts";
import { type HttpProblem, type HttpReply, header, post, retryAfterMs } from "./http.ts";
import type { Lane } from "./lane.ts";
import type { Network } from "./network.ts";
import { dispatcherFor } from "./proxy.ts";
import { retryWaitMs, stopsTarget } from "./retry.ts";

const isRefusal = (problem: Problem): problem is Problem & Refusal =>
  refusalKinds.some((kind) => kind === problem.kind);

/** One model at one provider, under one key. */
export class Endpoint {
  readonly dialect: Dialect;
  readonly #adapted: Set<AdaptationId>;
  readonly #dispatcher: Dispatcher;
  readonly #plain = new Health();
  readonly #streamed = new Health();

  constructor(
    readonly provider: Provider,
    readonly model: string,
    private readonly access: Access,
    readonly lane: Lane,
    private readonly network: Network,
  ) {
    this.dialect = dialects[provider.dialect];
    this.#adapted = new Set(provider.adaptations);
    this.#dispatcher = dispatcherFor(access.url(""), network.options.env);
  }

  /** What was changed because this endpoint refused it. */
  get adaptations(): string[] {
    return [...this.#adapted].filter((id) => !this.provider.adaptations.includes(id)).map((id) => adaptations[id].note);
  }

  /** Returns an answer or a refusal, neither of which is ever retried. Throws `Failure` for anything else. */
  async send(conversation: Conversation, streamed: boolean, alone: boolean): Promise<Exchange> {
    const request = prepare(this.dialect, conversation, this.model, streamed);
    const path = this.dialect.path(this.model, streamed);
    const health = streamed ? this.#streamed : this.#plain;

    // The slot is kept through retries, so that a failing server gets no more requests at once than a healthy one.
    return this.lane.run(async () => {
      for (let attempt = 1; ; ) {
        const applied = new Set(this.#adapted);
        const body = this.#encode(request);
        const text = writeJson(body);
        const sent = await this.#post(path, text, health);
        const read = "status" in sent ? this.#read(sent, streamed, health) : sent;
        if ("kind" in read && this.#adapt(read, body, applied, health)) continue;

        if ("status" in sent && (!("kind" in read) || isRefusal(read))) {
          const http = { request: text, status: sent.status, reply: sent.bytes, curl: () => this.access.curl(path) };
          return this.#record({ conversation, streamed, http, ...this.#reply(read, sent) }, health);
        }
        await this.#waitOrFail(read as HttpProblem, "status" in sent ? sent : undefined, attempt++, health);
      }
    }, alone);
  }

  #encode(request: Request): JsonObject {
    const layers = [this.dialect.defaults(request), this.provider.body, this.dialect.encode(request)];
    const adapt = (layer: JsonObject) => [...this.#adapted].reduce((body, id) => adaptations[id].apply(body), layer);
    return layers.map(adapt).reduce(merge, {});
  }

  async #post(path: string, body: string, health: Health): Promise<HttpReply | HttpProblem> {
    const { signal, usage, options } = this.network;
    const check = () => {
      signal.throwIfAborted();
      if (health.stopped) throw health.stopped;
      if (usage.requests < (options.maxRequests ?? Infinity)) return;
      throw new Failure("not-run", `Not run: the cap of ${options.maxRequests} requests was reached.`);
    };
    check();
    const url = this.access.url(path);
    await this.lane.pace();
    const headers = await this.access.headers(url, body);
    check();
    usage.requests++;

    return post({ url, headers, body, timeoutMs: this.provider.timeoutMs, dispatcher: this.#dispatcher, signal });
  }

  #read(http: HttpReply, streamed: boolean, health: Health): Reply | HttpProblem {
    if (http.status >= 300 && http.status <= 399) {
      const message = `a redirect to ${header(http, "location")?.split("?")[0]}, which canary does not follow`;
      return { kind: "bad-response", message, lasting: true };
    }
    const read = readReply(this.dialect, http.status, http.bytes, streamed);
    return "kind" in read || !health.looksCut(read) ? read : { kind: "bad-response", message: endedEarly().message };
  }

  /** Once an endpoint has answered, its parameters are known to be fine, and a refusal is about something else. */
  #adapt({ kind, message }: Problem, body: JsonObject, applied: Set<AdaptationId>, health: Health): boolean {
    if (!["refused", "context-length", "endpoint-unsupported"].includes(kind)) return false;
    const ids = (Object.keys(adaptations) as AdaptationId[]).filter((id) => !applied.has(id));
    const id = ids.find((id) => (!health.answered || this.#adapted.has(id)) && adaptations[id].answers(message, body));
    if (id) this.#adapted.add(id);
    return id !== undefined;
  }

  #reply(read: Reply | (Problem & Refusal), http: HttpReply): Reply & { refusal?: Refusal } {
    const requestId = header(http, "x-request-id", "request-id", "x-amzn-requestid", "x-litellm-call-id");
    if (!("kind" in read))
      return { ...read, served: { ...read.served, requestId: requestId ?? read.served.requestId } };
    const refusal = { kind: read.kind, message: this.#quotable(read.message) };
    return { turn: blankTurn, stop: "failed", deviations: [], served: { upstream: read.upstream, requestId }, refusal };
  }

  #record(exchange: Exchange, health: Health): Exchange {
    health.replied(!exchange.refusal);
    this.network.usage.inputTokens += exchange.inputTokens ?? 0;
    this.network.usage.outputTokens += exchange.outputTokens ?? 0;
    this.network.options.onExchange?.(exchange);
    return exchange;
  }

  async #waitOrFail(
    problem: HttpProblem,
    reply: HttpReply | undefined,
    attempt: number,
    health: Health,
  ): Promise<void> {
    const asked = (reply && retryAfterMs(reply)) ?? problem.retryAfterMs;
    const trouble = {
      ...problem,
      status: reply?.status,
      asked,
      everAnswered: this.#plain.answered || this.#streamed.answered,
    };
    const wait = retryWaitMs(trouble, attempt);
    if (wait !== undefined) {
      if (problem.kind === "rate-limited") this.lane.pause(wait);
      else await sleep(wait, undefined, { signal: this.network.signal });
      return;
    }

    const said = (reply && reply.status !== 200 ? `HTTP ${reply.status}, ` : "") + this.#quotable(problem.message);
    const circumstances = { dialect: this.dialect.id, model: this.model, keyVariable: this.access.keyVariable, said };
    const failure = explainOutage(problem.kind as Outage, circumstances);
    if (stopsTarget(trouble)) this.#plain.stopped = this.#streamed.stopped = failure;
    else health.failed(failure);
    throw failure;
  }

  /** Scrubbed before it is cut, so that the cut leaves no stub of a secret. */
  #quotable(message: string): string {
    return clip(oneLine(this.network.scrub(message.slice(0, 4000))), 400) || "no message";
  }
}
