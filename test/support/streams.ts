import { setImmediate as nextTick } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { dialects } from "../../src/dialects/index.ts";
import { prepare } from "../../src/dialects/prepare.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { merge, writeJson } from "../../src/json.ts";
import { getCode, twoCalls, user } from "../../src/kit.ts";
import { Server, sendHttp } from "../../src/transport/http.ts";
import { signingModels, simulate } from "./probing.ts";
import { forward, serve } from "./servers.ts";

/** The bytes of a signed reply with a sentence and two calls. */
export async function simulatedReply(id, streamed) {
  const dialect = dialects[id];
  const messages = [user(`First say one short sentence. ${twoCalls.prompt(["Zürich", "Tokyo"])}`)];
  const request = prepare(dialect, { messages, tools: [getCode] }, signingModels[id], streamed);
  const text = writeJson(merge(dialect.defaults(request), dialect.encode(request)));
  return (await forward({ url: `/v1${dialect.path(request.model, streamed)}`, text }, await simulate())).bytes;
}

/** However the network splits a stream, the reply that canary reads is the same. */
export async function expectSameWhenSplit(dialect, bytes, numRuns) {
  const { baseUrl: url } = await serve(async ({ body: cuts }, response) => {
    for (const [at, start] of cuts.entries()) {
      await new Promise((written) => response.write(bytes.subarray(start, cuts[at + 1]), written));
      await nextTick();
    }
    response.end();
  });
  const whole = readReply(dialect, 200, bytes, true);
  const request = {
    url,
    headers: {},
    timeoutMs: 30_000,
    server: new Server(),
    signal: new AbortController().signal,
  };
  const property = fc.asyncProperty(fc.array(fc.nat(bytes.length), { minLength: 1, maxLength: 40 }), async (cuts) => {
    const received = await sendHttp({ ...request, body: JSON.stringify([0, ...cuts].sort((a, b) => a - b)) });
    expect(readReply(dialect, received.status, received.bytes, true)).toEqual(whole);
  });
  await fc.assert(property, { seed: 7, numRuns });
}

/** A stream that ends early is an error, unless all that it lost came after the turn. */
export function expectNoPartialTurn(dialect, bytes, stride = 1) {
  const whole = readReply(dialect, 200, bytes, true);
  let errors = 0;
  for (let length = 0; length < bytes.length; length += stride) {
    const read = readReply(dialect, 200, bytes.subarray(0, length), true);
    if (read.kind) errors++;
    else expect(read.turn.wire).toEqual(whole.turn.wire);
    expect(read.kind ?? "bad-response").toBe("bad-response");
  }
  expect(errors).toBeGreaterThan(bytes.length / stride / 3);
}
