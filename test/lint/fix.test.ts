import fc from "fast-check";
import { expect, test } from "vitest";
import { readError } from "../../src/diagnose/lint/errors/read.ts";
import { lintBody } from "../../src/diagnose/lint/lint.ts";
import { UsageError } from "../../src/usage-error.ts";
import { bedrock, chat, claude, examine, fixText, gemini, lint, responses, signature } from "./bodies.ts";

test("a repair keeps every spelling that it does not concern", () => {
  const args = String.raw`{"b": 1.0, "2": 1e20, "1": 12345678901234567890123, "s": "\u00e9\/\\", "b": -0}`;
  const request = (call) => `{"contents": [\r
  {"role": "user", "parts": [{"text": "]}"}]},\r
  {"role": "model", "parts": [${call}]},\r
  {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": ${args}}}]}\r
], "seed": 9007199254740993}\r\n`;
  const broken = request(`{"functionCall": {"thoughtSignature": "QQ==", "name": "f", "args": ${args}}}`);
  const repaired = request(`{"functionCall": {"name": "f", "args": ${args}},"thoughtSignature": "QQ=="}`);
  expect(fixText(broken).text).toBe(repaired);
});

test.each([0, 2, "\t"])("a repair keeps the indentation %j", (indent) => {
  const { body, prompt, model, user, call, result } = gemini;
  const broken = body(
    prompt,
    model(call("a"), { thoughtSignature: signature }, call("b")),
    user(result("b")),
    user(result("a")),
  );
  const repaired = body(prompt, model(call("a", signature), call("b")), user(result("a"), result("b")));
  expect(fixText(JSON.stringify(broken, null, indent)).text).toBe(JSON.stringify(repaired, null, indent));
});

test("results that differ only past the precision of a double are not copies", () => {
  const result = (digit) => `{"role":"tool","tool_call_id":"a","content":1234567890123456789${digit}}`;
  const text = `{"messages":[${JSON.stringify(chat.model([chat.call("a")]))},${result(0)},${result(1)}]}`;
  expect(fixText(text).text).toBe(text);
});

const id = fc.constantFrom("a", "b", "c", undefined);
const value = fc.constantFrom(signature, signature, undefined, undefined, signature + signature, "not base64");
const some = (item, maxLength = 3) => fc.array(item, { minLength: 1, maxLength });
const history = (build, ...entries) => fc.array(fc.oneof(...entries), { maxLength: 9 }).map((list) => build(...list));
const holding = (build, ...blocks) => some(fc.oneof(...blocks)).map((list) => build(...list));
const blocks = ({ body, text, thinking, call, result }) =>
  history(
    body,
    holding(claude.model, fc.constant(text), value.map(thinking), id.map(call)),
    holding(claude.user, fc.constant(text), id.map(result)),
  );

const requests = fc.oneof(
  history(
    gemini.body,
    fc.constant(gemini.prompt),
    holding(
      gemini.model,
      fc.tuple(id, value).map((args) => gemini.call(...args)),
      value.map((thoughtSignature) => ({ text: "", thoughtSignature })),
      value.map((thought_signature) => ({ function_call: { name: "put", thought_signature } })),
    ),
    holding(
      gemini.user,
      id.map((id) => gemini.result(id)),
      fc.constant({ text: "x" }),
    ),
  ),
  history(
    (...messages) => chat.body("gemini-3-pro", ...messages),
    fc.constant(chat.prompt),
    some(fc.tuple(id, value).map(([id, value]) => chat.call(id, chat.signed(value)))).map((calls) => chat.model(calls)),
    id.map((id) => chat.result(id)),
    id.map((id) => chat.result(id, "y")),
  ),
  blocks(claude),
  blocks(bedrock),
  history(
    responses.body,
    fc.constant(chat.prompt),
    value.map(responses.reasoning),
    id.map(responses.call),
    id.map(responses.result),
  ),
);
const consents = fc.record({
  dummySignature: fc.boolean(),
  stripEarlierSignatures: fc.boolean(),
  mergeInterleaved: fc.boolean(),
});
const seeded = { seed: 6, numRuns: 3000 };

function expectSettled(text, consent) {
  const { text: once, report, context } = fixText(text, consent);
  expect(report).toEqual(lintBody(JSON.parse(once), context));
  expect([...report.problems, ...report.warnings].filter(({ fixWith }) => fixWith.includes("--fix"))).toEqual([]);
  expect(fixText(once, consent, context).text).toBe(once);
  return once;
}

test("repairs settle, and neither invent nor lose a call or a result", () => {
  const tally = (text) => {
    const { steps, surplus } = examine(text).history;
    const answers = steps.flatMap((step) => step.answers).length;
    return { calls: steps.flatMap((step) => step.calls).length, answers, results: answers + surplus.length };
  };
  fc.assert(
    fc.property(requests, consents, (request, consent) => {
      const text = JSON.stringify(request, null, 1);
      const [before, after] = [tally(text), tally(expectSettled(text, consent))];
      const copies = fixText(text, consent).repaired.filter(({ rule }) => rule === "result-duplicate").length;
      expect(after).toMatchObject({ calls: before.calls, results: before.results - copies });
      expect(after.answers).toBeGreaterThanOrEqual(before.answers);
    }),
    seeded,
  );
});

function orRefused(work) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
}

test("a body with any value in any place is linted or refused", () => {
  fc.assert(
    fc.property(requests, consents, fc.nat(60), fc.jsonValue({ maxDepth: 2 }), (request, consent, place, junk) => {
      let count = 0;
      const text = JSON.stringify(request, (_, member) => (count++ === place ? junk : member));
      orRefused(() => lint(text).where ?? expectSettled(text, consent));
    }),
    seeded,
  );
});

test("damaged text is linted, explained or refused", () => {
  fc.assert(
    fc.property(requests, fc.nat(400), fc.nat(5), fc.string({ maxLength: 3 }), (request, at, cut, junk) => {
      const whole = JSON.stringify(request);
      const text = whole.slice(0, at) + junk + whole.slice(at + cut);
      orRefused(() => expect(lint(text).problems).toBeInstanceOf(Array));
      expect(readError(`Error: ${text}`).message).not.toBe("");
    }),
    { ...seeded, numRuns: 1000 },
  );
});
