import type { Dispatcher } from "undici";
import type { Problem } from "../dialects/errors.ts";

export interface HttpRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
  timeoutMs: number;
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

const maxBytes = 16 * 2 ** 20;
const tooLarge: HttpProblem = { kind: "bad-response", message: "the reply is over the 16 MB cap", lasting: true };

/** When each server last finished a request. */
const lastReplyAt = new Map<string, number>();

/** One POST, with no retry and no redirect. Rejects only when `signal` aborts. */
export function post({
  url,
  headers,
  body,
  timeoutMs,
  dispatcher,
  signal,
}: HttpRequest): Promise<HttpReply | HttpProblem> {
  const { origin, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let abandoned = false;
    const finish = (settle: () => void) => {
      clearTimeout(timer);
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

    // A server with one slot works through our requests in turn, so the clock restarts whenever it finishes one.
    const checkClock = () => {
      const left = (lastReplyAt.get(origin) ?? -Infinity) + timeoutMs - performance.now();
      if (left > 0) timer = setTimeout(checkClock, left);
      else abandon(() => resolve({ kind: "timeout", message: `no whole reply within ${timeoutMs / 1000} s` }));
    };
    let timer = setTimeout(checkClock, timeoutMs);

    let head: Omit<HttpReply, "bytes"> = { status: 0, headers: {} };
    const chunks: Buffer[] = [];
    let size = 0;
    // A handler costs far less CPU than the stream and abort signal that `request` makes for each reply.
    dispatcher.dispatch(
      { origin, path: pathname + search, method: "POST", headers, body },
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
          lastReplyAt.set(origin, performance.now());
          finish(() => resolve({ ...head, bytes: Buffer.concat(chunks) }));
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

export function retryAfterMs(reply: HttpReply): number | undefined {
  const value = header(reply, "retry-after") ?? "";
  const wait = Number(header(reply, "retry-after-ms")) || Number(value) * 1000 || Date.parse(value) - Date.now();
  if (value === "0" && !(wait > 0)) return 0;
  return wait > 0 ? wait : undefined;
}
