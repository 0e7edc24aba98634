import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { verdicts } from "../support/probing.ts";
import { accusations, turnsIn, vendor } from "./support.ts";

const isThinking = ({ type }) => type === "thinking" || type === "reasoning";
const mustReturn = "The reasoning in the thinking mode must be passed back to the API.";

/** Every turn with a call must have its reasoning, whose signature is only an id. */
const deepSeek = {
  anthropic: (newSignature) => ({
    json: ({ content }) => Object.assign(content.find(isThinking) ?? {}, { signature: newSignature() }),
    request: (body) => turnsIn(body).some(({ content }) => !content.some(isThinking)) && mustReturn,
  }),
  "openai-responses": (newSignature) => ({
    json: ({ output }) => Object.assign(output.find(isThinking) ?? {}, { encrypted_content: `${newSignature()}-0` }),
    request: ({ input }) => input.some(({ type }) => type === "function_call") && !input.some(isThinking) && mustReturn,
  }),
};
const opaque = () => "b3BhcXVlIHNpZ25hdHVyZQ";

test.each(
  Object.keys(deepSeek).flatMap((dialect) => [
    [dialect, "house-think", randomUUID],
    [dialect, "deepseek-v4-flash", opaque],
  ]),
)("%s, %s: an id beside reasoning is no signature", async (dialect, models, newSignature) => {
  const { run } = await vendor(deepSeek[dialect](newSignature));
  const found = await run({ dialect, models }, "signature", "reasoning-replay");
  expect(verdicts(found, accusations)).toEqual({});
  expect(verdicts(found)).toMatchObject({
    "reasoning-replay": "pass delivered",
    "signature-optional": "untestable unsigned",
  });
});

test.each(Object.keys(deepSeek))("%s: a scripted turn has reasoning where a real one does", async (dialect) => {
  const { first } = await vendor(deepSeek[dialect](randomUUID));
  expect((await first({ dialect, models: "deepseek-v4-flash" }, "tool-order-scripted")).outcome).toBe("pairs-by-id");
});

test("demanding earlier reasoning is over-strict only where the maker allows the omission", async () => {
  const { first } = await vendor(deepSeek.anthropic(opaque));
  expect((await first({ dialect: "anthropic", models: "kimi-k3" }, "signature-optional")).status).toBe("untestable");
});

const withoutThinking = (answer) => {
  if (answer.content) answer.content = answer.content.filter((block) => !isThinking(block));
  if (answer.output) answer.output = answer.output.filter((item) => !isThinking(item)).map(({ id, ...item }) => item);
};

const efforts = [
  ["openai-responses", "gpt-5.4", (body) => body.reasoning?.effort],
  ["anthropic", "claude-opus-4-8", (body) => body.output_config?.effort],
  [
    "bedrock-converse",
    "us.anthropic.claude-opus-4-8",
    (body) => body.additionalModelRequestFields?.output_config?.effort,
  ],
  ["openai-chat", "anthropic/claude-opus-4.8", (body) => body.reasoning_effort],
];

test.each(efforts.slice(0, 2))("%s: %s is asked to reason, and so signs", async (dialect, models, effortIn) => {
  const { first } = await vendor({ json: (answer, body) => effortIn(body) || withoutThinking(answer) });
  expect((await first({ dialect, models }, "signature-corrupt")).outcome).toBe("rejected");
});

test.each(efforts)("%s: an effort that %s refuses is left out", async (dialect, models, effortIn) => {
  const { first } = await vendor({ request: (body) => effortIn(body) && "Unsupported parameter: effort" });
  const result = await first({ dialect, models }, "parallel-calls:basic");
  expect(result).toMatchObject({ status: "pass", adaptations: ["left out the reasoning effort"] });
});

test("the user's effort wins", async () => {
  const { first, seen } = await vendor({});
  await first(
    { dialect: "openai-responses", models: "gpt-5.4", body: { reasoning: { effort: "low" } } },
    "parallel-calls:basic",
  );
  expect(seen[0].body.reasoning).toEqual({ effort: "low" });
});

test("a model that signs only some turns is tested on those", async () => {
  const { run } = await vendor({
    json: (answer, { messages }) => /Seoul|Madrid|Vienna/.test(messages[0].content) || withoutThinking(answer),
  });
  const found = await run({ dialect: "anthropic", models: "claude-opus-4-8" }, "signature-replay", "signature-corrupt");
  expect(verdicts(found, ["untestable"])).toEqual({});
});

test.each([false, true])("a signed thinking block without text is replayed (streamed: %s)", async (streamed) => {
  const omitted = (turn) => turn.content.find(isThinking);
  const { first } = await vendor({
    faults: ["unchecked-signatures"],
    json: (answer) => Object.assign(omitted(answer), { thinking: "" }),
    stream: (events) => events.replace(/"thinking":"[^"]+"/g, '"thinking":""'),
    request: (body) =>
      turnsIn(body).some((turn) => omitted(turn)?.thinking !== "" || !omitted(turn).signature) && "Block changed",
  });
  const name = `signature-replay:${streamed ? "streamed" : "basic"}`;
  expect((await first({ dialect: "anthropic", models: "claude-opus-5" }, name)).outcome).toBe("accepted");
});

test("an alias of Gemini counts as signing", async () => {
  const { first } = await vendor({ faults: ["managed-signatures"] });
  expect((await first({ models: "gemini-flash-latest" }, "signature-replay:basic")).outcome).toBe("gateway-managed");
});

test("own-part says nothing where the signature is not on the call", async () => {
  const { first } = await vendor({
    faults: ["tolerate-missing-signatures"],
    json({ candidates: [{ content }] }) {
      const { thoughtSignature } = content.parts[0];
      content.parts = [
        ...content.parts.map((part) => ({ ...part, thoughtSignature: undefined })),
        { text: "", thoughtSignature },
      ];
    },
  });
  const result = await first({ dialect: "gemini", models: "gemini-3.8-flash" }, "signature-missing:own-part");
  expect(result).toMatchObject({ status: "untestable", outcome: "unsigned" });
});

/** Each signature covers the system prompt, the tools, the earlier messages and its own turn's ids. */
function binding(...faults) {
  const covered = new Map();
  const scope = ({ system, tools }, before, { content }) =>
    JSON.stringify([system, tools, before, content.flatMap(({ id }) => id ?? [])]);
  const signatureOf = ({ content }) => Array.isArray(content) && content.find(isThinking)?.signature;
  const isMoved = (body) => (message, at) =>
    covered.has(signatureOf(message)) &&
    covered.get(signatureOf(message)) !== scope(body, body.messages.slice(0, at), message);
  return vendor({
    faults,
    json: (answer, body) => signatureOf(answer) && covered.set(signatureOf(answer), scope(body, body.messages, answer)),
    request: (body) => body.messages.some(isMoved(body)) && "The block is bound to a different conversation.",
  });
}
const fable = { dialect: "anthropic", models: "claude-fable-5-1" };

test.each([
  ["pair-by-position", "tool-order"],
  ["drop-sibling-text", "sibling-text:basic"],
  ["truncate-input", "long-input:basic"],
])("the token check shows %s without touching what a signature covers", async (fault, name) => {
  const { first, refused } = await binding(fault);
  expect(await first(fable, name)).toMatchObject({ status: "fail", cause: expect.stringMatching(/^The server:/) });
  expect(refused).toEqual([]);
});

test("bound thinking gives one warning, which cites the vendor", async () => {
  const { results } = await (await binding()).run(fable);
  const found = results.filter(({ status }) => accusations.includes(status));
  expect(new Set(found.map(({ probe, status }) => `${probe} ${status}`))).toEqual(
    new Set(["signature-cross-conversation warn"]),
  );
  expect(found[0].cause).toContain("https://platform.claude.com/");
});

/** The model thinks for `tokens` before it answers. A reply that is cut inside its call gets the fields in `whenCut`. */
const thinker = (tokens, whenCut) =>
  vendor({
    request: (body) => void Object.assign(body, { max_tokens: Math.max(body.max_tokens - tokens, 1) }),
    json({ choices: [choice], usage }, body) {
      usage.completion_tokens = usage.total_tokens = Math.min(usage.completion_tokens + tokens, body.max_tokens);
      if (choice.finish_reason === "length" && choice.message.tool_calls) Object.assign(choice, whenCut);
    },
  });

test.each([
  [100, "tool_calls", "disguised"],
  [700, "tool_calls", "disguised"],
  [700, "length", "reported"],
  [3000, "length", "reported"],
])("cutoff gets past %d tokens of thinking to a call that ends with %s", async (tokens, finish_reason, outcome) => {
  const { first } = await thinker(tokens, { finish_reason });
  expect((await first({}, "cutoff:basic")).outcome).toBe(outcome);
});

test.each([
  [0, "reported"],
  [700, "thin-evidence"],
])("where a cut call is withheld after %d tokens of uncounted thinking, cutoff ends in %s", async (tokens, outcome) => {
  const { first } = await thinker(tokens, { finish_reason: "length", message: { content: "" } });
  expect((await first({}, "cutoff:basic")).outcome).toBe(outcome);
});
