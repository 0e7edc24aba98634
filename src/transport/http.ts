import { type Dispatcher, request } from "undici";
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

/** When each server last finished a request. */
const lastReplyAt = new Map<string, number>();

/** One POST, with no retry and no redirect. Throws only when `signal` aborts. */
export async function post({ url, timeoutMs, signal, ...options }: HttpRequest): Promise<HttpReply | HttpProblem> {
  const target = new URL(url);
  const controller = new AbortController();
  const abort = () => controller.abort();
  signal.addEventListener("abort", abort);

  // A server with one slot works through our requests in turn, so the clock restarts whenever it finishes one.
  const check = () => {
    const left = (lastReplyAt.get(target.origin) ?? -Infinity) + timeoutMs - performance.now();
    if (left > 0) timer = setTimeout(check, left);
    else abort();
  };
  let timer = setTimeout(check, timeoutMs);

  try {
    const reply = await request(target, { ...options, method: "POST", signal: controller.signal });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of reply.body) {
      size += chunk.length;
      if (size > maxBytes) return { kind: "bad-response", message: "the reply is over the 16 MB cap", lasting: true };
      chunks.push(chunk);
    }
    lastReplyAt.set(target.origin, performance.now());
    return { status: reply.statusCode, headers: reply.headers, bytes: Buffer.concat(chunks) };
  } catch (error) {
    signal.throwIfAborted();
    if (controller.signal.aborted) return { kind: "timeout", message: `no whole reply within ${timeoutMs / 1000} s` };
    const { code = "", message } = error as NodeJS.ErrnoException;
    if (/ECONNRESET|EPIPE|UND_ERR_(SOCKET|RES_CONTENT_LENGTH)|HPE_/.test(code)) {
      return { kind: "bad-response", message: `the connection broke before the reply was complete (${code})` };
    }
    return { kind: "unreachable", message: message || code, lasting: !/TIMEOUT|TIMEDOUT|EAI_AGAIN/.test(code) };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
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
