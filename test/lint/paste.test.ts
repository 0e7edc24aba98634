import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readPaste } from "../../src/diagnose/lint/paste/index.ts";
import { readPrinted } from "../../src/diagnose/lint/paste/printed.ts";
import { repair } from "../../src/diagnose/lint/review.ts";
import { parseJson } from "../../src/json.ts";
import { brief, chat, claude, gemini, lint, responses, signature } from "./bodies.ts";

const awkward = `It's "5% & <b>" \\ $HOME ^ é 🙂\n{ [ ( None`;
const call = chat.call("a", { function: { name: "get", arguments: '{"bay": "x"}' } });
const body = { ...chat.body("m", { role: "user", content: awkward }, chat.model([call]), chat.prompt), stream: true };
const json = JSON.stringify(body);
const pretty = JSON.stringify(body, null, 2);
const url = "https://llm.example.com/v1/chat/completions";
const complaint = "An assistant message with 'tool_calls' must be followed by tool messages.";
const errorBody = JSON.stringify({ error: { message: complaint, code: null } });

function python(value) {
  if (typeof value === "string") {
    const text = value.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    return text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`;
  }
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (value === null || typeof value !== "object")
    return { null: "None", true: "True", false: "False" }[value] ?? `${value}`;
  return `{${Object.entries(value)
    .map(([key, member]) => `${python(key)}: ${python(member)}`)
    .join(", ")}}`;
}

const prefixed = (text, prefix) =>
  text
    .split("\n")
    .map((line, at) => prefix(at) + line)
    .join("\n");
const inShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const inDoubleQuotes = (text) => `"${text.replace(/["\\$`]/g, "\\$&")}"`;
const inCmd = (text) => `^"${text.replace(/["\\]/g, "\\$&").replace(/[^\w\s:=+~'/.,?;()*`-]/gu, "^$&")}^"`;
const deep = (value) => inspect(value, { depth: null });

describe("the same request is found in", () => {
  test.each(
    Object.entries({
      "a code fence": `It doesn't work :( I sent this:\n\n\`\`\`json\n${pretty}\n\`\`\`\nThanks [really]!`,
      "JSON with comments and trailing commas": `// mine\n${pretty.replace('"stream": true', '"stream": true, // it\'s on')}`,
      "a web page, with no-break spaces": `Sent: ${pretty.replace(/^ +|(?<=\w":) /gm, (gap) => "\xa0".repeat(gap.length))}`,
      "a JSON string": JSON.stringify(json),
      "a string in a string": JSON.stringify({ msg: JSON.stringify({ body: json }) }),
      "JSON that is still escaped": JSON.stringify(json).slice(1, -1),
      curl: `curl ${url} \\\n  -H 'content-type: application/json' \\\n  -d ${inShell(pretty)}`,
      "curl with double quotes": `curl "${url}" -d ${inDoubleQuotes(pretty)} -H "accept: */*"`,
      "curl with a here-document": `curl ${url} -d @- <<'EOF'\n${pretty}\nEOF`,
      "curl from a browser": `curl '${url}' \\\n  --data-raw $'${json.replace(/['\\]/g, "\\$&")}'`,
      "curl from a browser on Windows": `curl ^"${url}^" ^\r\n  -H ^"accept: */*^" ^\r\n  --data-raw ${inCmd(json)}`,
      "curl with doubled quotes": `curl.exe ${url} -d "${json.replaceAll('"', '""')}"`,
      PowerShell: `Invoke-WebRequest -Uri "${url}" \`\n-Body "${json.replace(/["$`]/g, "`$&")}"`,
      fetch: `fetch("${url}", {\n  "body": ${JSON.stringify(json)},\n  "method": "POST"\n});`,
      "an HTTP dump": `POST /v1/chat/completions HTTP/1.1\r\nHost: llm.example.com\r\n\r\n${json}\r\n`,
      "a container's log": prefixed(`starting\nsending ${pretty}\ndone`, (at) => `web-1  | 12:00:${at} [info] `),
      "a coloured log": prefixed(deep(body), (at) => `\x1b[2m2027-01-02T12:00:00.${at}Z\x1b[0m stdout F `),
      "a quoted reply": prefixed(pretty, () => "> "),
      "a line of a JSON log": `{"level":30,"msg":"up"}\n${JSON.stringify({ level: 20, msg: `Sent: ${json}` })}`,
      "a batch line": JSON.stringify({ custom_id: "1", url: "/v1/chat/completions", body }),
      "a Python dict": python(body),
      "a Python SDK's log": `DEBUG:openai:Request options: {'timeout': Timeout(connect=5.0), 'hook': <function f at 0x7f>, 'json_data': ${python(body)}}`,
      "Python bytes": `send: b${python(json.replace("é 🙂", "\0")).replace("\0", "\\xc3\\xa9 \\xf0\\x9f\\x99\\x82")}`,
      "a Python call": `litellm.completion(model='m', messages=${python(body.messages)}, stream=True, n=NOT_GIVEN)`,
      "a dict in a gateway's curl line": `curl -X POST \\\n${url} \\\n-d '${python(body)}'`,
      "Node's output": `request ${inspect({ ...body, n: undefined }, { depth: null, colors: true, breakLength: 30 })}`,
      "a Ruby hash": json.replace(/(?<!\\)":/g, '"=>').replace("null", "nil"),
    }),
  )("%s", (_, text) => {
    const { requests, unreadable } = readPaste(text);
    expect({ bodies: requests.map(({ json }) => JSON.parse(json)), unreadable }).toEqual({
      bodies: [body],
      unreadable: [],
    });
    expect(lint(text)).toMatchObject({ problems: [{ rule: "result-missing" }], error: undefined });
    expect(JSON.parse(repair(requests[0], 1, {})[0])).toEqual(body);
  });
});

test("any value is read back as Python or Node prints it", () => {
  const value = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 1.5, -7),
      fc.string({ unit: fc.constantFrom(..."ab '\"`\\\n{}[](),:+#/.<>=é"), maxLength: 90, size: "max" }),
      fc.array(tie("json"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b c", "None", "if", "b"), tie("json"), { maxKeys: 3 }),
    ),
  })).json;
  fc.assert(
    fc.property(value, (each) => {
      for (const print of [python, deep])
        expect(readPrinted(print([each]))).toEqual({ value: [each], shortened: false });
    }),
    { seed: 14, numRuns: 500 },
  );
});

test("Python's objects, enums, bytes and wrapped strings are read", () => {
  const openai = `messages = [{'role': <Role.USER: 'user'>,
  'content': ('Two '
              'lines')},
 ChatCompletionMessage(content=None, role='assistant', annotations=[], tool_calls=[ToolCall(id='a', function=Function(arguments='{}', name='get'), type='function')]),
 {'role': 'tool', 'tool_call_id': 'b', 'content': '\\U0001f642', 'at': 12345678901234567890}]`;
  const body = parseJson(readPaste(openai).requests[0].json);
  expect(body.messages).toMatchObject([
    { role: "user", content: "Two lines" },
    {},
    { content: "🙂", at: 12345678901234567890n },
  ]);
  expect(brief(lint(openai))).toEqual(["result-missing messages[1].tool_calls[0]", "result-orphan messages[2]"]);

  const google = (signed) => `[Content(parts=[Part(text="""Two
lines""")], role='user'), Content(
  parts=[Part(function_call=FunctionCall(args={<... Max depth ...>}, name='get'), thought_signature=${signed})],
  role='model'), Content(parts=[Part(function_response=FunctionResponse(name='get', response={}))], role='user')]`;
  expect(brief(lint(google("b'\\n\\x8f\\x01'")))).toEqual([]);
  expect(brief(lint(google("None")))).toEqual(["signature-missing contents[1].parts[0]"]);
});

test.each([
  ["openai-chat", body.messages],
  ["anthropic", [chat.prompt, claude.model(claude.call("a"))]],
  ["gemini", [gemini.prompt, gemini.model(gemini.call("a", signature))]],
  [
    "gemini-interactions",
    [
      { type: "function_call", id: "a", name: "get", arguments: {} },
      { type: "function_call", id: "b", name: "get", arguments: {} },
      { type: "function_result", call_id: "a", result: "x" },
    ],
  ],
  ["openai-responses", [chat.prompt, responses.call("a")]],
  [
    "bedrock-converse",
    [claude.user({ text: "x" }), claude.model({ toolUse: { toolUseId: "a", name: "get", input: {} } })],
  ],
])("a bare list is taken for %s, and --fix gives a list back", (dialect, list) => {
  for (const text of [JSON.stringify(list), python(list), `history: ${deep(list)}`]) {
    expect(lint(text)).toMatchObject({ dialect, problems: [{ rule: "result-missing" }], warnings: [] });
    expect(JSON.parse(repair(readPaste(text).requests[0], 1, {})[0])).toEqual(list);
  }
});

describe("an SDK's error gives the request and the error", () => {
  const fields = {
    url,
    requestBodyValues: body,
    statusCode: 400,
    responseBody: errorBody,
    cause: new Error("it's closed"),
  };
  test.each(
    Object.entries({
      printed: deep(Object.assign(new Error(complaint), fields, { [Symbol("ai.error")]: true })),
      serialised: JSON.stringify({ name: "AI_APICallError", ...fields }),
      axios: deep({
        message: "Request failed with status code 400",
        config: { url, data: json },
        response: { data: JSON.parse(errorBody) },
      }),
      traceback: `${python(body)}\nTraceback (most recent call last):\nopenai.BadRequestError: Error code: 400 - ${python(JSON.parse(errorBody))}`,
      "error first": `Error: 400 ${complaint}\nThe request was ${json}`,
    }),
  )("%s", (_, text) => {
    const { problems, error } = lint(text);
    expect([problems.length, error.kind]).toEqual([1, "result-missing"]);
    expect(error.message).toContain(complaint);
  });
});

test("a reply that speaks of errors is no error", () => {
  const reply = JSON.stringify({
    error: null,
    choices: [{ message: { role: "assistant", content: `A TypeError: ${complaint}` } }],
  });
  expect(lint(`POST /v1/chat/completions HTTP/1.1\n\n${json}\n\nHTTP/1.1 200 OK\n\n${reply}`).error).toBeUndefined();
});

test("the address gives the dialect, the model and the vendor", () => {
  const unsigned = JSON.stringify(
    gemini.body(gemini.prompt, gemini.model(gemini.call("a")), gemini.user(gemini.result("a"))),
  );
  const curl = (address, text) => lint(`curl "${address}" -d '${text}'`);
  expect(curl("https://h.example/v1beta/models/gemini-2.5-pro:generateContent?key=k", unsigned)).toMatchObject({
    model: "gemini-2.5-pro",
    problems: [],
  });
  expect(
    curl("https://h.example/model/us.amazon.nova%3A0/converse", JSON.stringify({ messages: [chat.prompt] })),
  ).toMatchObject({
    dialect: "bedrock-converse",
    model: "us.amazon.nova:0",
  });
  const answered = JSON.stringify(chat.body("m", chat.prompt, chat.model([chat.call("a")]), chat.result("a")));
  expect(brief(curl("https://api.mistral.ai/v1/chat/completions", answered))).toEqual([
    "call-id messages[1].tool_calls[0]",
  ]);
  expect(brief(lint(`POST /v1/chat/completions HTTP/2\nhost: api.mistral.ai\n\n${answered}`))).toHaveLength(1);
  expect(brief(curl("https://h.example/v1/messages", answered))).toContain("wrong-role messages[2]");
  expect(lint(`model='gemini-2.5-pro' contents=${python(JSON.parse(unsigned).contents)}`).model).toBe("gemini-2.5-pro");
});

describe("several requests each keep their own error", () => {
  const clean = JSON.stringify(chat.body("m", chat.prompt));
  const summary = (text) => readPaste(text).requests.map(({ where, context }) => `${where} ${context.error?.kind}`);
  const entry = (url, text, status, reply = "") => ({
    request: { url, postData: text && { text } },
    response: { status, content: { text: btoa(reply), encoding: "base64" } },
  });

  test("in a HAR file", () => {
    const entries = [
      entry(url, clean, 200),
      entry("https://h.example/favicon.ico", undefined, 404),
      entry("https://h.example/v1/embeddings", '{"model":"e","input":["x"]}', 401),
      entry(url, json, 400, errorBody),
      entry(url, json.slice(0, 80), 0),
    ];
    const har = JSON.stringify({ log: { entries } });
    expect(summary(har)).toEqual(["entry 1 undefined", "entry 4 result-missing"]);
    expect(readPaste(har).unreadable).toMatchObject([{ where: "entry 5" }]);
  });

  test("in a log", () => {
    const log = `> ${clean}\n< HTTP/1.1 200\n> ${json.slice(0, 80)}\n> ${json}\n< HTTP/1.1 400\n${errorBody}\n> ${clean}\n`;
    expect(summary(log)).toEqual(["line 1 undefined", "line 4 result-missing", "line 7 undefined"]);
    expect(readPaste(log).unreadable).toMatchObject([{ where: "line 3", cause: expect.stringContaining("cut short") }]);
  });

  test("in records that name the error first", () => {
    const records = [{ request: JSON.parse(clean) }, { ...JSON.parse(errorBody), request: body }, { request: body }];
    expect(summary(records.map((each) => JSON.stringify(each)).join("\n"))).toEqual([
      "line 1 undefined",
      "line 2 result-missing",
      "line 3 undefined",
    ]);
  });

  test("but a request within a tool's result or arguments is data", () => {
    const nested = claude.body(
      chat.prompt,
      claude.model({ ...claude.call("a"), input: body }),
      claude.user({ ...claude.result("a"), content: json }),
    );
    expect(summary(`sent ${JSON.stringify(nested)}`)).toEqual(["line 1 undefined"]);
  });
});

test("what a printer left out matters only where a rule would read it", () => {
  const history = [chat.prompt, claude.model({ ...claude.call("a"), input: { deep: {} } })];
  const text = inspect({ model: "m", messages: history, tools: [[[[[{}]]]]] }, { depth: 4 });
  expect(text).toContain("[Object]");
  expect(brief(lint(text))).toEqual(["result-missing messages[1].content[0]"]);
  expect(() => repair(readPaste(text).requests[0], 1, {})).toThrow("shortened");
});

test("--fix prints no key that came with the request", () => {
  const text = `completion(api_key='hunter2', extra_headers={'X-Org': 'hunter3'}, prompt_cache_key='p', messages=${python(body.messages)})`;
  expect(JSON.parse(repair(readPaste(text).requests[0], 1, {})[0])).toEqual({
    api_key: "[redacted]",
    extra_headers: { "X-Org": "[redacted]" },
    prompt_cache_key: "p",
    messages: body.messages,
  });
});

test.each([
  ["empty", " \n"],
  ["cut short", json.slice(0, -30)],
  ["cut short", pretty.slice(0, -60)],
  ["cut short", '{"input":"ab'],
  ["messages[1].tool_calls[0] was left out", inspect(body)],
  ["messages[0] was left out", inspect({ request: body })],
  ["messages[100] was left out", inspect({ messages: Array(101).fill(chat.prompt) })],
  [
    "messages[0].content was left out when it was printed, or is a variable",
    'create(messages=[{"role": "user", "content": prompt}])',
  ],
  ["missing or out of place, on its line 3", pretty.replace('"m",', '"m"')],
  ["raw line break", pretty.replace("Codes?", "Codes\n?")],
  ["curly", "{“messages”: [{“role”: “user”}]}"],
  ["from a file", `curl ${url} -d @request.json`],
  ["framework's own", "[HumanMessage(content='Hi'), AIMessage(content='')]"],
  ["an error, but no request", errorBody],
  ["looks like a reply", '{"output":[{"role":"assistant","content":[]}]}'],
  ["no list of messages", "[]"],
  ["no entry of this HAR", '{"log":{"entries":[]}}'],
  ["200 levels", "[".repeat(100_000)],
  ["200 levels", `x {role:1,messages:${"[".repeat(300)}${"]".repeat(300)}}`],
  ["objects and arrays", `[${"[],".repeat(3_000_001)}`],
])("names the cause: %s", (cause, text) => expect(() => lint(text)).toThrow(cause));
