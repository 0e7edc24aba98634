import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classify } from "../../src/dialects/errors.ts";

const google = (message, code = 400) =>
  JSON.stringify({ error: { code, message, status: "INVALID_ARGUMENT" } }, null, 2);
const error = (message, more = {}) => JSON.stringify({ error: { message, ...more } });

const wrappers = {
  none: (body) => [400, body],
  "Google's compatible endpoint": (body) => [400, `[${body}]`],
  OpenRouter: (body) => [400, error("Provider returned error", { code: 400, metadata: { raw: body } })],
  "OpenRouter, under 200": (body) => [200, error("Provider returned error", { code: 400, metadata: { raw: body } })],
  LiteLLM: (body) => [400, error(`litellm.BadRequestError: VertexAIException - b'${body.replaceAll("\n", "\\n")}'`)],
  "LiteLLM, as an outage": (body) => [
    503,
    error(`litellm.ServiceUnavailableError: litellm.MidStreamFallbackError: ${body}`),
  ],
  Portkey: (body) => [400, error(`google error: ${JSON.parse(body).error.message}`)],
  "new-api": (body) => [400, error(`${JSON.parse(body).error.message} (request id: 2027)`)],
  "an account pool": (body) => [429, `All accounts exhausted. Last error: HTTP 400: ${body}`],
  "Go's escaping": (body) => [400, error(body).replaceAll("`", "\\u0060").replaceAll("'", "\\u0027")],
};

describe.each(Object.entries(wrappers))("wrapped by %s", (_, wrap) => {
  test.each([
    ["signature-missing", "Function call is missing a thought_signature in functionCall parts. Position 2."],
    ["signature-missing", "Function call `f` in the `2.` content block is missing a `thought_signature`."],
    ["signature-invalid", "Corrupted thought signature."],
    ["signature-invalid", "Unable to submit request because Thought signature is not valid.."],
    [
      "signature-invalid",
      "Invalid value at 'contents[1].parts[0].thought_signature' (TYPE_BYTES), Base64 decoding failed",
    ],
    ["signature-invalid", "messages.1.content.0: Invalid `signature` in `thinking` block"],
  ])("%s: %s", (kind, message) => expect(classify(...wrap(google(message))).kind).toBe(kind));
});

test.each([
  ["auth", 400, google("Please pass a valid API key")],
  ["auth", 401, '{"detail":"Invalid API Key"}'],
  ["auth", 403, "<html><title>Blocked</title></html>"],
  ["quota", 429, error("You exceeded your current quota", { type: "insufficient_quota" })],
  ["quota", 429, google("You exceeded your current quota. limit: 0. Please retry in 15h19m32.2s.", 429)],
  ["quota", 402, error("Payment required")],
  ["rate-limited", 429, error("Slow down")],
  ["overloaded", 529, error("Overloaded")],
  ["overloaded", 500, error("Something broke")],
  ["overloaded", 502, "<html>invalid thought signature</html>"],
  ["model-unavailable", 400, error("Unable to access non-serverless model x.", { code: "model_not_available" })],
  ["model-unavailable", 404, error("model: claude-9", { type: "not_found_error" })],
  ["model-unavailable", 400, '{"message":"The provided model identifier is invalid."}'],
  ["endpoint-unsupported", 404, "Cannot POST /v1/model/x/converse"],
  ["endpoint-unsupported", 400, error("This model is only supported in v1/responses and not in v1/chat/completions.")],
  ["endpoint-unsupported", 500, error("not implemented", { code: "convert_request_failed" })],
  [
    "signature-missing",
    404,
    error("Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."),
  ],
  ["signature-invalid", 400, error("The encrypted content gAAA could not be verified.")],
  ["context-length", 400, error("This model's maximum context length is 4096 tokens.")],
  ["refused", 400, error("Tool results must be in call order.")],
  ["refused", 500, error("Jinja Exception: This model only supports single tool-calls at once!")],
  ["bad-response", 200, error("Something odd", { code: 400 })],
])("%s: %i %s", (kind, status, body) => expect(classify(status, body).kind).toBe(kind));

test("the message comes out of its wrappers", () => {
  expect(classify(...wrappers.OpenRouter(google("Corrupted thought signature."))).message).toBe(
    "Corrupted thought signature.",
  );
});

test("any body has a kind and a message", () => {
  const body = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    fc.json().map((json) => error(json)),
  );
  const property = fc.property(fc.integer({ min: 200, max: 599 }), body, (status, text) => {
    expect(classify(status, text)).toMatchObject({ kind: expect.any(String), message: expect.any(String) });
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
