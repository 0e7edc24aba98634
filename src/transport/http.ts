import type { Dispatcher } from "undici";
import manifest from "../../package.json" with { type: "json" };
import type { Problem } from "../dialects/errors.ts";

export interface HttpRequest {
  url: string;
  headers: Record<string, string>;
  /** With one the request is a POST, and without a GET. */
  body?: string;
  timeoutMs: number;
  /** The other requests of this run to the same server. */
  server: Server;
  dispatcher: Dispatcher;
  signal: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  bytes: Uint8Array;
}

/** `lasting` is set when trying again cannot help. */
export type HttpProblem = Problem & { lasting?: boolean };

/** Bot filters turn away requests without one. */
export const userAgent = `${manifest.name}/${manifest.version}`;

const maxBytes = 16 * 2 ** 20;
const tooLarge: HttpProblem = { kind: "bad-response", message: "the reply is over the 16 MB cap", lasting: true };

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
export function sendHttp(request: HttpRequest): Promise<HttpReply | HttpProblem> {
  const { url, headers, body, timeoutMs, server, dispatcher, signal } = request;
  const { origin, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let abandoned = false;
    const finish = (settle: () => void, replied = false) => {
      stopClock(replied);
      signal.removeEventListener("abort", interrupt);
      settle();
    };
    const abandon = (settle: () => void) => {
      abandoned = true;
      finish(settle);
      controller?.abort(new Error("abandoned"));
    };
    const interrupt = () => abandon(() => reject(signal.reason));
    signal.addEventListener("abort", interrupt);

    const stopClock = server.time(timeoutMs, () =>
      abandon(() => resolve({ kind: "timeout", message: `no whole reply within ${timeoutMs / 1000} s` })),
    );

    let head: Omit<HttpReply, "bytes"> = { status: 0, headers: {} };
    const chunks: Buffer[] = [];
    let size = 0;
    // A handler costs far less CPU than the stream and abort signal that `request` makes for each reply.
    dispatcher.dispatch(
      { origin, path: pathname + search, method: body === undefined ? "GET" : "POST", headers, body },
      {
        onRequestStart(started) {
          controller = started;
          if (abandoned) started.abort(new Error("abandoned"));
        },
        onResponseStart(_, status, headers) {
          head = { status, headers };
        },
        onResponseData(_, chunk) {
          chunks.push(chunk);
          size += chunk.length;
          if (size > maxBytes) abandon(() => resolve(tooLarge));
        },
        onResponseEnd() {
          finish(() => resolve({ ...head, bytes: Buffer.concat(chunks) }), true);
        },
        onResponseError: (_, error) => finish(() => resolve(networkProblem(error))),
      },
    );
  });
}

function networkProblem({ code = "", message }: NodeJS.ErrnoException): HttpProblem {
  if (/ECONNRESET|EPIPE|UND_ERR_(SOCKET|RES_CONTENT_LENGTH)|HPE_/.test(code)) {
    return { kind: "bad-response", message: `the connection broke before the reply was complete (${code})` };
  }
  return { kind: "unreachable", message: message || code, lasting: !/TIMEOUT|TIMEDOUT|EAI_AGAIN/.test(code) };
}

export function header({ headers }: HttpReply, ...names: string[]): string | undefined {
  return names.flatMap((name) => headers[name] ?? [])[0];
}
