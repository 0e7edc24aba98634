// Publicly reported faults, rebuilt as proxies on the wire, and what must not be taken for them.

import { describe, expect, test } from "vitest";
import { verdicts } from "../support/probing.ts";
import { accusations, vendor } from "../vendors/support.ts";

const hasResult = ({ messages }) => messages.some(({ role }) => role === "tool");
const withText = (stream, content) => stream.replace(/"content":(""|null)/, `"content":${JSON.stringify(content)}`);

const eachPart = (body, change) => {
  for (const part of body.messages.flatMap(({ content }) => content)) if (part.type === "tool_result") change(part);
};

const eachCall = (change) => (reply) => {
  for (const { function: call } of reply.choices[0].message.tool_calls ?? []) call.arguments = change(call.arguments);
};

function uncleaned({ tools }) {
  const keyword = /"(additionalProperties|\$schema|exclusiveMinimum)"/.exec(JSON.stringify(tools))?.[0];
  return (
    keyword &&
    `Invalid JSON payload received. Unknown name ${keyword} at 'tools[0].function_declarations[0].parameters'`
  );
}

const samples = {
  "a streamed call's values also come as text after a result": [
    {
      stream: (text, body) =>
        hasResult(body) ? withText(text, `\n${/ and (\w+)\. /.exec(body.messages[0].content)?.[1] ?? ""}\n`) : text,
    },
    "openai-chat",
    { "later-call": "fail values-as-text" },
  ],
  "a custom tool comes back as a function call": [
    {
      json(reply) {
        for (const item of reply.output.filter(({ type }) => type === "custom_tool_call"))
          Object.assign(item, {
            type: "function_call",
            arguments: JSON.stringify({ patch: item.input }),
            input: undefined,
          });
      },
    },
    "openai-responses",
    { "freeform-tool": "fail as-function" },
  ],
  "an image in a result is left out": [
    {
      request: (body) =>
        eachPart(body, (part) => {
          if (Array.isArray(part.content)) part.content = part.content.filter(({ type }) => type === "text");
        }),
    },
    "anthropic",
    { "result-image": "fail dropped" },
  ],
  "keywords reach Gemini uncleaned, and a 502 wraps the 400": [
    {
      request: (body) =>
        uncleaned(body) && {
          status: 502,
          headers: { "retry-after": "0" },
          message: `Provider error 400: ${uncleaned(body)}`,
        },
    },
    "openai-chat",
    { "schema-keywords": "fail refused", "schema-keywords:strict": "fail refused" },
  ],
  "a result of more than 12,000 characters is cut": [
    {
      request({ messages }) {
        for (const message of messages) if (message.role === "tool") message.content = message.content.slice(0, 12_000);
      },
    },
    "openai-chat",
    { "long-input": "fail truncated" },
  ],
};

describe.each(Object.entries(samples))("%s", (_, [fault, dialect, expected]) => {
  const found = async (proxy) =>
    verdicts(await (await vendor(proxy)).run({ dialect }, Object.keys(expected)[0]), [...accusations, "inconclusive"]);
  test("is named", async () => expect(await found(fault)).toEqual(expected));
  test("and the same proxy without it is clean", async () => expect(await found({})).toEqual({}));
});

test("every refused keyword is named, and no other", async () => {
  const { summary, cause, remedies } = await (await vendor({ request: uncleaned })).first({}, "schema-keywords:basic");
  expect(summary).toMatch(
    /^A schema with \$schema, additionalProperties, exclusiveMinimum and nested additionalProperties is refused/,
  );
  expect(cause).toMatch(/uncleaned/);
  expect(remedies).toMatchObject([{ id: "clean-schema", worked: true }]);
});

test("Google is not failed for the keywords that it documents as lacking", async () => {
  const google = await vendor({ request: uncleaned });
  const entry = { preset: "google", dialect: "openai-chat", apiKeyEnv: [] };
  expect(await google.first(entry, "schema-keywords:basic")).toMatchObject({ status: "warn", outcome: "documented" });
});

test("a gateway that does not know Gemini's types in capitals is found", async () => {
  const request = ({ tools }) =>
    /"OBJECT"/.test(JSON.stringify(tools)) && "'OBJECT' is not valid under any of the given schemas";
  const result = await (await vendor({ request })).first({ dialect: "gemini" }, "schema-keywords:openapi");
  expect([result.status, result.summary]).toEqual(["fail", expect.stringMatching(/with types in capitals is refused/)]);
});

test("a gateway that sends a free-form tool upstream as a function, and turns its calls back, passes", async () => {
  const parameters = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };
  const gateway = await vendor({
    request({ tools = [], input }) {
      for (const tool of tools) if (tool.type === "custom") Object.assign(tool, { type: "function", parameters });
      for (const item of input.filter(({ type }) => type?.startsWith("custom_tool"))) {
        item.type = item.type.replace("custom_tool", "function");
        item.arguments = item.input && JSON.stringify({ input: item.input });
      }
    },
    json({ output }) {
      for (const item of output.filter(({ type }) => type === "function_call"))
        Object.assign(item, { type: "custom_tool_call", ...JSON.parse(item.arguments), arguments: undefined });
    },
  });
  expect(await gateway.first({ dialect: "openai-responses" }, "freeform-tool:basic")).toMatchObject({ status: "pass" });
});

test("a sentence that names the next call's value is no echo", async () => {
  const stream = (text) => withText(text, "Now I will look up Tokyo.");
  expect(await (await vendor({ stream })).first({}, "later-call")).toMatchObject({ status: "pass" });
});

test("a gateway that counts no results is not accused of shortening them", async () => {
  const json = (reply, { messages }) => {
    reply.usage.prompt_tokens = Math.ceil(JSON.stringify(messages.filter(({ role }) => role !== "tool")).length / 4);
  };
  expect(await (await vendor({ json })).first({}, "long-input")).toMatchObject({ status: "pass" });
});

describe("arguments that are trimmed in both stream modes", () => {
  const trim = (isOuterOnly) => (text) =>
    text.replace(/(,"copy":.*)|"((?:[^"\\]|\\.)*)"/g, (whole, copy, value) => {
      if (copy === undefined) return JSON.stringify(JSON.parse(`"${value}"`).trim());
      return isOuterOnly ? whole : whole.replace(/ {4}|\\n/g, "");
    });
  const verdictWith = async (isOuterOnly, count) => {
    const proxy = await vendor({
      request: (body) => body.stream && "Streaming is not supported.",
      json(reply) {
        eachCall(trim(isOuterOnly))(reply);
        reply.usage = { prompt_tokens: reply.usage.prompt_tokens, completion_tokens: count(reply) };
      },
    });
    return proxy.first({}, "arguments:basic");
  };
  const asWritten = ({ usage }) => usage.completion_tokens;
  const asReceived = ({ choices }) =>
    Math.ceil((choices[0].message.tool_calls?.[0].function.arguments.length ?? 99) / 4);

  test.each([
    ["fail when the output tokens count the white space", false, asWritten, "fail", /more output tokens/],
    ["fail without counts when a nested copy keeps it", true, () => undefined, "fail", /nested copy/],
    ["are suspected when nothing tells", false, () => undefined, "warn", /or the model/],
    ["are suspected when the counts say that the model left it out", true, asReceived, "warn", /or the model/],
  ])("%s", async (_, isOuterOnly, count, status, cause) => {
    expect(await verdictWith(isOuterOnly, count)).toMatchObject({ status, cause: expect.stringMatching(cause) });
  });
});

test.each([
  ["miscopies another value", (copy) => copy.replace("港口", "港"), "warn rounded"],
  ["stops short of the end", (copy) => copy.slice(0, -10), "warn rounded"],
  ["miscopies the integer too", (copy) => copy.replace(/(?<="serial":)1/, "2"), "inconclusive weak-model"],
])("a server that rounds integers, before a model that %s", async (_, miscopy, verdict) => {
  const proxy = await vendor({
    json(reply) {
      eachCall((text) => JSON.stringify(JSON.parse(text)))(reply);
      const { message } = reply.choices[0];
      message.content &&= miscopy(message.content);
    },
  });
  const { status, outcome } = await proxy.first({}, "arguments:basic");
  expect(`${status} ${outcome}`).toBe(verdict);
});
