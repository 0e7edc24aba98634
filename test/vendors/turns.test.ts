import { expect, test } from "vitest";
import { openaiChat as chat } from "../../src/dialects/openai-chat/index.ts";
import { verdicts } from "../support/probing.ts";
import { accusations, turnsIn, vendor } from "./support.ts";

const assemble = (...deltas) => {
  const events = deltas.map((delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
  return chat.assemble(Buffer.from(`${events.join("")}data: [DONE]\n\n`), () => {}).choices[0].message;
};
const text = (value) => ({ type: "text", text: value });

test.each([
  ["channel", "analysis"],
  ["position", { chunk: 3 }],
  ["message_id", "msg_0123456789abcdef0123"],
])("the stream-only key %s is not replayed", async (key, value) => {
  const { run } = await vendor({
    stream: (events) => events.replace(/"delta":\{(?!\})/g, `"delta":{"${key}":${JSON.stringify(value)},`),
    request: (body) => turnsIn(body).some((turn) => key in turn) && `property '${key}' is unsupported`,
  });
  const found = verdicts(await run({ models: "gpt-oss-120b" }, "valid-history:streamed", "no-arguments:streamed"));
  expect(Object.values(found)).toEqual(["pass works", "pass accepted"]);
});

test("an unknown key with one opaque value is kept, since it may be a signature", () => {
  const state = { blob: "c2VhbGVkIHN0YXRlIG9mIGEgZ2F0ZXdheQ==" };
  const call = { id: "1", type: "function", function: { name: "f", arguments: "{}" }, state };
  const { tool_calls, ...message } = assemble({ state }, { tool_calls: [{ ...call, index: 0, partial: true }] });
  expect([message.state, tool_calls]).toEqual([state, [call]]);
});

test("streamed thinking parts come out as they do unstreamed", () => {
  const thinking = (value) => ({ type: "thinking", thinking: [text(value)] });
  const message = assemble(
    { content: "" },
    { content: [thinking("Let ")] },
    { content: [thinking("me.")] },
    { content: "15" },
    { content: "4" },
  );
  expect(message.content).toEqual([thinking("Let me."), text("154")]);
  expect(chat.read(message)).toMatchObject({ reasoning: "Let me.", text: "154" });
});

test("streamed content_blocks come out as whole blocks", () => {
  const pieces = [{ thinking: "Hm" }, { thinking: "m." }, { signature: "abc" }, { text: "" }, { text: "Hi" }];
  expect(assemble(...pieces.map((delta) => ({ content_blocks: [{ index: 0, delta }] }))).content_blocks).toEqual([
    { type: "thinking", thinking: "Hmm.", signature: "abc" },
    text("Hi"),
  ]);
});

test("reasoning in thinking parts is tested", async () => {
  const { run } = await vendor({
    json({ choices: [{ message }] }) {
      const thinking = { type: "thinking", thinking: [text(message.reasoning_content)] };
      Object.assign(message, { content: [thinking, text(message.content ?? "")], reasoning_content: undefined });
    },
    request(body) {
      for (const turn of turnsIn(body).filter(({ content }) => Array.isArray(content))) {
        turn.reasoning_content = turn.content.find(({ thinking }) => thinking)?.thinking[0].text;
        turn.content = turn.content.filter(({ thinking }) => !thinking);
      }
    },
  });
  const found = verdicts(await run({ models: "magistral-think" }, "reasoning-replay", "sibling-text"));
  expect(Object.values(found)).toEqual(Array(3).fill("pass delivered"));
});

test("null for no arguments is read, and is a warning", async () => {
  const { run } = await vendor({
    json({ choices: [{ message }] }) {
      for (const call of message.tool_calls ?? [])
        if (call.function.arguments === "{}") call.function.arguments = "null";
    },
    request: (body) =>
      void Object.assign(body, JSON.parse(JSON.stringify(body).replace('"arguments":"null"', '"arguments":"{}"'))),
  });
  expect(verdicts(await run({}, "no-arguments:basic"))).toEqual({ "no-arguments": "warn null-arguments" });
});

test("a gateway that prefers its copy of the text gets the edited text", async () => {
  const { run } = await vendor({
    json: ({ choices: [{ message }] }) =>
      Object.assign(message, { content_blocks: message.content ? [text(message.content)] : [] }),
    request(body) {
      for (const turn of turnsIn(body))
        Object.assign(turn, { content: turn.content_blocks ?? turn.content, content_blocks: undefined });
    },
  });
  expect(Object.values(verdicts(await run({}, "sibling-text")))).toEqual(["pass delivered", "pass delivered"]);
});

test.each([
  [{ kind: "text", text: "New." }, "Old text."],
  [{ kind: "append-reasoning", text: " More." }, "Old thought."],
  [{ kind: "change-ids", change: (id) => `${id}_longer` }, "call_old"],
  [{ kind: "script", signed: true, calls: [{ id: "call_new", name: "f", arguments: {} }] }, "Old text."],
])("%j leaves no stale copy", (change, old) => {
  const message = {
    content: "Old text.",
    reasoning: "Old thought.",
    content_blocks: [{ type: "thinking", thinking: "Old thought." }, text("Old text.")],
    provider_specific_fields: { reasoning: "Old thought.", raw: "Old text." },
    reasoning_details: [{ type: "reasoning.encrypted", data: "sealed", id: "call_old" }],
    tool_calls: [{ id: "call_old", function: { name: "f", arguments: "{}" } }],
  };
  expect(JSON.stringify(chat.edit(message, change))).not.toContain(`"${old}"`);
});

test.each(["openai-chat", "openai-responses", "anthropic"])("%s says when it wants no stream", async (dialect) => {
  const { run } = await vendor({ request: (body) => void Object.assign(body, { stream: body.stream ?? true }) });
  expect(verdicts(await run({ dialect }, "parallel-calls"), accusations)).toEqual({});
});

test("a system message goes as one in Messages, after the question", async () => {
  const { first, seen } = await vendor({
    request(body) {
      if (body.messages.at(-1).role === "system") body.system.push(text(body.messages.pop().content));
    },
  });
  expect((await first({ dialect: "anthropic" }, "system-messages:trailing")).outcome).toBe("delivered");
  expect(seen.at(-1).body.messages.map(({ role }) => role)).toEqual(["user", "system"]);
});

test.each([
  ["gpt-oss-120b", /^The server or the model's template, since gpt-oss/],
  ["google/gemma-4-31b", /^The server or the model's template, since Gemma 4/],
  ["open-model", /^The server:/],
])("a lost $ref on %s names who may have lost it", async (models, cause) => {
  const { first } = await vendor({ faults: ["drop-schema-refs"] });
  expect((await first({ models }, "tool-schema:basic")).cause).toMatch(cause);
});
