import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dialects } from "../../src/dialects/index.ts";
import { prepare } from "../../src/dialects/prepare.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { edit, results, user } from "../../src/kit.ts";
import { root } from "../support/cli.ts";
import { expectNoPartialTurn, expectSameWhenSplit } from "../support/streams.ts";
import { errors, replies } from "./expected.ts";

const folder = process.env.CANARY_RECORDINGS ?? join(root, "../shared/recorded");

/** Each vendor's oddities, in a folder beside the others. Their dialect is the first word of their description. */
const extra = "../recorded-extra";
const extraDialects = { Chat: "openai-chat", Responses: "openai-responses", Interactions: "gemini-interactions" };

const recordings = [...readdirSync(folder), extra].flatMap((group) =>
  readFileSync(join(folder, group, "index.tsv"), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => {
      const [file, , , , status, shows] = line.split("\t");
      const viaChat = group === "gemini" && /^(compat|openrouter|vercel)/.test(file);
      const named = group === extra && extraDialects[shows.split(/[,:]/)[0]];
      const dialect = dialects[named || (viaChat ? "openai-chat" : group === "bedrock" ? "bedrock-converse" : group)];
      const bytes = readFileSync(join(folder, group, file));
      const streamed = !file.endsWith(".json");
      return {
        name: `${group === extra ? "extra" : group}/${file}`,
        dialect,
        bytes,
        streamed,
        read: readReply(dialect, Number(status), bytes, streamed),
      };
    }),
);

test("every recording has an expectation", () => {
  expect(recordings.map(({ name }) => name).sort()).toEqual(Object.keys({ ...replies, ...errors }).sort());
});

test.each(recordings.filter(({ name }) => errors[name]))("$name", ({ name, read }) => {
  const [kind, message] = errors[name];
  expect(read).toMatchObject({ kind, message: expect.stringContaining(message) });
});

test("Google's retry delay is read from the body", () => {
  const { read } = recordings.find(({ name }) => name === "gemini/error-429-quota.json");
  expect(Math.floor(read.retryAfterMs / 1000)).toBe(48);
});

describe.each(recordings.filter(({ name }) => replies[name]))("$name", ({ name, dialect, bytes, streamed, read }) => {
  const { turn } = read;
  const replayed = (sent) => {
    const messages = [user("Hi"), sent, ...(turn.calls.length > 0 ? [results(...turn.calls.map(() => "1"))] : [])];
    return JSON.stringify(dialect.encode(prepare(dialect, { messages }, "model", false)));
  };

  test("is read", () => {
    const { calls = [], text = "", reasons = false, signatures = [], deviations = [], ...rest } = replies[name];
    expect(turn.calls.map((call) => call.name + JSON.stringify(call.arguments).replaceAll('"', "'"))).toEqual(calls);
    expect(turn.text.slice(0, 12)).toBe(text);
    expect(turn.reasoning !== "").toBe(reasons);
    expect(turn.signatures.map(({ length }) => length)).toEqual(signatures);
    expect(read.deviations).toEqual(deviations);
    expect({ stop: read.stop, tokens: [read.inputTokens, read.outputTokens], upstream: read.served.upstream }).toEqual(
      rest,
    );
  });

  test("is replayed with its ids and signatures as they came, unless they are removed", () => {
    const opaque = [...turn.signatures, ...turn.calls.flatMap(({ id }) => id || [])];
    expect(opaque.filter((value) => !bytes.includes(value) || !replayed(turn).includes(value))).toEqual([]);
    expect(turn.signatures.filter((value) => replayed(edit(turn, { kind: "unsign" })).includes(value))).toEqual([]);
  });

  if (streamed) {
    test("reads the same however it is split", () => expectSameWhenSplit(dialect, bytes, 15));
    test("is an error when it ends early", () => expectNoPartialTurn(dialect, bytes, 3));
  }
});

test("encrypted reasoning is taken from output_item.done", () => {
  const { bytes, read } = recordings.find(({ name }) => name === "openai-responses/openai-reasoning-function-call.sse");
  const done = String(bytes)
    .split("\n")
    .find((line) => line.includes('"response.output_item.done"'));
  expect(done).toContain(read.turn.signatures[0]);
});

const turnOf = (file) => recordings.find(({ name }) => name === `extra/${file}`).read.turn;

test("Groq's channel is no part of the turn", () => {
  expect(Object.keys(turnOf("groq-channel.sse").wire).sort()).toEqual(["content", "reasoning", "role", "tool_calls"]);
});

test.each([
  ["mistral-thinking-parts.json", "openai-chat"],
  ["deepseek-responses-reasoning.json", "openai-responses"],
])("the reasoning and the text of %s are edited apart", (file, id) => {
  const { wire, reasoning } = turnOf(file);
  const edits = [
    { kind: "append-reasoning", text: " Note." },
    { kind: "text", text: "New." },
  ];
  const edited = dialects[id].read(edits.reduce(dialects[id].edit, wire));
  expect(edited).toMatchObject({ reasoning: `${reasoning} Note.`, text: "New." });
});
