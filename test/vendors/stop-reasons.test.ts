import { expect, test } from "vitest";
import toolChoice from "../../probes/calls/tool-choice.ts";
import { dialects } from "../../src/dialects/index.ts";
import { readReply } from "../../src/dialects/reply.ts";
import { NoVerdict } from "../../src/kit.ts";
import { Random } from "../../src/simulator/random.ts";
import { verdicts } from "../support/probing.ts";
import { accusations, vendor } from "./support.ts";

const sorry = "I cannot help with that.";
const chatEnding = (finish_reason, message) => ({
  choices: [{ finish_reason, message: { content: sorry, ...message } }],
});
const output = (part) => [{ type: "message", role: "assistant", content: [part] }];
const converse = (stopReason) => ({ stopReason, output: { message: { content: [{ text: sorry }] } } });

const unfinished = [
  ["openai-chat", chatEnding("stop", { content: null, refusal: sorry })],
  ["openai-chat", chatEnding("stop", { content: [{ type: "refusal", refusal: sorry }] })],
  ["openai-chat", chatEnding("content_filter")],
  ["openai-chat", chatEnding("function_call_filter: MALFORMED_FUNCTION_CALL")],
  ["openai-chat", chatEnding("insufficient_system_resource")],
  ["openai-responses", { output: output({ type: "refusal", refusal: sorry }) }],
  ["openai-responses", { output: [], status: "incomplete", incomplete_details: { reason: "content_filter" } }],
  ["anthropic", { stop_reason: "refusal", content: [{ type: "text", text: sorry }] }],
  ["anthropic", { stop_reason: "pause_turn", content: [{ type: "text", text: sorry }] }],
  ["gemini", { candidates: [{ finishReason: "SAFETY" }] }],
  ["bedrock-converse", converse("guardrail_intervened")],
];

test.each(unfinished)("%s: %j is no evidence for or against", async (dialect, ending) => {
  const isChanged = /"(tool_choice|toolChoice|functionCallingConfig)"|[tT]okens":64\b/;
  const { run } = await vendor({
    json: (answer, body) => isChanged.test(JSON.stringify(body)) && Object.assign(answer, ending),
  });
  const found = verdicts(await run({ dialect }, "tool-choice:basic", "tool-choice:required", "cutoff:basic"));
  expect(Object.values(found)).toEqual(Array(3).fill("inconclusive thin-evidence"));
});

test("an unknown stop reason on some replies accuses nobody in any probe", async () => {
  let replies = 0;
  const { run } = await vendor({
    json({ choices: [choice] }) {
      if (++replies % 4 > 0) return;
      choice.finish_reason = "something_new";
      choice.message.content = "";
      choice.message.tool_calls = choice.message.tool_calls?.slice(0, 1).map((call) => ({ ...call, id: "" }));
    },
  });
  expect(verdicts(await run({ concurrency: 1 }), accusations)).toEqual({});
});

test.each([
  ["function_call", "pass consistent"],
  ["tool_use", "fail stop-with-calls"],
])("calls that end with %s on Chat Completions", async (word, verdict) => {
  const { run } = await vendor({
    json: ({ choices: [choice] }) =>
      Object.assign(choice, { finish_reason: choice.message.tool_calls ? word : "end_turn" }),
  });
  expect(verdicts(await run({}, "finish-reason:basic", "tool-order"))).toEqual({
    "finish-reason": verdict,
    "tool-order": "pass pairs-by-id",
  });
});

/** A target in memory whose model declines at `rate`, in the form that OpenAI gives a refusal. */
function decliningTarget(random, rate, obeys) {
  const target = {
    trials: 1,
    model: "model",
    omissions: {},
    shared: (_, work) => work(target),
    async send(conversation) {
      const name = obeys && conversation.toolChoice?.name;
      const answer = name ? { tool_calls: [{ id: "1", function: { name, arguments: "{}" } }] } : { content: "Hello." };
      const body = chatEnding("stop", random.chance(rate) ? { content: null, refusal: sorry } : answer);
      return { ...readReply(dialects["openai-chat"], 200, Buffer.from(JSON.stringify(body)), false), conversation };
    },
  };
  return target;
}

async function share(outcome, rate, obeys) {
  const random = new Random(2027);
  const runs = 2000;
  let count = 0;
  for (let run = 0; run < runs; run++) {
    const verdict = await toolChoice
      .run(decliningTarget(random, rate, obeys))
      .catch((error) => (error instanceof NoVerdict ? error : Promise.reject(error)));
    if (verdict.outcome === outcome) count++;
  }
  return count / runs;
}

test.each([0.05, 0.2])("a model that declines at %d keeps tool-choice within its budget", async (rate) => {
  expect(await share("ignored", rate, true)).toBeLessThanOrEqual(1 / 200);
  expect(await share("honoured", rate, true)).toBeGreaterThan(0.9);
  expect(await share("ignored", rate, false)).toBeGreaterThan(0.9);
});

test("a content filter that answers with a 400 accuses nobody", async () => {
  const message = "The response was filtered due to the prompt triggering the content management policy.";
  const { first } = await vendor({ request: (body) => JSON.stringify(body).includes("#/cities") && message });
  expect((await first({}, "valid-history:ref-in-result")).outcome).toBe("thin-evidence");
});
