// The strict checks against the official SDKs. CANARY_ALL_MUTATIONS=1 tries every mutation in place of a seeded sample.

import { isDeepStrictEqual } from "node:util";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { dialects } from "../../src/dialects/index.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { breaksSdk } from "../../src/kit.ts";
import { Random } from "../../src/simulator/random.ts";
import { allDialects } from "../support/probing.ts";
import { simulatedReply } from "../support/streams.ts";
import { mutations } from "./mutations.ts";
import { fetch, readWithSdk } from "./sdks.ts";
import { toBytes, toEvents } from "./wire.ts";

const sampleSize = process.env.CANARY_ALL_MUTATIONS ? Infinity : 150;

/** Mutations that the JavaScript SDK's result survives, and that are a fail all the same. */
const harmfulElsewhere = {
  // These break the Python SDKs: openai 3.77 and anthropic 2.25 throw, or assemble other calls.
  "openai-chat": [/repeated$/, /choices(\.0\.(delta|index))? as text$/],
  "openai-responses": [
    /^response.output_item.added \d+(:| repeated)/,
    /^response.content_part.added \d+: part.text/,
    /^response.(created|output_item.done) \d+: (response.output|item|item.content|item.content.0) as text$/,
    /^\[DONE\] before/,
    /part as text$/,
  ],
  anthropic: [
    /^content_block_(delta|stop) \d+(: index (removed|null|raised)| early)$/,
    /content_block.text (removed|null)$/,
    /(delta|usage) as text$/,
    // The SDKs drop the fragment. Where that was a closing brace, their JSON parser makes up for it.
    /^content_block_delta \d+(: (delta\.)?type | unnamed$)/,
  ],
  // The same change loses text or a call in any event but the last, whose text is empty.
  gemini: [/content(\.parts\.0)? as text$/, /text as an object$/],
  // These SDKs hand both starts on, and a client that begins a call at each start has it twice.
  "bedrock-converse": [/^contentBlockStart \d+ repeated$/],
  "gemini-interactions": [/^step.start \d+ repeated$/],
};

beforeAll(() => {
  vi.stubGlobal("fetch", fetch);
  // Google's SDK warns whenever text is read from a reply that also has calls.
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  return () => {
    warn.mockRestore();
    vi.unstubAllGlobals();
  };
});

function asRead({ turn, stopReason }, sdkRead) {
  const calls = turn.calls.map(({ id, name, arguments: input }) => [id, name, input]);
  return { ...sdkRead, text: turn.text, calls, ...("stop" in sdkRead && { stop: stopReason }) };
}

/** Faults that `call-ids`, `finish-reason` and `stream-assembly` find in the lenient reading, or that leave none. */
const isFoundOtherwise = (reply) =>
  "kind" in reply ||
  reply.stop === "missing" ||
  reply.deviations.includes("invalid-arguments") ||
  reply.turn.calls.some(({ id, arguments: input }) => id === "" || !input);

describe.each(allDialects)("%s", (dialect) => {
  test.each([false, true])("a fail is what breaks the official SDK (streamed: %s)", async (streamed) => {
    const bytes = await simulatedReply(dialect, streamed);
    const original = await readWithSdk(dialect, bytes, streamed);
    const untouched = readReply(dialects[dialect], 200, bytes, streamed);
    expect([untouched.breaches, asRead(untouched, original)]).toEqual([[], original]);

    const all = [...mutations(toEvents(dialect, bytes, streamed), streamed)];
    const random = new Random(12);
    const sample = all.filter(([name]) => name.startsWith("all ") || random.chance(sampleSize / all.length));
    const seen = { missed: [], accused: [], harmful: 0, harmless: 0 };
    for (const [name, events] of sample) {
      const mutant = toBytes(dialect, events, streamed);
      const sdkRead = await readWithSdk(dialect, mutant, streamed);
      const reply = readReply(dialects[dialect], 200, mutant, streamed);
      const failed = reply.breaches?.find(({ kind }) => breaksSdk(kind));
      if (isDeepStrictEqual(sdkRead, original)) {
        seen.harmless++;
        const excused = harmfulElsewhere[dialect]?.some((pattern) => pattern.test(name));
        if (failed && !excused) seen.accused.push(`${name}: ${failed.kind}`);
      } else if (!isFoundOtherwise(reply) && !(sdkRead && isDeepStrictEqual(sdkRead, asRead(reply, sdkRead)))) {
        // Where both read the same, the mutation made another valid reply.
        seen.harmful++;
        if (!failed) seen.missed.push(name);
      }
    }
    expect(seen).toMatchObject({ missed: [], accused: [] });
    expect(Math.min(seen.harmful, seen.harmless)).toBeGreaterThan(3);
  });
});
