import { expect, test } from "vitest";
import { explain } from "../../src/diagnose/lint/errors/explain.ts";
import { readError } from "../../src/diagnose/lint/errors/read.ts";
import { maskKeys } from "../../src/secrets/key-like.ts";

const random = "Zq7Lm2Xp9Vb81tRwK4dHs6Yc";

test.each([
  [`Incorrect API key provided: sk-proj-${random}.`, random],
  [`POST https://g.example/v1beta/models/m:generateContent?key=AIza${random}${random} failed`, random],
  ["POST https://g.example/v1?api-version=1&odd=hunter failed", "hunter"],
  ["proxy http://bob:hun@ter@proxy.example:3128 refused", "ter"],
  [`no route /t/${random}/v1/chat`, random],
  ["headers={'Authorization': 'Bearer my-own-key'}", "own"],
  ['{\\"x-api-key\\": \\"hunter\\"}', "hunter"],
  ["error: api_key=hunter, model=m", "hunter"],
  ["Received API Key = sk-1234", "1234"],
  ["x-goog-api-key: my-own-key", "own"],
  ["unknown 3f2b8c1e-77aa-4d10-9c3e-5b6a7d8e9f01", "77aa"],
  ["unknown 9c3e5b6a7d8e9f013f2b8c1e77aa4d10", "77aa"],
  ["user AKIAIOSFODNN7EXAMPLE may not", "IOSF"],
])("masks the key in %s", (text, key) => expect(maskKeys(text)).not.toContain(key));

test.each([
  "Function call is missing a thought_signature in functionCall parts. default_api:get_code, position 2",
  `messages.1: tool_use ids were found without tool_result blocks: toolu_01${random}, call_${random}`,
  "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8 us.anthropic.claude-haiku-4-5-20251001-v1:0",
  "litellm.AuthenticationError: OpenAIException - Invalid key: check it. max_tokens=4096, Bearer token missing",
  "https://r.example/openai/deployments/d?api-version=2024-10-21 GenerateContentRequest.contents[3]",
])("leaves %s", (text) => expect(maskKeys(text)).toBe(text));

test.each([0, 560])("lint shows no key from an error, after %i characters", (length) => {
  const message = `${"x".repeat(length)} Incorrect API key: ${random}`;
  for (const pasted of [JSON.stringify({ error: { message } }), `Error 401 ${message}`]) {
    expect(JSON.stringify(explain(readError(pasted)))).not.toContain(random.slice(0, 5));
  }
});
