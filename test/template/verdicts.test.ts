import { expect, test } from "vitest";
import { judge } from "../../src/diagnose/template/judge.ts";
import { judgeLocally } from "../../src/diagnose/template/local.ts";
import { callWithId, positional, resultWithId, template, withIds } from "./samples.ts";

const examine = (text) => judgeLocally({ text, tokens: {} });
const raiseIf = (condition) => `{% if ${condition} %}{{ raise_exception("Not here!") }}{% endif %}`;
const sortedById = '{% set messages = messages[:2] + messages[2:] | sort(attribute="tool_call_id") %}';
const lookUp = `{{ call.function.arguments.city }}=
  {% for r in messages %}{% if r.tool_call_id == call.id %}{{ r.content }}{% break %}{% endif %}{% endfor %}`;
const indexOfCall = '{{ (messages[1].tool_calls | map(attribute="id") | list).index(m.tool_call_id) }}';

test.each([
  ["ids on both sides", "keeps-pairing", { call: callWithId, result: resultWithId }],
  ["each result looked up by its call's id", "keeps-pairing", { call: lookUp, result: "" }],
  ["ids turned into indexes", "keeps-pairing", { result: `${indexOfCall} {{ m.content }}` }],
  [
    "calls and results both sorted by id",
    "keeps-pairing",
    { before: sortedById, calls: 'm.tool_calls | sort(attribute="id")' },
  ],
  ["no ids", "positional", {}],
  ["ids on results alone", "positional", { result: resultWithId }],
  ["ids on calls alone", "positional", { call: callWithId }],
  ["results sorted by ids that the calls do not show", "positional", { before: sortedById }],
  ["results numbered as they come", "positional", { result: "{{ loop.index }} {{ m.content }}" }],
  ["results under their tool's name", "positional", { result: "{{ m.name }} {{ m.content }}" }],
  ["a date", "positional", { before: '{{ strftime_now("%d %b %Y %H:%M") }}' }],
  ["a demand for ids of nine characters", "positional", { before: raiseIf("messages[2].tool_call_id | length != 9") }],
  ["arguments that must be a string", "positional", { call: '{{ "args: " + call.function.arguments }}' }],
  ["calls shown only beside null content", "positional", { calls: "m.tool_calls if m.content is none" }],
  ["only the first call", "drops-calls", { calls: "m.tool_calls[:1]" }],
  ["calls without arguments", "drops-calls", { call: "{{ call.id }}", result: resultWithId }],
  ["no results", "drops-results", { result: "" }],
  [
    "results shown only in call order",
    "drops-results",
    { result: "{{ m.content if m.tool_call_id == messages[1].tool_calls[loop.index0 - 2].id }}" },
  ],
  ["a refusal of two calls", "refuses-parallel", { before: raiseIf("messages[1].tool_calls | length > 1") }],
  [
    "a refusal of reversed results",
    "refuses-reordered",
    { before: raiseIf("messages[2].tool_call_id != messages[1].tool_calls[0].id") },
  ],
  ["a refusal of any tool result", "cannot-render", { before: raiseIf('messages[-1].role == "tool"') }],
  ["an engine error on the second call", "cannot-render", { before: "{{ messages | odd if messages[3] }}" }],
  ["[object Map] in every shape", "cannot-render", { before: '{{ "tool: " + tools[0] }}' }],
  ["bad syntax", "cannot-render", { before: "{% if %}" }],
  ["endless recursion", "cannot-render", { before: "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}" }],
])("%s: %s", async (_, verdict, parts) => {
  expect((await examine(template(parts))).verdict).toBe(verdict);
});

test("text that is no chat template is not accused of dropping calls", async () => {
  expect(await examine("# Read me\n")).toMatchObject({
    verdict: "cannot-render",
    summary: expect.stringMatching(/Jinja chat template/),
  });
});

test("a template that needs null content is said to", async () => {
  expect((await examine(template({ calls: "m.tool_calls if m.content is none" }))).summary).toContain("null content");
  expect((await examine(positional)).summary).not.toContain("null content");
});

test("the proof of a lost pairing is one prompt and two exchanges of opposite meaning", async () => {
  const { sent, prompt } = (await examine(`A long system prompt.\n${positional}`)).evidence;
  const codeOfFirstCity = ({ calls, results }) => results.find(({ id }) => id === calls[0].id).code;
  expect(sent.map(codeOfFirstCity)).toEqual(["K7Q2ZP", "W4M9XD"]);
  expect(prompt).toContain("<result>W4M9XD</result>\n<result>K7Q2ZP</result>");
  expect(prompt).not.toContain("system prompt");
});

test("the proof of a kept pairing shows reversed results", async () => {
  expect((await examine(withIds)).evidence.prompt).toContain("callBBBB2 W4M9XD</result>\n<result>callAAAA1 K7Q2ZP");
});

test.each([
  ["a clock that ticks once", (renders) => renders > 5, "positional"],
  ["a counter", (renders) => renders, "cannot-render"],
])("%s in the prompt does not pass for a kept pairing", async (_, stamp, verdict) => {
  let renders = 0;
  const render = ({ messages }) =>
    JSON.stringify([stamp(renders++), messages], (key, value) => (key.endsWith("id") ? undefined : value));
  expect((await judge(render, [{ arguments: "object", noText: "", content: "string" }])).verdict).toBe(verdict);
});
