// The simulator shares no code with lint, so each checks the other's reading of the vendors' rules.
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { extend, results, user } from "../../src/conversation/conversation.ts";
import { readError } from "../../src/diagnose/lint/errors/read.ts";
import { lintBody } from "../../src/diagnose/lint/lint.ts";
import { dialects } from "../../src/dialects/index.ts";
import { prepare } from "../../src/dialects/prepare.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { merge } from "../../src/json.ts";
import { valueAt } from "../../src/json-path.ts";
import { startSimulator } from "../../src/simulator/index.ts";
import { brief } from "./bodies.ts";

const lookup = (key) => ({ name: "lookup", args: JSON.stringify({ key }) });
const turns = [{ text: "Looking.", calls: [lookup("a"), lookup("b")] }, { text: "Done." }];
const script = ({ messages }) =>
  [...turns, turns[0], { calls: [lookup("c")] }][messages.filter(({ role }) => role === "assistant").length] ??
  turns[1];

let simulator;
beforeAll(async () => {
  simulator = await startSimulator({ seed: 1 });
});
afterAll(() => simulator.close());

/** A finished turn, and a current one of two steps, as the vendor issued them. */
async function converse(dialect, model, send) {
  const tools = [{ name: "lookup", description: "Looks up.", parameters: { type: "object", properties: {} } }];
  let conversation = { tools, messages: [user("Look up a and b.")] };
  const write = () => {
    const request = prepare(dialect, conversation, model, false);
    return JSON.parse(JSON.stringify(merge(dialect.defaults(request), dialect.encode(request))));
  };
  for (let step = 0; step < 4; step++) {
    const { status, text } = await send(write());
    expect(status, text).toBe(200);
    const { turn } = readReply(dialect, status, Buffer.from(text), false);
    conversation = extend(conversation, turn, turn.calls[0] ? results(...turn.calls.map(() => "17")) : user("Again."));
  }
  return write();
}

function* placesIn(value, path) {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    const place = [...path, Array.isArray(value) ? Number(key) : key];
    yield place;
    yield* placesIn(member, place);
  }
}

const values = [null, "", " ", "other", "a b/c", "x".repeat(70), '{"cut', "user", "assistant", "tool", 7, {}, []];
const damages = fc.record({
  how: fc.constantFrom("remove", "remove", "repeat", "move", "replace", "replace", "copy", "trim-start", "trim-end"),
  at: fc.nat(),
  other: fc.nat(),
});

function damage(body, field, { how, at, other }) {
  const all = [...placesIn(body[field], [field])];
  const elements = all.filter((path) => typeof path.at(-1) === "number");
  const pick = (list, number) => list[number % list.length];
  const path = pick(["remove", "replace", "copy"].includes(how) ? all : elements, at);
  if (!path) return;
  const [key, holder, value] = [path.at(-1), valueAt(body, path.slice(0, -1)), valueAt(body, path)];
  const alike = all.filter((each) => each.length === path.length && typeof each.at(-1) === typeof key);
  const twin = pick(typeof key === "number" ? alike : alike.filter((each) => each.at(-1) === key), other);
  if (how === "replace") holder[key] = structuredClone(pick(values, other));
  else if (how === "copy") holder[key] = structuredClone(valueAt(body, twin));
  else if (how === "trim-start") body[field].splice(0, path[1]);
  else if (how === "trim-end") body[field].splice(path[1]);
  else if (typeof key === "string") delete holder[key];
  else {
    const target = valueAt(body, twin.slice(0, -1));
    if (how !== "repeat") holder.splice(key, 1);
    if (how !== "remove") target.splice(twin.at(-1), 0, structuredClone(value));
  }
}

test.each([
  ["openai", "openai-chat", "gpt-4.1"],
  ["openai", "openai-responses", "gpt-5.5"],
  ["anthropic", "anthropic", "claude-sonnet-4-6"],
  ["anthropic", "anthropic", "claude-haiku-4-5"],
  ["google", "gemini", "gemini-3.8-flash"],
  ["google", "gemini", "gemini-2.5-flash"],
  ["google", "gemini-interactions", "gemini-3.8-flash"],
  ["google-openai", "openai-chat", "gemini-3.8-flash"],
  ["openrouter", "openai-chat", "google/gemini-3.8-flash"],
  ["openrouter", "openai-chat", "anthropic/claude-sonnet-4.6"],
  ["deepseek", "openai-chat", "deepseek-v4-pro"],
  ["deepseek", "openai-responses", "deepseek-v4-pro"],
  ["deepseek", "anthropic", "deepseek-v4-pro"],
  ["bedrock-converse", "bedrock-converse", "us.anthropic.claude-sonnet-4-6"],
  ["bedrock-converse", "bedrock-converse", "us.amazon.nova-2-lite-v1:0"],
])("what the simulated %s refuses of a history in %s to %s, lint flags", async (vendor, id, model) => {
  const dialect = dialects[id];
  // Whether a well-formed signature is genuine only its issuer can tell.
  const { url } = simulator.mount(`/${vendor}`, { profile: vendor, script, faults: ["unchecked-signatures"] });
  async function send(body) {
    const reply = await fetch(url + dialect.path(model, false), { method: "POST", body: JSON.stringify(body) });
    return { status: reply.status, text: await reply.text() };
  }
  const context = { dialect: id, model, vendor };
  const whole = await converse(dialect, model, send);
  expect([(await send(whole)).status, brief(lintBody(whole, context))]).toEqual([200, []]);

  const numRuns = Number(process.env.CANARY_LINT_HISTORIES ?? 60);
  const samples = fc.sample(fc.array(damages, { minLength: 1, maxLength: 2 }), { seed: 14, numRuns, unbiased: true });
  let refusals = 0;
  for (const chosen of samples) {
    const body = structuredClone(whole);
    for (const each of chosen) damage(body, dialect.requests.historyField, each);
    const { status, text } = await send(body);
    if (status === 200) continue;
    refusals++;
    const said = `${text}\n${JSON.stringify(body)}`;
    // Results out of order are allowed, so that warning explains no refusal.
    const flagged = brief(lintBody(body, context)).filter((found) => !found.includes("results-out-of-order"));
    expect.soft(flagged, said).not.toEqual([]);
    expect.soft(lintBody(body, { ...context, error: readError(text, status) }).problems, said).not.toEqual([]);
  }
  expect(refusals).toBeGreaterThan(numRuns / 3);
});
