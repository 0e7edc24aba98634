import { setImmediate as nextTick } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import * as http from "../../src/transport/http.ts";

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs `work` on a fake clock, which stands still while a request is really under way and otherwise jumps from timer
 * to timer. `gate` sees each request first, and may return a reply of its own or a function to call when it is served.
 */
export async function inVirtualTime({ gate, latencyMs = 1000 }, work) {
  const { sendHttp } = http;
  let underWay = 0;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"], now: 1_800_000_000_000 });
  const spy = vi.spyOn(http, "sendHttp").mockImplementation(async (request) => {
    await wait(5);
    const own = gate({ ...request, now: performance.now() - began });
    if (own?.status) {
      await wait(5);
      return { headers: {}, ...own, bytes: Buffer.from(JSON.stringify(own.body ?? {})) };
    }
    underWay++;
    const reply = await sendHttp(request).finally(() => underWay--);
    await wait(latencyMs - 5);
    own?.(reply);
    return reply;
  });
  const restore = () => {
    spy.mockRestore();
    vi.useRealTimers();
  };
  onTestFinished(restore);

  const began = performance.now();
  let ms;
  const working = work().finally(() => {
    ms = performance.now() - began;
  });
  working.catch(() => {});
  while (ms === undefined) {
    await nextTick();
    if (underWay === 0 && ms === undefined) vi.advanceTimersToNextTimer();
  }
  restore();
  return { ...(await working), ms };
}
