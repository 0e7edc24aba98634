import { expect, test } from "vitest";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

async function first(faults, name, entry) {
  const { results } = await probe({ baseUrl: await simulate(...faults), ...entry }, { probe: [name] });
  return results[0];
}

/** The simulator behind a proxy that changes the text of its replies. */
async function behind(change, ...faults) {
  const upstream = await simulate(...faults);
  const proxy = await serve(async (sent, response) => {
    const { status, bytes } = await forward(sent, upstream);
    reply(response, status, change(String(bytes), sent.body));
  });
  return proxy.baseUrl;
}

test("a swap shows its counts, its cause, the crossed pairs and a twin from the same opening", async () => {
  const result = await first(["pair-by-position"], "tool-order");
  expect(result).toMatchObject({
    summary: "7 of 7 reversed replays swapped the codes; 7 of 7 in call order were right.",
    intermittent: false,
    remedies: [{ id: "sort-results", worked: true }],
    cause: expect.stringMatching(/^The server: the ids never reach the model/),
  });
  const { pairs, trial, control } = result.evidence;
  expect(pairs.map(({ answered }) => answered)).toEqual(pairs.map(({ sent }) => sent).reverse());
  const [changed, twin] = [trial, control].map(({ request }) => JSON.parse(request).messages);
  expect(changed.slice(0, 2)).toEqual(twin.slice(0, 2));
  expect(changed.slice(2).map((each) => each.tool_call_id)).toEqual(
    twin
      .slice(2)
      .map((each) => each.tool_call_id)
      .reverse(),
  );
});

test("the cause stays open when the model is shown the ids", async () => {
  expect((await first(["ignore-ids"], "tool-order")).cause).toMatch(/^The server or the model/);
});

test("the cause stays open when token counts never move", async () => {
  const baseUrl = await behind((text) => text.replace(/"prompt_tokens":\d+/, '"prompt_tokens":9'), "pair-by-position");
  expect((await first([], "tool-order", { baseUrl })).cause).toMatch(/^The server or the model/);
});

test("a swap on some requests is intermittent", async () => {
  const result = await first(["pair-by-position:0.6"], "tool-order", { concurrency: 1 });
  expect(result).toMatchObject({ outcome: "swapped", intermittent: true });
});

test("Vertex asks for call order, so a swap there is a warning", async () => {
  const result = await first(["pair-by-position"], "tool-order", { preset: "vertex", models: "gemini-3.8-flash" });
  expect(result).toMatchObject({ dialect: "gemini", status: "warn", outcome: "positional-by-design" });
});

test("a scripted turn works where the model makes one call at a time", async () => {
  const run = await probe({ baseUrl: await simulate("single-call", "pair-by-position") }, { probe: ["pairing"] });
  expect(verdicts(run)).toMatchObject({
    "tool-order": "untestable no-parallel-calls",
    "tool-order-scripted": "fail swapped",
  });
});

test("an answer that the token cap cut is no evidence", async () => {
  const baseUrl = await behind(
    (text) => text.replace('"finish_reason":"stop"', '"finish_reason":"length"'),
    "pair-by-position",
  );
  expect(await first([], "tool-order", { baseUrl })).toMatchObject({
    status: "inconclusive",
    outcome: "thin-evidence",
  });
});

test("routes that refuse each other's signatures give a rate by upstream", async () => {
  const result = await first(["split-routes"], "signature-replay", { models: "gemini-3.8-flash", concurrency: 1 });
  expect(result).toMatchObject({ status: "fail", outcome: "rejected", intermittent: true });
  expect(Object.keys(result.counts.byUpstream)).toHaveLength(2);
  expect(result.turns[0]).toMatchObject({
    model: "gemini-3.8-flash",
    upstream: expect.any(String),
    requestId: expect.any(String),
  });
});

test("a signature that only streams lose has the remedy no-stream", async () => {
  const result = await first(["strip-streamed-signatures"], "signature-replay:streamed", {
    models: "gemini-3.8-flash",
  });
  expect(result.remedies).toEqual(expect.arrayContaining([expect.objectContaining({ id: "no-stream", worked: true })]));
});

test("Gemini 2.5 needs no signature back", async () => {
  const result = await first([], "signature-missing", { dialect: "gemini", models: "gemini-2.5-flash" });
  expect(result).toMatchObject({ status: "pass", outcome: "optional" });
});

test("discarded reasoning is only a warning for a model that is not known to need it", async () => {
  const result = await first(["drop-reasoning"], "reasoning-replay", { models: "acme-think" });
  expect(result).toMatchObject({ status: "warn", outcome: "discarded" });
});

test("a model that passes over text which it was given is not the server's fault", async () => {
  const forgetful = (text, { messages }) => (messages[1]?.role === "system" ? text.replace(/Birch=\w+/, "") : text);
  const result = await first([], "system-messages", { baseUrl: await behind(forgetful) });
  expect(result).toMatchObject({ status: "inconclusive", outcome: "not-shown" });
});

test("a broken stream is named as the cause even when its own probe was not asked for", async () => {
  const result = await first(["lose-streamed-calls"], "parallel-calls:streamed");
  expect(result).toMatchObject({ status: "untestable", outcome: "blocked", blockedBy: "stream-assembly" });
});

test("a stream's deviations are recorded on the verdicts that went on despite them", async () => {
  expect(await first(["shared-stream-index"], "parallel-calls:streamed")).toMatchObject({
    status: "pass",
    deviations: ["shared-index"],
  });
});

test("a gateway that ends every stream after its token counts has no finish reason; where it ends others, they are cut", async () => {
  const unended = (text) =>
    text.replace("data: [DONE]\n\n", "").replace(/"finish_reason":"\w+"/g, '"finish_reason":null');
  expect(await first([], "finish-reason:streamed", { baseUrl: await behind(unended) })).toMatchObject({
    outcome: "missing",
  });

  let streams = 0;
  const later = await behind((text, { stream }) => (stream && streams++ > 0 ? unended(text) : text));
  const run = await probe(
    { baseUrl: later, concurrency: 1 },
    { probe: ["arguments:streamed", "finish-reason:streamed", "stream-crash"] },
  );
  expect(verdicts(run, ["fail", "warn"])).toEqual({ "stream-crash": "fail broken" });
});

test("a response id that changes within its stream is a warning", async () => {
  const baseUrl = await behind((text, { stream }) => (stream ? text.replace(/resp_\w+/, "resp_first") : text));
  const result = await first([], "stored-response:streamed", { baseUrl, dialect: "openai-responses" });
  expect(result).toMatchObject({ status: "warn", outcome: "id-changed" });
});

test("the user's body cannot undo what a probe tests", async () => {
  const body = { tool_choice: "auto", parallel_tool_calls: true, max_completion_tokens: 9000 };
  const run = await probe({ baseUrl: await simulate(), body }, { probe: ["tool-choice", "cutoff"] });
  expect(new Set(run.results.map(({ status }) => status))).toEqual(new Set(["pass"]));
});

test("--trials raises the counts and cannot lower them", async () => {
  const baseUrl = await simulate();
  const total = async (trials) =>
    (await probe({ baseUrl }, { probe: ["tool-order"], trials })).results[0].counts.trials.total;
  expect([await total(2), await total(12)]).toEqual([7, 12]);
});

test("a swap is caught where only one prompt draws both calls", async () => {
  const onlyParis = (text, { messages }) =>
    messages[0].content.includes("Paris") ? text : text.replace(/"get_code"/, '"other"');
  expect(await first([], "tool-order", { baseUrl: await behind(onlyParis, "pair-by-position") })).toMatchObject({
    outcome: "swapped",
  });
});

test("every failover partner is tried, and one without its key is passed over", async () => {
  const partner = async (...faults) => ({ baseUrl: await simulate(...faults), models: "gemini-3.8-flash" });
  const providers = {
    lab: { ...(await partner()), failoverTo: ["keyless", "friendly", "foreign"] },
    keyless: { ...(await partner()), apiKeyEnv: "UNSET" },
    friendly: await partner(),
    foreign: await partner("bind-to-route"),
  };
  const { results } = await probe({}, { providers, provider: ["lab"], probe: ["signature-cross-route:basic"] });
  expect(results).toMatchObject([{ outcome: "rejected", summary: expect.stringContaining("(foreign,") }]);
});

test("the account id in a model's ARN is not kept", async () => {
  const models = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/open-model";
  const run = await probe(
    { baseUrl: await simulate("pair-by-position"), dialect: "bedrock-converse", models },
    { probe: ["tool-order"] },
  );
  expect(run.results[0].outcome).toBe("swapped");
  expect(JSON.stringify(run)).not.toContain("123456789012");
});

test("a Responses call that differs from its fragments is found", async () => {
  const result = await first(["double-streamed-arguments"], "stream-assembly", { dialect: "openai-responses" });
  expect(result).toMatchObject({ status: "fail", outcome: "final-disagrees" });
});

test("signed turns that are refused in words that name no cause are one finding, steady or not", async () => {
  const run = await probe({ baseUrl: await simulate("reject-replays"), models: "gemini-3.8-flash" });
  expect(new Set(Object.values(verdicts(run, ["fail", "warn"])))).toEqual(new Set(["fail rejected"]));

  const baseUrl = await behind(
    (text) => text.replaceAll("Corrupted thought signature", "Invalid argument"),
    "split-routes",
  );
  const spread = await first([], "signature-replay:basic", { baseUrl, models: "gemini-3.8-flash", concurrency: 1 });
  expect(spread).toMatchObject({ outcome: "rejected", intermittent: true });
});

test("a model that only echoes results does not make sibling text look lost", async () => {
  const echoing = (text, { messages }) => {
    const body = JSON.parse(text);
    if (messages.at(-1).role === "tool") body.choices[0].message.content = messages.at(-1).content;
    return JSON.stringify({ ...body, usage: undefined });
  };
  expect((await first([], "sibling-text:basic", { baseUrl: await behind(echoing) })).status).toBe("inconclusive");
});

test("an empty streamed field goes back as it came", async () => {
  const replayed = [];
  const baseUrl = await behind((text, { messages }) => {
    replayed.push(messages[1]?.reasoning_content);
    return text.replace('"role":"assistant"', '"role":"assistant","reasoning_content":""');
  });
  await first([], "valid-history:streamed", { baseUrl });
  expect(replayed.at(-1)).toBe("");
});

test("ids that are derived from the call are not taken for a cache", async () => {
  const derived = (text, { messages }) =>
    text.replace(/"call_\w+"/, `"call_for_${/(\w+)=<code>/.exec(messages[0].content)[1]}"`);
  const result = await first([], "response-cache:tool-choice", {
    baseUrl: await behind(derived, "ignore-tool-choice"),
  });
  expect(result.outcome).toBe("fresh");
});

test("a stale cache is found on every run", async () => {
  const baseUrl = await simulate("stale-cache");
  for (const _ of [1, 2]) expect((await first([], "response-cache:basic", { baseUrl })).outcome).toBe("stale");
});

test("Gemini's empty ids on the compatible endpoint make order the design", async () => {
  const run = await probe(
    { baseUrl: await simulate("empty-call-ids"), models: "gemini-2.5-pro" },
    { probe: ["tool-order", "tool-order-scripted"] },
  );
  expect(run.results.map(({ outcome }) => outcome)).toEqual(["positional-by-design", "positional-by-design"]);
});

test("streams that are all cut short are one finding, even with token counts on every chunk", async () => {
  const usage = '"usage":{"prompt_tokens":9,"completion_tokens":9},"choices"';
  const cut = (text, { stream }) =>
    stream ? text.slice(0, text.lastIndexOf("data:", text.indexOf('"index":1'))).replaceAll('"choices"', usage) : text;
  const run = await probe(
    { baseUrl: await behind(cut), concurrency: 1 },
    { probe: ["parallel-calls", "stream-assembly", "finish-reason"] },
  );
  expect(verdicts(run, ["fail", "warn"])).toEqual({ "stream-crash": "fail broken" });
  expect(verdicts(run)["stream-assembly"]).toBe("untestable blocked");
});

const withoutCalls = (text) => text.replace(/"tool_calls":\[.*?\}\}\]/, '"tool_calls":[]');

test("ids are checked in the replies that call-ids fetches for itself", async () => {
  const baseUrl = await behind(
    (text, { messages }) => (/Paris|one at a time/.test(messages[0].content) ? withoutCalls(text) : text),
    "long-call-ids",
  );
  expect((await first([], "call-ids:basic", { baseUrl })).status).not.toBe("pass");
});

test("a reply without a call does not show that parallel calls were switched off", async () => {
  const silent = (text, body) =>
    body.parallel_tool_calls === false ? withoutCalls(text).replace('"content":null', '"content":"No."') : text;
  expect(await first([], "tool-choice:no-parallel", { baseUrl: await behind(silent) })).toMatchObject({
    status: "untestable",
    outcome: "no-tool-call",
  });
});

test("text-first does not pass on streams without text", async () => {
  const baseUrl = await behind((text) => text.replace(/"content":"[^"]*"/g, '"content":""'));
  expect(await first([], "stream-assembly:text-first", { baseUrl })).toMatchObject({
    status: "inconclusive",
    outcome: "thin-evidence",
  });
});
