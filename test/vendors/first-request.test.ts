// What loses a whole target: each mock refuses canary's first request as a hosted vendor does.

import { expect, test } from "vitest";
import { classify } from "../../src/dialects/errors.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { relay, reply, serve } from "../support/servers.ts";

/** The simulator, but for the requests that `refuse` gives a status and a body for. */
async function vendor(refuse) {
  const upstream = await simulate();
  return serve((sent, response, count) => {
    const refusal = refuse(sent, count);
    return refusal ? reply(response, ...refusal) : relay(sent, response, upstream);
  });
}

const error = (message, more = {}) => [400, { error: { message, ...more } }];
const some = { probe: ["tool-order", "stream-assembly:basic"] };
const passes = { "tool-order": "pass pairs-by-id", "stream-assembly": "pass assembles" };

test.each([
  ["temperature", error("top_p must be 1 when using greedy sampling")],
  ["max_tokens", error("Bad request")],
  ["stream_options", error("Bad request")],
  ["stream_options", [422, { detail: [{ loc: ["body", "stream_options"], msg: "Extra inputs are not permitted" }] }]],
])("only %s is left out when it is refused as %j", async (field, refusal) => {
  const { baseUrl } = await vendor(({ body }) => field in body && refusal);
  const run = await probe({ baseUrl }, some);
  expect(verdicts(run)).toEqual(passes);
  expect(run.results[1].adaptations).toEqual([`left out ${field}`]);
});

test.each([
  ["the model's slip", error("Parsing failed.", { code: "output_parse_failed" })],
  ["a stray refusal", error("Try once more")],
])("%s on the first request costs nothing", async (_, refusal) => {
  const { baseUrl } = await vendor((_sent, count) => count === 1 && refusal);
  const run = await probe({ baseUrl }, some);
  expect([verdicts(run), run.results[0].adaptations]).toEqual([passes, undefined]);
});

test("a token cap that is over the limit on tokens per minute is lowered", async () => {
  const tooLarge = [413, { error: { message: "Request too large on tokens per minute: Limit 4000, Requested 4300" } }];
  const { baseUrl } = await vendor(({ body }) => body.max_tokens > 3000 && tooLarge);
  expect(verdicts(await probe({ baseUrl }, some))).toEqual(passes);
});

test.each([
  "This model is only supported in v1/responses and not in v1/chat/completions.",
  "Function tools are not supported for gpt-6 here. To use function tools, use /v1/responses.",
])("a model that takes tools on Responses alone is probed there, unless a dialect was chosen: %s", async (message) => {
  const { baseUrl } = await vendor(({ url, body }) => url.includes("chat") && body.tools && error(message));
  const run = await probe({ baseUrl }, { probe: [...some.probe, "stored-response:basic"] });
  expect(verdicts(run)).toEqual({ ...passes, "stored-response": "pass continued" });
  expect(run.results[0]).toMatchObject({ dialect: "openai-responses", adaptations: [expect.stringMatching(/route/)] });

  const chosen = await probe({ baseUrl, dialect: "openai-chat" }, some);
  expect(chosen.results[0]).toMatchObject({ dialect: "openai-chat", summary: expect.stringContaining("responses") });
  expect(verdicts(chosen, ["pass", "fail"])).toEqual({});
});

test("each model is found on its own one of Mantle's routes", async () => {
  const routes = {
    "openai.gpt-5.5": "/openai/v1/",
    "openai.gpt-oss-120b": "/v1/",
    "anthropic.claude-haiku-4-5": "/anthropic/v1/",
  };
  const { origin } = await vendor(
    ({ url, body }) =>
      !url.startsWith(routes[body.model]) && error(`model \`${body.model}\` isn't supported on this route`),
  );
  const entry = { preset: "bedrock", baseUrl: `${origin}/openai/v1`, models: Object.keys(routes) };
  const { results } = await probe(entry, { probe: ["tool-order"] });
  expect(results.map(({ dialect, status }) => `${dialect} ${status}`)).toEqual([
    "openai-chat pass",
    "openai-chat pass",
    "anthropic pass",
  ]);
});

test("every request has a User-Agent, which the config can replace", async () => {
  const { baseUrl, seen } = await vendor(({ headers }) => !headers["user-agent"] && [403, "<html>Blocked</html>"]);
  expect(verdicts(await probe({ baseUrl }, some))).toEqual(passes);
  expect(seen[0].headers["user-agent"]).toMatch(/^canary-probe\/\d/);
  await probe({ baseUrl, headers: { "User-Agent": "mine" } }, some);
  expect(seen.at(-1).headers["user-agent"]).toBe("mine");
});

test("a model without tools is untestable", async () => {
  const { baseUrl } = await vendor(
    ({ body }) => body.tools && error("`tool calling` is not supported with this model"),
  );
  expect(new Set(Object.values(verdicts(await probe({ baseUrl }, some))))).toEqual(new Set(["untestable unsupported"]));
});

test.each([
  ["context-length", "prompt too long; exceeded max context length by 12 tokens"],
  ["context-length", "Input Tokens Exceeded: Number of input tokens exceeds maximum length."],
  ["model-unavailable", "The supported API model names are deepseek-v4-pro or deepseek-v4-flash, but you passed x."],
  ["quota", "ExceededBudget: Crossed spend within team"],
  ["quota", "Arrearage: Access denied"],
])("%s: %s", (kind, message) => expect(classify(400, JSON.stringify({ error: { message } })).kind).toBe(kind));
