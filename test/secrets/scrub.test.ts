import { describe, expect, test } from "vitest";
import { configOf } from "../../src/config/config.ts";
import { publicModel } from "../../src/secrets/accounts.ts";
import { secretsOf } from "../../src/secrets/provider-secrets.ts";
import { scrubber } from "../../src/secrets/scrub.ts";

function scrubberOf(entry, env = {}) {
  const { providers } = configOf({ lab: { baseUrl: "http://127.0.0.1:1/v1", models: "m", ...entry } }, [], "test");
  return scrubber(providers.map((provider) => secretsOf(provider, env)));
}

describe("an echoed key", () => {
  const key = 'sk-Live/9f3+Qa"7Lm&x2Zp=Vb81tRw';
  const scrub = scrubberOf({ apiKeyEnv: "K" }, { K: key });
  const each = (encode) => [...key].map((char) => encode(char.charCodeAt(0))).join("");
  const base64 = (text) => Buffer.from(text).toString("base64");

  test.each([
    key,
    key.slice(0, 16),
    JSON.stringify(key).slice(1, -1).replace("/", "\\/"),
    JSON.stringify(JSON.stringify(key).slice(1, -1)).slice(1, -1),
    encodeURIComponent(key),
    encodeURIComponent(encodeURIComponent(key)),
    key.replace("&", "&amp;").replace('"', "&quot;"),
    each((code) => `\\u${code.toString(16).padStart(4, "0")}`),
    each((code) => `&#${code};`),
    Buffer.from(key).toString("hex"),
  ])("removes %s", (echo) => expect(scrub(`Bad key ${echo}, sorry`)).toBe("Bad key [redacted], sorry"));

  test.each(["", "B", "Be", "Bearer "])("removes base64 that has %j before the key", (prefix) => {
    expect(scrub(base64(prefix + key))).toMatch(/^.{0,12}\[redacted\].{0,4}$/);
  });

  test.each([
    ['{"user_id":"user_2abcDEF"}', "2abcDEF"],
    ['{"raw":"{\\"account_id\\": \\"991\\"}"}', "991"],
    ["in organization org-AbCdEf0123456789 on tokens", "AbCd"],
    ["projects/acme-prod/locations/global", "acme"],
    ["arn:aws:iam::123456789012:user/ci", "123456789012"],
    ["Incorrect API key provided: sk-ab***********wxyz.", "wxyz"],
  ])("removes the account id in %s", (text, id) => expect(scrubber([])(text)).not.toContain(id));

  test("leaves other text as it is", () => {
    const text = 'Paris=K7Q2ZP \\n "tool_call_id":"call_1" 100%25 &amp; **bold** 東京 😀';
    expect(scrub(text)).toBe(text);
  });
});

describe("a private value that is an ordinary word", () => {
  const models = ["google/gemini-3.8-flash", "user_finetuned_model_a", "org-AbCdEf0123456789/acme-prod-7b"];
  const entry = {
    baseUrl: "http://127.0.0.1:1/v1?tier=content",
    apiKeyEnv: "K",
    headers: { "x-route": "google", "x-project": "acme-prod", "x-auth": "tool_calls" },
    body: { api_keys: ["one", "user"] },
    models,
  };
  const scrub = scrubberOf(entry, { K: "support" });

  test.each([
    ['{"X-Route": "google"}', '{"X-Route": "[redacted]"}'],
    ["HTTP_X_ROUTE=google", "HTTP_X_ROUTE=[redacted]"],
    ["POST /v1/chat/completions?tier=content", "POST /v1/chat/completions?tier=[redacted]"],
    ['{\\"api_keys\\":[\\"one\\",\\"user\\"]}', '{\\"api_keys\\":[\\"[redacted]\\",\\"[redacted]\\"]}'],
    ["Incorrect API key provided: support.", "Incorrect API key provided: [redacted]."],
    ["No project acme-prod", "No project [redacted]"],
  ])("is masked where it stands in %s", (echo, clean) => expect(scrub(echo)).toBe(clean));

  test.each([
    "Models from google do not support tools",
    '{"role":"user","content":"one","tool_calls":[]}',
    ...models.map((model) => `{"model":"${model}"}`),
  ])("leaves %s", (text) => expect(scrub(text)).toBe(text));
});

test("an address in a variable is private, unless it is loopback", () => {
  const scrub = (url) => scrubberOf({ baseUrl: "${URL}" }, { URL: url })(`No route to ${url}`);
  expect(scrub("https://llm.corp.invalid/blue-team/v1")).toBe("No route to https://[redacted]/v1");
  expect(scrub("http://127.0.0.1:4000/openai/v1?api-version=1")).toContain("127.0.0.1:4000/openai/v1?api-version=1");
});

test("models keep distinct names, without their accounts", () => {
  const arn = (account) => `arn:aws:bedrock:us-east-1:${account}:application-inference-profile/p`;
  const names = [arn("111111111111"), arn("222222222222"), "projects/acme/models/m", "projects/beta/models/m"].map(
    publicModel,
  );
  expect(new Set(names).size).toBe(4);
  expect(names.join()).not.toMatch(/1{12}|2{12}|acme|beta/);
  expect(names.map(publicModel)).toEqual(names);
  expect(publicModel("user_finetuned_model_a")).toBe("user_finetuned_model_a");
});
