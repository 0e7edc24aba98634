// How long a server asks us to wait, and waiting.

import { durationMs } from "../dialects/errors.ts";
import { type HttpReply, header } from "./http.ts";

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const interrupt = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener("abort", interrupt);
      resolve();
    }, ms);
    signal.addEventListener("abort", interrupt, { once: true });
  });
}

export function retryAfterMs(reply: HttpReply): number | undefined {
  return Number(header(reply, "retry-after-ms")) || untilMs(header(reply, "retry-after"));
}

/**
 * When a spent limit is filled again. Vendors send a header for each of their limits, such as
 * `x-ratelimit-reset-tokens`, so where none is shown as spent the earliest is taken.
 */
export function resetMs(reply: HttpReply): number | undefined {
  const resets = Object.keys(reply.headers).flatMap((name) => {
    const ms = /rate-?limit.*reset/.test(name) ? untilMs(header(reply, name)) : undefined;
    return ms === undefined ? [] : { ms, spent: header(reply, name.replace("reset", "remaining")) === "0" };
  });
  const spent = resets.filter(({ spent }) => spent).map(({ ms }) => ms);
  if (spent.length > 0) return Math.max(...spent);
  return resets.length > 0 ? Math.min(...resets.map(({ ms }) => ms)) : undefined;
}

/** Reads seconds, a duration, a date, or a time in seconds or milliseconds since 1970. */
function untilMs(value: string | undefined): number | undefined {
  if (!value) return undefined;
  const count = Number(value);
  const until = (time: number) => (Number.isNaN(time) ? undefined : Math.max(time - Date.now(), 0));
  if (Number.isNaN(count)) return durationMs(value) ?? until(Date.parse(value));
  if (count < 1e9) return Math.max(count * 1000, 0);
  return until(count < 1e12 ? count * 1000 : count);
}
