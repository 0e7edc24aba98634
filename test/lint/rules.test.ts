import { describe, expect, test } from "vitest";
import { bedrock, chat, claude, dummy, fixed, found, gemini, lint, responses, signature } from "./bodies.ts";

describe("gemini", () => {
  const { body, prompt, model, user, call, result } = gemini;
  const single = (part) => body(prompt, model(part), user(result("a")));
  const parallel = (...rest) => body(prompt, model(call("a", signature), call("b")), ...rest);
  const both = user(result("a"), result("b"));
  const good = single(call("a", signature));

  test.each([
    ["unsigned siblings", parallel(both)],
    ["an unsigned earlier turn", body(prompt, model(call("a")), user(result("a")), model({ text: "x" }), prompt)],
    ["signed empty text", body(prompt, model({ text: "x" }, { text: "", thoughtSignature: signature }), prompt)],
    ["the URL-safe alphabet", single(call("a", Buffer.from(signature, "base64").toString("base64url")))],
    ["text ahead of results", parallel(user({ text: "x" }, result("a"), result("b")))],
    ["no ids", body(prompt, model(call(undefined, signature), call()), user(result(), result()))],
    ["ids on results alone", single(call(undefined, signature))],
    ["a reused id", body(...good.contents, ...good.contents.slice(1))],
    [
      "streamed chunks",
      body(prompt, model({ text: "x" }), model(call("a", signature)), model({ text: "" }), user(result("a"))),
    ],
    ["a lone content", { contents: { parts: { text: "Hi" } } }],
    [
      "snake case and the function role",
      body(prompt, model({ function_call: { name: "get" }, thought_signature: signature }), {
        role: "function",
        parts: [{ function_response: { name: "get", response: {} } }],
      }),
    ],
  ])("accepts %s", (_, request) => expect(found(request)).toEqual([]));

  test("text beside results does not end the turn", () => {
    const request = body(prompt, model(call("a")), user(result("a"), { text: "Go on." }));
    expect(found(request)).toEqual(["signature-missing contents[1].parts[0]"]);
  });

  test.each([
    ["gemini-2.5-pro", 0],
    ["gemini-3-pro-image-preview", 0],
    ["gemma-4-31b-it", 0],
    ["models/gemini-3.8-flash", 1],
    ["gemini-flash-latest", 1],
  ])("an unsigned call to %s makes %i problems", (name, count) => {
    expect(found(single(call("a")), name)).toHaveLength(count);
  });

  const inside = { functionCall: { ...call("a").functionCall, thoughtSignature: signature } };
  test.each([
    ["signature-misplaced contents[1].parts[0].functionCall.thoughtSignature", single(inside), good],
    [
      "signature-misplaced contents[1].parts[1]",
      body(prompt, model(call("a"), { thoughtSignature: signature }), user(result("a"))),
      good,
    ],
    [
      "signature-misplaced contents[2].parts[0]",
      body(prompt, model(call("a")), model({ text: "", thoughtSignature: signature }), user(result("a"))),
      good,
    ],
    [
      "signature-misplaced contents[1].thoughtSignature",
      body(prompt, { ...model(call("a")), thoughtSignature: signature }, user(result("a"))),
      good,
    ],
    ["signature-malformed contents[1].parts[0].thoughtSignature", single(call("a", signature + signature)), good],
    ["results-split contents[3].parts[0]", parallel(user(result("b")), user(result("a"))), parallel(both)],
    ["results-split contents[3].parts[0]", parallel(prompt, both), parallel(both, prompt)],
    [
      "results-split contents[3].parts",
      parallel({ role: "user", parts: result("a") }, { role: "user", parts: result("b") }),
      parallel(both),
    ],
    ["calls-split contents[2]", body(prompt, model(call("a", signature)), model(call("b")), both), parallel(both)],
    ["result-duplicate contents[3].parts[0]", parallel(both, user(result("b"))), parallel(both)],
    ["result-mismatch contents[2].parts[1]", parallel(user(result("a"), result("b", ""))), parallel(both)],
    ["warning: results-out-of-order contents[2].parts[0]", parallel(user(result("b"), result("a"))), parallel(both)],
  ])("finds and repairs %s", (finding, broken, repaired) => {
    expect(found(broken)).toEqual([finding]);
    expect(fixed(broken)).toEqual(repaired);
  });

  test.each([
    ["result-missing contents[1].parts[1]", parallel(user(result("a")))],
    ["result-orphan contents[2].parts[2]", parallel(user(...both.parts, result("c")))],
    ["result-duplicate contents[2].parts[2]", parallel(user(...both.parts, result("b", "get", "other")))],
    ["result-mismatch contents[2].parts[1]", parallel(user(result("a"), result("b", "put")))],
    ["signature-missing contents[1].parts[0]", body(prompt, model(call("a"), call("b", signature)), both)],
    ["call-without-prompt contents[0].parts[0]", body(...good.contents.slice(1))],
    ["wrong-role contents[2].parts[0]", body(prompt, model(call("a", signature)), model(result("a")))],
    ["not-a-message contents[1]", body(prompt, null)],
    ["warning: result-mismatch contents[2].parts[1]", parallel(user(result("a"), result()))],
  ])("finds %s and guesses no repair", (finding, broken) => {
    expect(found(broken)).toEqual([finding]);
    expect(fixed(broken)).toEqual(broken);
  });

  test("calls without ids pair by name", () => {
    const calls = model(call(undefined, signature, "get"), call(undefined, undefined, "put"));
    expect(found(body(prompt, calls, user(result(undefined, "get"), result(undefined, "del"))))).toEqual([
      "result-missing contents[1].parts[1]",
      "result-orphan contents[2].parts[1]",
    ]);
  });

  test.each(["b'abc'", "ab cd", "abcde", "abc==", "abcd...", `${signature}abcd`, { type: "Buffer" }])(
    "%j is malformed, even for a model that needs none",
    (value) => {
      const request = single(call("a", value));
      expect(found(request, "gemini-2.5-flash")).toEqual(["signature-malformed contents[1].parts[0].thoughtSignature"]);
      expect(fixed(request, { dummySignature: true })).toEqual(single(call("a", dummy)));
    },
  );

  test.each([dummy, "context_engineering_is_the_way_to_go"].flatMap((text) => [text, btoa(text)]))(
    "%s is a dummy",
    (value) => {
      expect(found(single(call("a", value)))).toEqual([
        "warning: signature-dummy contents[1].parts[0].thoughtSignature",
      ]);
    },
  );

  test("interleaved calls look like a lost signature, so the user picks the repair", () => {
    const request = body(...good.contents, model(call("b")), user(result("b")));
    const { problems } = lint(JSON.stringify(request));
    expect(problems).toMatchObject([{ path: "contents[3].parts[0]", cause: expect.stringContaining("interleaved") }]);
    expect(fixed(request)).toEqual(request);
    expect(fixed(request, { mergeInterleaved: true })).toEqual(parallel(both));
    expect(fixed(request, { dummySignature: true }).contents[3]).toEqual(model(call("b", dummy)));
  });

  test("stripping spares the current turn", () => {
    const answer = model({ text: "x" }, { text: "", thoughtSignature: signature });
    expect(fixed(body(...good.contents, answer, ...good.contents), { stripEarlierSignatures: true })).toEqual(
      body(...single(call("a")).contents, model({ text: "x" }), ...good.contents),
    );
  });
});

describe("openai-chat", () => {
  const { body, prompt, model, call, result, signed } = chat;
  const single = (message, name = "google/gemini-3.8-flash") =>
    body(name, prompt, message, result(message.tool_calls[0].id));
  const parallel = (...rest) => body("m", prompt, model([call("a"), call("b")]), ...rest);
  const detail = { type: "reasoning.encrypted", data: `${signature}.eyJ9`, format: "google-gemini-v1", id: "a" };

  test.each([
    model([call("a", signed(signature))]),
    model([call("a", { extra_content: { vertex: { thought_signature: signature } } })]),
    model([call("a", { provider_specific_fields: { thought_signature: signature } })]),
    model([call("a", { function: { name: "get", arguments: "{}", thought_signature: signature } })]),
    model([call(`a__thought__${signature}`)]),
    model([call(`a__ts1__${signature}`)]),
    model([call(`a_TSIG_${signature}`)]),
    model([call("a")], { reasoning_details: [detail] }),
    model([call("a")], { reasoning_opaque: "any:text" }),
  ])("knows carrier %#, and strips it from an earlier turn", (message) => {
    expect(found(single(message))).toEqual([]);
    const [, turn, answer] = fixed(body("m", ...single(message).messages, prompt), {
      stripEarlierSignatures: true,
    }).messages;
    expect([turn, answer]).toEqual([model([call("a")]), result("a")]);
  });

  test("an unsigned step is a problem for a signing model only", () => {
    const message = model([call("a")], signed(signature));
    expect(found(single(message))).toEqual(["signature-missing messages[1].tool_calls[0]"]);
    expect(lint(JSON.stringify(single(message))).problems[0].cause).toContain("gateway");
    expect(found(single(message, "gpt-5"))).toEqual([]);
    expect(found(single(message), "gemini-2.5-flash")).toEqual([]);
    expect(fixed(single(model([call("a")])), { dummySignature: true })).toEqual(
      single(model([call("a", signed(dummy))])),
    );
  });

  test.each([
    [[], [result("a"), result("b"), model([call("a")]), result("a")]],
    [["result-missing messages[1].tool_calls[1]"], [result("a"), prompt]],
    [
      ["result-missing messages[1].tool_calls[1]", "result-duplicate messages[3]"],
      [result("a"), result("a", "y")],
    ],
    [["result-orphan messages[4]"], [result("a"), result("b"), result("c")]],
    [["result-mismatch messages[3]"], [result("a"), result()]],
    [
      ["call-id messages[4].tool_calls[1]"],
      [result("a"), result("b"), model([call("c"), call("c")]), result("c"), result("c")],
    ],
  ])("finds %j", (findings, rest) => expect(found(parallel(...rest))).toEqual(findings));

  test("results return to their calls", () => {
    const request = parallel(result("b"), prompt, result("a"));
    expect(found(request)).toEqual(["results-split messages[4]"]);
    expect(fixed(request)).toEqual(parallel(result("a"), result("b"), prompt));
  });

  test("calls in neighbouring messages are merged", () => {
    const request = body("m", prompt, model([call("a")]), model([call("b")]), result("a"), result("b"));
    expect(found(request)).toEqual(["calls-split messages[2]"]);
    expect(fixed(request)).toEqual(parallel(result("a"), result("b")));
  });
});

describe.each([
  ["anthropic", claude],
  ["bedrock-converse", bedrock],
])("%s", (dialect, { body, text, thinking, call, result }) => {
  const { model, user } = claude;
  const turn = (first, ...rest) => body(user(text), model(first, call("a"), call("b")), ...rest);
  const both = user(result("a"), result("b"));
  const good = turn(thinking(signature), both);

  test("accepts a whole turn", () => {
    expect(lint(JSON.stringify(good))).toMatchObject({ dialect, problems: [], warnings: [] });
  });

  test("only Claude must sign its thinking", () => {
    expect(found(turn(thinking(""), both), "claude-opus-5")).toEqual(["signature-missing messages[1].content[0]"]);
    expect(found(turn(thinking("a b"), both), "claude-opus-5")[0]).toMatch(/^signature-malformed .*\.signature$/);
    expect(found(turn(thinking(dummy), both), "claude-opus-5")[0]).toMatch(/^signature-dummy/);
    expect(found(turn(thinking(), both), "sonnet")).toEqual(["signature-missing messages[1].content[0]"]);
    expect(found(turn(thinking(), both), "deepseek-r1")).toEqual([]);
  });

  test("dropped thinking is a warning where the model always thinks", () => {
    const withMode = (type) => ({
      ...turn(text, both),
      thinking: { type },
      additionalModelRequestFields: { thinking: { type } },
    });
    expect(found(withMode("enabled"))).toEqual(["warning: reasoning-dropped messages[1].content[0]"]);
    expect(found(withMode("adaptive"))).toEqual([]);
  });

  test.each([
    ["results-after-text messages[2].content[1]", [user(text, result("a"), result("b"))]],
    ["results-split messages[3].content[0]", [user(result("a")), user(result("b"), text)]],
  ])("finds and repairs %s", (finding, rest) => {
    expect(found(turn(text, ...rest))).toEqual([finding]);
    expect(fixed(turn(text, ...rest))).toEqual(turn(text, user(result("a"), result("b"), text)));
  });

  test("results that a later signature may cover stay in their order", () => {
    const request = turn(text, user(result("b"), result("a")), model(thinking(signature), text), user(text));
    expect(found(request)).toEqual(["warning: results-out-of-order messages[2].content[0]"]);
    expect(fixed(request)).toEqual(request);
  });

  test("stripping takes whole blocks", () => {
    const { messages } = fixed(turn(thinking(), both, model(text), user(text)), { stripEarlierSignatures: true });
    expect(messages[1]).toEqual(model(call("a"), call("b")));
  });
});

describe("openai-responses", () => {
  const { body, reasoning, call, result } = responses;
  const { prompt } = chat;

  test.each([
    [[], body(prompt, reasoning("gAAA-_=="), call("a"), call("b"), result("a"), result("b"))],
    [[], { ...body(prompt, call("a"), result("a"), call("a"), result("a")), model: "m" }],
    [[], { ...body(result("a")), previous_response_id: "resp_1" }],
    [[], { ...body(prompt, { type: "item_reference", id: "fc_a" }, result("a")), store: true }],
    [["warning: block-invalid input[1]"], body(prompt, { type: "item_reference", id: "fc_a" }, result("a"))],
    [[], { ...body(prompt, reasoning(), call("a"), result("a")), store: undefined }],
    [[], body(prompt, { ...reasoning(), content: [{ type: "reasoning_text", text: "Hm." }] }, call("a"), result("a"))],
    [["result-orphan input[0]"], body(result("a"))],
    [["result-missing input[2]"], body(prompt, reasoning("x"), call("a"))],
    [["signature-missing input[1]"], body(prompt, reasoning(), call("a"), result("a"))],
    [["reasoning-dangling input[1]"], body(prompt, reasoning("x"), prompt)],
  ])("finds %j in case %#", (findings, request) => expect(found(request)).toEqual(findings));

  test("stripping also takes the ids that tie calls to their reasoning", () => {
    const request = body(prompt, reasoning("x"), call("a"), result("a"), prompt);
    expect(fixed(request, { stripEarlierSignatures: true })).toEqual(
      body(prompt, { ...call("a"), id: undefined }, result("a"), prompt),
    );
  });
});

test.each([
  ["gemini", gemini.body(gemini.prompt)],
  ["openai-chat", chat.body("m", chat.prompt)],
  ["openai-responses", { input: "Hi" }],
  ["anthropic", { system: "Be brief.", messages: [chat.prompt] }],
  ["bedrock-converse", bedrock.body(claude.user(bedrock.text))],
])("a conversation without tools is clean %s", (dialect, request) => {
  expect(lint(JSON.stringify(request))).toMatchObject({ dialect, problems: [], warnings: [] });
});
