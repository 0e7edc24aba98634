import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import manifest from "../../package.json" with { type: "json" };
import type { Problem } from "../dialects/errors.ts";
import { agentFor, connectTimeoutMs } from "./proxy.ts";

export interface HttpRequest {
  url: string;
  headers: Record<string, string>;
  /** With one the request is a POST, and without a GET. */
  body?: string;
  timeoutMs: number;
  /** The other requests of this run to the same server. */
  server?: Server;
  proxy: string | undefined;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  bytes: Uint8Array;
}

/** `lasting` is set when trying again cannot help. Unlike the message, `errorCode` never holds an address. */
export type HttpProblem = Problem & { lasting?: boolean; errorCode?: string };

/** Bot filters turn away requests without one. */
export const userAgent = `${manifest.name}/${manifest.version}`;

const maxBytes = 16 * 2 ** 20;
const tooLarge: HttpProblem = { kind: "bad-response", message: "the reply is over the 16 MB cap", lasting: true };
const noConnection: HttpProblem = { kind: "unreachable", message: `no connection within ${connectTimeoutMs / 1000} s` };

/**
 * A server with one slot works through our requests in turn, so a request's clock restarts when another one finishes.
 * That happens at most once for each request that could be ahead of it.
 */
export class Server {
  readonly #waiting = new Set<{ restarts: number; timer: NodeJS.Timeout }>();
  #mostAtOnce = 0;

  /** Starts a request's clock, and returns the function that stops it. */
  time(timeoutMs: number, onTimeout: () => void): (replied: boolean) => void {
    const clock = { restarts: 0, timer: setTimeout(onTimeout, timeoutMs) };
    this.#mostAtOnce = Math.max(this.#mostAtOnce, this.#waiting.add(clock).size);
    return (replied) => {
      clearTimeout(clock.timer);
      if (!this.#waiting.delete(clock) || !replied) return;
      for (const other of this.#waiting) if (++other.restarts < this.#mostAtOnce) other.timer.refresh();
    };
  }
}

/** One request, with no retry and no redirect. Rejects only when `signal` aborts. */
export async function sendHttp(request: HttpRequest): Promise<HttpReply | HttpProblem> {
  const { headers, body, timeoutMs, server = new Server(), proxy, signal } = request;
  const url = new URL(request.url);
  const agent = await agentFor(url, proxy);
  signal?.throwIfAborted();
  const send = url.protocol === "https:" ? httpsRequest : httpRequest;
  const method = body === undefined ? "GET" : "POST";
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const outgoing = send({
    protocol: url.protocol,
    host,
    port: url.port,
    path: url.pathname + url.search,
    method,
    headers,
    agent,
  }).end(body);

  return new Promise((resolve, reject) => {
    const finish = (replied: boolean) => {
      stopClock(replied);
      clearTimeout(connecting);
      signal?.removeEventListener("abort", interrupt);
      if (!replied) outgoing.destroy();
    };
    const interrupt = () => {
      reject(signal?.reason);
      finish(false);
    };
    const giveUp = (problem: HttpProblem) => {
      resolve(problem);
      finish(false);
    };
    const connecting = outgoing.reusedSocket
      ? undefined
      : setTimeout(() => outgoing.socket?.connecting && giveUp(noConnection), connectTimeoutMs);
    const onError = (error: Error) => giveUp(networkProblem(error));
    signal?.addEventListener("abort", interrupt);
    const stopClock = server.time(timeoutMs, () =>
      giveUp({ kind: "timeout", message: `no whole reply within ${timeoutMs / 1000} s` }),
    );

    outgoing.on("error", onError);
    // Left alone, a proxy's refusal would pass for the endpoint's reply.
    outgoing.on("proxyConnect", ({ statusCode }) => {
      if (statusCode !== 200)
        giveUp({ kind: "unreachable", message: `the proxy answered ${statusCode}`, lasting: true });
    });
    outgoing.on("response", (incoming) => {
      const chunks: Buffer[] = [];
      let size = 0;
      incoming.on("error", onError);
      incoming.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) giveUp(tooLarge);
      });
      incoming.on("end", () => {
        resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, bytes: Buffer.concat(chunks) });
        finish(true);
      });
    });
  });
}

function networkProblem({ code = "", message }: NodeJS.ErrnoException): HttpProblem {
  if (/ECONNRESET|EPIPE|HPE_/.test(code)) {
    const broke = `the connection broke before the reply was complete (${code})`;
    return { kind: "bad-response", message: broke, errorCode: code };
  }
  return { kind: "unreachable", message: message || code, errorCode: code, lasting: !/TIMEDOUT|EAI_AGAIN/.test(code) };
}

export function header({ headers }: HttpReply, ...names: string[]): string | undefined {
  return names.flatMap((name) => headers[name] ?? [])[0];
}
