// Each kind of breach, made by a proxy in front of the simulator, is one rightly named finding.

import { describe, expect, test } from "vitest";
import { eventBreaches, fieldBreaches, parseJson } from "../../src/kit.ts";
import { exitCode } from "../../src/results/exit-code.ts";
import { probe, signingModels, simulate, verdicts } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";
import { toBytes, toEvents } from "./wire.ts";

const [chat, responses, gemini, anthropic, converse] = Object.keys(signingModels);
const interactions = "gemini-interactions";
const judges = ["stream-assembly", "reply-shape", "finish-reason", "call-ids"];

/** `stream` and `plain` change a reply's events, or its body, in place. `stream` may return new events instead. */
async function run(dialect, { stream, plain, request }, options = { probe: judges }, entry = {}) {
  const upstream = await simulate();
  const { baseUrl } = await serve(async (sent, response) => {
    request?.(sent.body);
    const { status, bytes } = await forward(
      { url: sent.url, text: request ? JSON.stringify(sent.body) : sent.text },
      upstream,
    );
    const streamed = Boolean(sent.body.stream) || /stream/i.test(sent.url);
    if (status !== 200 || !(streamed ? stream : plain)) return reply(response, status, bytes);
    const events = toEvents(dialect, bytes, streamed);
    const changed = streamed ? stream(events) : void plain(events[0].data);
    reply(response, 200, toBytes(dialect, changed ?? events, streamed));
  });
  return probe({ dialect, baseUrl, models: "open-model", ...entry }, options);
}

const findings = ({ results }) => [
  ...new Set(
    results
      .filter(({ status }) => ["fail", "warn", "error"].includes(status))
      .map(({ status, outcome }) => `${status} ${outcome}`),
  ),
];

const exitOf = ({ results }) => exitCode(results, { changes: [], gaps: [] }, "fail");

const each = (pick, change) => (events) => void pick(events).forEach(change);
const deltas = (events) => events.flatMap(({ data }) => data.choices?.[0]?.delta ?? []);
const fragments = (events) => deltas(events).flatMap((delta) => delta.tool_calls ?? []);
const named = (name) => (events) => events.filter((event) => event.name === name).map(({ data }) => data);
const without = (name) => (events) => events.filter((event) => event.name !== name);
const before = (at, event) => (events) => events.toSpliced(at, 0, event);
const raise = (key) =>
  each(
    (events) => events.filter(({ data }) => key in Object(data)),
    ({ data }) => data[key]++,
  );

function indexAfterText(events) {
  if (deltas(events).some(({ content }) => content)) for (const fragment of fragments(events)) fragment.index++;
}

function repeatIdentity(events) {
  const firsts = [];
  for (const fragment of fragments(events)) {
    firsts[fragment.index] ??= fragment;
    fragment.id = firsts[fragment.index].id;
    fragment.function.name = firsts[fragment.index].function.name;
  }
}

function callUnderThinking(events) {
  const [first, second] = named("content_block_start")(events);
  if (first.content_block.type !== "thinking" || second.content_block.type !== "tool_use") return events;
  const kept = events.filter(({ name, data }) => name !== "content_block_stop" || data.index > 0);
  for (const { data } of kept) if (data.index > 0) data.index--;
  return kept;
}

function objectArguments({ choices: [{ message }] }) {
  for (const call of message.tool_calls ?? [])
    call.function.arguments = parseJson(call.function.arguments) ?? call.function.arguments;
}

function asParts(message) {
  message.content &&= [{ type: "text", text: message.content }];
}

const emptyFinal = each(named("response.completed"), ({ response }) => response.output.splice(0));
const claude = { models: signingModels.anthropic };

/** Faults that others have reported. The whole catalogue runs on them. */
const reported = [
  ["fail arguments-type", chat, { plain: objectArguments }, "arguments is an object"],
  ["fail index-gap", chat, { stream: indexAfterText }, "it has index 1"],
  ["fail repeated-identity", chat, { stream: repeatIdentity }, "get_codeget_code"],
  ["fail final-incomplete", responses, { stream: emptyFinal }, "it has []"],
  ["fail index-reused", anthropic, { stream: callUnderThinking }, '"thinking" block is still open', claude],
];

const others = [
  ["fail not-streamed", chat, { request: (body) => Object.assign(body, { stream: false, stream_options: undefined }) }],
  ["fail unnamed-event", anthropic, { stream: (events) => events.map(({ data }) => ({ data })) }],
  ["fail foreign-event", gemini, { stream: (events) => [...events, { data: "[DONE]" }] }],
  ["fail foreign-event", responses, { stream: before(2, { data: { type: "ping" } }) }],
  ["warn unknown-event", responses, { stream: before(2, { data: { type: "response.novelty" } }) }],
  ["fail bad-opening", responses, { stream: without("response.created") }],
  ["fail bad-opening", anthropic, { stream: (events) => [events[0], ...events] }],
  ["fail index-gap", anthropic, { stream: raise("index") }],
  ["fail index-gap", responses, { stream: raise("output_index") }],
  ["warn sparse-index", converse, { stream: raise("contentBlockIndex") }],
  ["warn sparse-index", interactions, { stream: raise("index") }],
  ["fail orphan-delta", responses, { stream: without("response.content_part.added") }],
  [
    "fail final-disagrees",
    responses,
    { stream: each(named("response.function_call_arguments.delta"), (event) => (event.delta += "}")) },
  ],
  ["fail early-end", chat, { stream: before(1, { data: "[DONE]" }) }],
  ["fail missing-end", anthropic, { stream: without("message_stop") }],
  ["warn unclosed-block", anthropic, { stream: without("content_block_stop") }],
  [
    "warn unsteady-identity",
    responses,
    { stream: each(named("response.output_item.added"), ({ item }) => (item.id += "0")) },
  ],
  [
    "warn early-finish",
    chat,
    {
      stream: (events) =>
        events.toSpliced(
          1,
          0,
          events.find(({ data }) => data.choices?.[0]?.finish_reason),
        ),
    },
  ],
  ["fail untyped-call", chat, { stream: each(fragments, (fragment) => delete fragment.type) }],
  ["fail content-parts", chat, { stream: each(deltas, asParts) }],
  ["fail field-missing", chat, { stream: each(deltas, (delta) => delete delta.role) }],
  ["fail field-missing", anthropic, { stream: each(named("message_delta"), (event) => delete event.usage) }],
  ["fail field-type", gemini, { plain: (body) => (body.usageMetadata = "none") }],
  [
    "fail arguments-type",
    anthropic,
    { plain: ({ content }) => content.map((block) => (block.input &&= JSON.stringify(block.input))) },
  ],
  ["warn field-loose", chat, { plain: (body) => (body.created = "today") }],
  [
    "fail missing",
    chat,
    { plain: ({ choices: [choice] }) => choice.message.tool_calls ?? delete choice.finish_reason },
  ],
];

test.each(reported)("%s in %s is the only finding", async (finding, dialect, proxy, actual, entry) => {
  const result = await run(dialect, proxy, {}, entry);
  expect([findings(result), exitOf(result)]).toEqual([[finding], 1]);
  const failed = result.results.filter(({ status }) => status === "fail");
  expect(failed.map(({ evidence }) => evidence.contrast.actual).join()).toContain(actual);
  expect(failed.filter(({ intermittent }) => intermittent)).toEqual([]);
});

test.each([chat, responses, anthropic])("the same proxy without a fault exits 0 in %s", async (dialect) => {
  const result = await run(
    dialect,
    { stream: (events) => events, plain() {} },
    {},
    dialect === anthropic ? claude : {},
  );
  expect([findings(result), exitOf(result)]).toEqual([[], 0]);
});

test.each(others)("%s in %s", async (finding, dialect, proxy) => {
  expect(findings(await run(dialect, proxy))).toEqual([finding]);
});

test("these tables and the simulator's faults cover every kind of breach", () => {
  const covered = [...reported, ...others].map(([finding]) => finding.split(" ")[1]);
  const kinds = Object.keys({ ...eventBreaches, ...fieldBreaches });
  expect(kinds.filter((kind) => !covered.includes(kind))).toEqual(["shared-index", "missing-index", "repeated-start"]);
});

describe("a breach that comes and goes", () => {
  const onCallStreams = (chosen, change) => {
    let count = 0;
    return { stream: (events) => (fragments(events).length > 0 && chosen(++count) ? change(events) : events) };
  };

  test("is a fail once it has come twice", async () => {
    const result = await run(
      chat,
      onCallStreams((count) => count % 8 === 1, repeatIdentity),
    );
    expect(findings(result)).toEqual(["fail repeated-identity"]);
    expect(result.results.find(({ status }) => status === "fail").intermittent).toBe(true);
  });

  test("is no verdict if it came once", async () => {
    const result = await run(
      chat,
      onCallStreams((count) => count === 1, repeatIdentity),
      { probe: ["stream-assembly:basic"] },
    );
    expect(verdicts(result)).toEqual({ "stream-assembly": "inconclusive thin-evidence" });
  });

  test("is none if the network may have cut off the closing event", async () => {
    let count = 0;
    const result = await run(anthropic, { stream: (events) => (++count % 5 === 0 ? events : events.slice(0, -1)) });
    expect(findings(result)).toEqual([]);
  });
});

test("a shape that the vendor documents is a warning that cites it, and hides no other", async () => {
  const mistral = (proxy) =>
    run(chat, proxy, { probe: ["reply-shape:streamed"] }, { preset: "mistral", apiKeyEnv: [] });
  const [documented] = (await mistral({ stream: each(deltas, asParts) })).results;
  expect(documented).toMatchObject({
    status: "warn",
    outcome: "documented",
    summary: expect.stringContaining("mistralai/client-ts"),
  });
  const alsoRoleless = each(deltas, (delta) => asParts(delta) ?? delete delta.role);
  expect(findings(await mistral({ stream: alsoRoleless }))).toEqual(["fail field-missing"]);
});
