import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dialects } from "../../src/dialects/index.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { allDialects } from "../support/probing.ts";
import { expectNoPartialTurn, expectSameWhenSplit, simulatedReply } from "../support/streams.ts";

const sse = (...events) =>
  Buffer.from(events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""));
const read = (id, bytes) => readReply(dialects[id], 200, bytes, true);

describe.each(allDialects)("%s", (id) => {
  test("a stream holds what the unstreamed reply does", async () => {
    const plain = readReply(dialects[id], 200, await simulatedReply(id, false), false).turn;
    const { turn, deviations } = read(id, await simulatedReply(id, true));
    expect(deviations).toEqual([]);
    expect(turn.calls).toHaveLength(2);
    expect(turn.calls.map((call) => call.arguments)).toEqual(plain.calls.map((call) => call.arguments));
    expect([turn.text, turn.signatures.length]).toEqual([plain.text, 1]);
  });

  test("splitting a stream changes nothing", async () =>
    expectSameWhenSplit(dialects[id], await simulatedReply(id, true), 10));

  test("a stream that ends early is an error", async () =>
    expectNoPartialTurn(dialects[id], await simulatedReply(id, true), 7));

  test("damaged bytes never throw", async () => {
    const bytes = await simulatedReply(id, true);
    const damage = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 5 });
    const property = fc.property(damage, (changes) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of changes) copy[at] = value;
      const reply = read(id, copy);
      expect(reply.kind ?? reply.stop).toBeTypeOf("string");
    });
    fc.assert(property, { seed: 11, numRuns: 300 });
  });

  test.each([true, false])("any JSON in any place never throws (streamed: %s)", async (streamed) => {
    const text = String(await simulatedReply(id, streamed && id !== "bedrock-converse"));
    const documents = text.startsWith("{") ? [text] : (text.match(/(?<=^data: )\{.*/gm) ?? []);
    const property = fc.property(fc.nat(), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
      let members = 0;
      for (const document of documents) JSON.parse(document, () => members++);
      let seen = 0;
      const changed = documents.map((document) =>
        JSON.stringify(JSON.parse(document, (_, member) => (seen++ === place % members ? value : member))),
      );
      const reply = readReply(
        dialects[id],
        200,
        text.startsWith("{") ? Buffer.from(changed[0]) : sse(...changed),
        streamed,
      );
      expect(reply.kind ?? reply.stop).toBeTypeOf("string");
    });
    fc.assert(property, { seed: 13, numRuns: 300 });
  });
});

describe("chat deviations", () => {
  const call = (fields, input) => ({
    object: "chat.completion.chunk",
    choices: [
      { index: 0, delta: { role: "assistant", tool_calls: [{ ...fields, type: "function", function: input }] } },
    ],
  });
  const end = [{ choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] }, "[DONE]"];
  const a = { name: "f", arguments: '{"k":"a"}' };
  const b = { name: "f", arguments: '{"k":"b"}' };

  test.each([
    [["shared-index"], [call({ index: 0, id: "1" }, a), call({ index: 0, id: "2" }, b)]],
    [["shared-index"], [call({ index: 0 }, a), call({ index: 0 }, b)]],
    [["missing-index"], [call({ id: "1" }, a), call({ id: "2" }, { name: "f" }), call({}, { arguments: b.arguments })]],
    [["index-gap"], [call({ index: 1, id: "1" }, a), call({ index: 2, id: "2" }, b)]],
    [
      ["arguments-type"],
      [call({ index: 0, id: "1" }, a), call({ index: 1, id: "2" }, { name: "f", arguments: { k: "b" } })],
    ],
    [
      [],
      [
        call({ index: 0, id: "1" }, { name: "f" }),
        call({ index: 1, id: "2" }, b),
        call({ index: 0, id: "" }, { ...a, name: "" }),
      ],
    ],
    [
      ["repeated-identity"],
      [
        call({ index: 0, id: "1" }, { name: "f" }),
        call({ index: 0, id: "fresh" }, { arguments: a.arguments }),
        call({ index: 1, id: "2" }, b),
      ],
    ],
  ])("%j is recorded, and both calls survive", (deviations, events) => {
    const reply = read("openai-chat", sse(...events, ...end));
    expect(reply.deviations).toEqual(deviations);
    expect(reply.turn.calls.map((each) => `${each.name} ${each.arguments.k}`)).toEqual(["f a", "f b"]);
  });
});

test("Responses items are put in the order of their indexes, not of their events", () => {
  const items = [
    { type: "message", content: [] },
    { type: "function_call", call_id: "1", name: "f", arguments: "{}" },
  ];
  const done = (at) => ({ type: "response.output_item.done", output_index: at, item: items[at] });
  const { turn } = read(
    "openai-responses",
    sse(done(1), done(0), { type: "response.completed", response: { output: items } }),
  );
  expect(turn.wire.output).toEqual(items);
});

test.each([
  [
    "repeated-start",
    [{ type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "1", name: "f" } }],
  ],
  ["orphan-delta", []],
])("an Anthropic stream with a %s still assembles", (_, extra) => {
  const delta = { type: "input_json_delta", partial_json: '{"k":1}' };
  const reply = read(
    "anthropic",
    sse(
      { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "1", name: "f" } },
      ...extra,
      { type: "content_block_delta", index: extra.length > 0 ? 0 : 5, delta },
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
      { type: "message_stop" },
    ),
  );
  expect(reply.turn.calls.map((call) => call.arguments)).toEqual([{ k: 1 }]);
});

test("Google's bare error in mid-stream is read", () => {
  const bytes = Buffer.concat([
    sse({ candidates: [{ content: { parts: [{ text: "Hi" }] } }] }),
    Buffer.from('{\n  "error": {\n "code": 503, "message": "The model is overloaded."}\n}'),
  ]);
  expect(read("gemini", bytes)).toMatchObject({ kind: "overloaded", message: "The model is overloaded." });
});
