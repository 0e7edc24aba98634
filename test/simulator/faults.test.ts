import { expect, test } from "vitest";
import * as s from "./support.ts";
import { chat, chatHistory, chatTool, messageOf, play, post, prompt, simulator, user } from "./support.ts";

const gemini = { model: "gemini-3.8-flash" };
const swapped = "Paris=M3X9QD, Tokyo=K7Q2ZP";

// Each scenario gives text, which shows a fault's mark under that fault and not on the conforming simulator.
const send = (messages, fields) => async (url) => (await chat(url, messages, fields)).text;
const opening = (fields) => send([user(prompt)], fields);
const replay =
  (edit = (history) => history, fields = gemini, later = {}, headers = {}) =>
  async (url) =>
    (await chat(url, await edit(await chatHistory(url, fields), url), { ...fields, ...later }, headers)).text;
const unsigned = (history) =>
  JSON.parse(JSON.stringify(history, (key, v) => (key === "extra_content" ? undefined : v)));
const rewritten = (pattern, text) => (history) => JSON.parse(JSON.stringify(history).replace(pattern, text));
const signatureOf = /(?<="thought_signature":")[^"]+/;
const withResult = (content) => replay((history) => history.with(2, { ...history[2], content }));
const labelled = (edit) =>
  replay((history) => edit(history.with(0, user(`${prompt}; list every label`))), { model: "glm-5" });
const played =
  (text, tool, resultOf = () => "END") =>
  async (url) =>
    (await play(url, text, [tool], resultOf)).calls.join();
const stored = (json) => played(s.storePrompt(json), chatTool("store"));
const item = played("Call the mcp__lab__get_item tool.", s.itemTool);
const noArguments = (fields) => send([user("Call the f tool.")], { tools: [chatTool("f")], ...fields });
const stream = { stream: true };
const label = "The A label is A1.";
const repeated = (scenario) => async (url) =>
  (await Promise.all(Array.from({ length: 20 }, () => scenario(url)))).join();

async function continued(url) {
  const body = { model: "m", tools: [{ type: "function", name: "f" }] };
  const { id, output } = (
    await post(`${url}/v1/responses`, { ...body, input: `${label} Call the f tool. List every label.` })
  ).json;
  const input = [{ type: "function_call_output", call_id: output[0].call_id, output: "ok" }];
  return (await post(`${url}/v1/responses`, { ...body, previous_response_id: id, input })).text;
}

test.each([
  ["pair-by-position", replay(), swapped],
  ["ignore-ids", replay(), swapped],
  ["reject-order", replay(), "same order"],
  ["single-call", opening(), /^(?!.*Tokyo)/],
  ["reject-foreign-ids", replay(rewritten(/"call_/g, '"x')), "not issued"],
  ["weak-model", repeated(opening()), "not sure"],
  ["guessing-model", repeated(replay()), swapped],
  ["no-tool-calls", opening(), "not sure"],
  ["chatty-model", repeated(replay()), "<think>"],
  ["strip-streamed-signatures", opening({ ...gemini, ...stream }), /^(?!.*signature)/s],
  ["reject-own-signatures", replay(), "Corrupted"],
  ["strip-signatures", replay(), "missing a thought_signature"],
  ["tolerate-missing-signatures", replay(unsigned), s.rightAnswer],
  ["managed-signatures", replay(unsigned), s.rightAnswer],
  ["mixed-up-store", replay(async (history, url) => (await chatHistory(url, gemini)) && history), "Corrupted"],
  ["require-all-signatures", replay((history) => [...unsigned(history), user("Hi")]), "missing a thought_signature"],
  ["unchecked-signatures", replay(rewritten(signatureOf, "AAAA")), s.rightAnswer],
  ["reject-dummy-signatures", replay(rewritten(signatureOf, "skip_thought_signature_validator")), "Corrupted"],
  ["bind-to-model", replay(undefined, gemini, { model: "gemini-4-argon" }), "Corrupted"],
  ["bind-to-key", replay(undefined, gemini, {}, { authorization: "Bearer other" }), "Corrupted"],
  ["bind-to-route", replay(async () => chatHistory(await simulator(), gemini)), "Corrupted"],
  ["bind-to-conversation", replay((history) => history.with(0, user(`Now: ${prompt}`))), "Corrupted"],
  ["split-routes", repeated(replay()), /Corrupted[^}]*\}\}\]","provider_name":"Upstream/],
  ["trim-arguments", stored('{"a":" x\\n"}'), '"x"'],
  ["coerce-arguments", stored('{"a":"481_207","b":"00731","c":"null"}'), '{"a":481207,"b":731,"c":null}'],
  ["round-arguments", stored('{"a":9007199254740993}'), "9007199254740992"],
  ["cut-arguments-at-tag", stored('{"a":"x</tool_call>y"}'), '"x"'],
  ["mangle-streamed-unicode", send([user(s.storePrompt('{"a":"漢字"}'))], stream), "\ufffd"],
  ["drop-results", replay(), "Paris=NONE, Tokyo=NONE"],
  ["drop-result-parts", withResult(["first", "M3X9QD"].map((text) => ({ type: "text", text }))), "Tokyo=first"],
  ["drop-reasoning", labelled((h) => h.with(1, { ...h[1], reasoning_content: label })), /^(?!.*A=A1)/],
  ["drop-sibling-text", labelled((h) => h.with(1, { ...h[1], content: label })), /^(?!.*A=A1)/],
  ["drop-text-beside-results", labelled((h) => [...h, user(label)]), /^(?!.*A=A1)/],
  [
    "drop-system",
    labelled((h) => [...["Hi", label].map((content) => ({ role: "system", content })), ...h]),
    /^(?!.*A=A1)/,
  ],
  ["truncate-input", withResult(`${"a ".repeat(4000)}M3X9QD${" a".repeat(4000)}`), "Tokyo=NONE"],
  ["reject-late-system", replay((history) => [...history, { role: "system", content: "Hi" }]), "at the beginning"],
  ["flatten-schema", item, '"nested":{}'],
  ["drop-schema-refs", item, '"linked":"unknown"'],
  ["drop-schema-keywords", item, '"either":"C"}'],
  ["force-strict", item, '"note":""'],
  ["rename-tools", send([user("Call it")], { tools: [s.itemTool] }), "mcp_lab_get_item"],
  ["ignore-tool-choice", opening({ tool_choice: "none" }), "tool_calls"],
  ["ignore-parallel-switch", opening({ parallel_tool_calls: false }), "Tokyo"],
  ["json-format-disables-tools", opening({ response_format: { type: "json_object" } }), "NONE"],
  ["hide-cutoff", opening({ max_tokens: 4 }), '"finish_reason":"tool_calls"'],
  [
    "garble-history-calls",
    played(s.chainPrompt, s.followTool, ({ key }) => (key === "ABC123" ? "DEF456" : "END")),
    '{"{\\"key',
  ],
  [
    "stale-cache",
    replay(async (h, url) => (await chat(url, h, gemini)) && rewritten("K7Q2ZP", "AAAAAA")(h)),
    s.rightAnswer,
  ],
  ["shared-stream-index", opening(stream), /"index":0,"id".*"index":0,"id"/s],
  ["no-stream-index", opening(stream), '"tool_calls":[{"id"'],
  ["lose-streamed-arguments", opening(stream), /^(?!.*city)/s],
  ["double-streamed-arguments", opening(stream), /Paris.*Paris/s],
  ["wrong-finish-reason", opening(), '"stop"'],
  ["no-finish-reason", opening(stream), /^(?!.*"finish_reason":").*\[DONE\]/s],
  ["cut-stream", opening(stream), /^(?!.*\[DONE\])/s],
  ["empty-call-ids", opening(), '"id":""'],
  ["duplicate-call-ids", opening(), /(call_\w{24}).*\1/],
  ["reused-call-ids", opening(), /"call_0".*"call_1"/],
  ["long-call-ids", opening(), /"id":"\w{65,}"/],
  ["reject-own-ids", replay(), "length of 9"],
  ["drop-no-argument-calls", noArguments(stream), /^(?!.*tool_calls)/s],
  ["empty-argument-string", noArguments(), '"arguments":""'],
  ["reject-empty-arguments", replay(rewritten(/(?<="arguments":")\{.*?\}/, "")), "Expecting value"],
  ["leak-markup", opening(stream), "<tool_ca"],
  ["leak-markup-always", opening(), "<tool_call>"],
  ["markup-debris", opening(), '"</tool_call>","tool_calls"'],
  [
    "cross-streams",
    async (url) => (await Promise.all([send([user("Oslo=<code>")], stream)(url), opening(stream)(url)]))[0],
    "Paris",
  ],
  ["reject-parallel-results", replay(), "two tool results"],
  ["reject-null-content", replay((history) => history.with(1, { ...history[1], content: null })), "got null"],
  ["reject-ref-in-result", withResult('{"$ref":"M3X9QD"}'), "referenced name"],
  ["reject-empty-result", withResult(""), "must not be empty"],
  ["forget-stored-response", continued, '"text":"ok"'],
  ["no-stored-responses", continued, "not supported"],
  ["bad-key", opening(), "invalid_api_key"],
  ["no-quota", opening(), "insufficient_quota"],
  ["no-model", opening(), "model_not_found"],
  ["rate-limit", opening(), "rate_limit_exceeded"],
  ["chat-only", async (url) => (await post(`${url}/v1/responses`, { model: "m", input: "Hi" })).text, "not supported"],
  ["refuse-temperature", opening({ temperature: 0 }), "Unsupported parameter"],
  ["refuse-max-tokens", opening({ max_tokens: 99 }), "max_completion_tokens"],
])("%s leaves its mark", async (fault, scenario, mark) => {
  expect(await scenario(await simulator(fault))).toMatch(mark);
  expect(await scenario(await simulator())).not.toMatch(mark);
});

test("call ids count as input only where the template shows them", async () => {
  const growth = async (url) => {
    const history = await chatHistory(url);
    const tokens = async (messages) => (await chat(url, messages)).json.usage.prompt_tokens;
    return (await tokens(rewritten(/"call_/g, `"${"x".repeat(45)}`)(history))) - (await tokens(history));
  };
  expect(await growth(await simulator("ignore-ids"))).toBe(40);
  expect(await growth(await simulator("pair-by-position"))).toBe(0);
});

test("a rate applies a fault to a repeatable share of requests", async () => {
  const swaps = async (url) => {
    const history = await chatHistory(url);
    const seen = [];
    while (seen.length < 100) seen.push(messageOf(await chat(url, history)).content === swapped);
    return seen;
  };
  const first = await swaps(await simulator("pair-by-position:0.4"));
  expect(Math.abs(first.filter(Boolean).length - 40)).toBeLessThan(15);
  expect(await swaps(await simulator("pair-by-position:0.4"))).toEqual(first);
});
