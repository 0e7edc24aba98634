import { expect, test } from "vitest";
import { readError } from "../../src/diagnose/lint/errors/read.ts";
import { chat, examine, explain, gemini, signature } from "./bodies.ts";

const missing = (position) =>
  `Function call is missing a thought_signature in functionCall parts. Additional data, function call \`default_api:get\` , position ${position}.`;
const google = (message, code = 400) => JSON.stringify({ error: { code, message } }, null, 2);
const historyOf = (body) => examine(JSON.stringify(body)).history;

const wrappers = {
  bare: (message) => message,
  native: google,
  list: (message) => `[${google(message)}]`,
  router: (message) =>
    JSON.stringify({ error: { message: "Provider returned error", metadata: { raw: google(message) } } }),
  python: (message) =>
    `Traceback:\n  File "a.py", line 429\nlitellm.BadRequestError - b'${google(message).replaceAll("\n", "\\n")}'`,
  pool: (message) => google(`All accounts exhausted. Last error: HTTP 400: ${google(message)}`, 429),
  folded: (message) => `<Response [400]>\r\n${message.replaceAll(" ", "\r\n  ")}`,
  log: (message) => `${"INFO served a request\n".repeat(9000)}ERROR ${message}\nINFO done\n`,
};

test.each(Object.entries(wrappers))("reads through the %s wrapper", (_, wrap) => {
  expect(explain(wrap(missing(4)))).toMatchObject({
    kind: "signature-missing",
    retry: "no",
    message: expect.stringContaining("Function call is missing"),
    place: { position: 4, path: "contents[3]" },
  });
  expect(explain(wrap("Corrupted thought signature."))).toMatchObject({ kind: "signature-invalid", retry: "maybe" });
});

test.each([
  [
    "signature-invalid",
    "no",
    "contents[1].parts[0]",
    `Invalid value at 'contents[1].parts[0].thought_signature' (TYPE_BYTES), Base64 decoding failed for "x"`,
  ],
  [
    "signature-invalid",
    "no",
    "messages[1].content[0]",
    "messages.1.content.0: Invalid `signature` in `thinking` block",
  ],
  [
    "signature-missing",
    "no",
    "contents[1]",
    "function call `get` in the 2. content block is missing a `thought_signature`.",
  ],
  [
    "result-missing",
    "no",
    "messages[2]",
    "messages.2: `tool_use` ids were found without `tool_result` blocks immediately after: X.",
  ],
  ["result-orphan", "no", undefined, "No tool call found for function call output with call_id X."],
  ["auth", "no", undefined, "API key not valid. Please pass a valid API key."],
  ["refused", "no", undefined, "Something else."],
])("explains %s", (kind, retry, path, message) => {
  const explanation = explain(google(message));
  expect([explanation.kind, explanation.retry, explanation.place?.path, explanation.message]).toEqual([
    kind,
    retry,
    path,
    message,
  ]);
});

test("takes the status from the text", () => {
  expect(explain(google("Try later.", 503))).toMatchObject({ kind: "overloaded", retry: "yes" });
  expect(readError("A shopping list")).toBeUndefined();
});

test("a position points into a native request only where the call is there", () => {
  const { body, prompt, model, user, call, result } = gemini;
  const history = historyOf(
    body(prompt, model(call("a", signature)), user(result("a")), model({ text: "x" }, call("b")), user(result("b"))),
  );
  expect(explain(missing(4), history).place.path).toBe("contents[3].parts[1]");
  expect(explain(missing(2), history).place.note).toContain("It is signed here");
  expect(explain(missing(3), history).place).toEqual({ position: 3, note: expect.stringContaining("holds no call") });
});

test("a position is not passed off as an index into translated messages", () => {
  const history = historyOf(
    chat.body("m", { role: "system", content: "x" }, chat.prompt, chat.model([chat.call("a")]), chat.result("a")),
  );
  expect(explain(missing(2), history).place).toEqual({
    position: 2,
    note: expect.stringMatching(/translated.*messages\[2\]\.tool_calls\[0\]/),
  });
});
