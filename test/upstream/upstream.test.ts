import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { standingsIn } from "../../src/results/standing.ts";
import { result, runOf } from "../results/runs.ts";
import { canary, scratch } from "../support/cli.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { startGateway } from "./gateway.ts";

const gemini = "gemini-3.8-flash";

async function through(relay, probes, entry = {}) {
  const { baseUrl, port, received } = await startGateway(relay);
  const run = await probe({ baseUrl, ...entry }, { simulateUpstream: port, probe: probes });
  return { ...run, received };
}

const editing = (change) => (body, forward) => forward(change(body) ?? body);
const without = (field) => editing(({ [field]: _, ...rest }) => rest);
const problems = (run) => verdicts(run, ["fail", "warn", "inconclusive", "error"]);
const callsIn = ({ messages }) => messages.flatMap((message) => message.tool_calls ?? []);
const swapResults = editing(({ messages }) => {
  const ids = callsIn({ messages }).map(({ id }) => id);
  for (const message of messages) if (message.role === "tool") message.tool_call_id = ids.shift();
});

test.each([
  ["openai-chat", gemini],
  ["anthropic", "claude-haiku-4-5"],
  ["openai-responses", "gpt-5.6"],
])(
  "a gateway that changes nothing in %s has no fault, and every request is joined to its own",
  async (dialect, models) => {
    const { baseUrl, port } = await startGateway();
    const exchanges = [];
    const run = await probe(
      { baseUrl, dialect, models },
      { simulateUpstream: port, onExchange: (each) => exchanges.push(each) },
    );
    expect(verdicts(run, ["fail", "inconclusive", "error"])).toEqual({});
    expect([run.simulated, run.simulatedPeer, verdicts(run)["relay:retries"]]).toEqual([
      false,
      "upstream",
      "pass intact",
    ]);
    for (const { http, relay } of exchanges) {
      expect(relay.hops.map(({ request }) => JSON.parse(request))).toEqual([JSON.parse(http.request)]);
      expect(relay.differences).toEqual([]);
    }
  },
);

test("a swap is proved in two trials, and the evidence has both sides", async () => {
  const run = await through(swapResults, ["tool-order"]);
  expect(problems(run)).toEqual({ "tool-order": "fail swapped" });
  const [{ counts, evidence }] = run.results;
  expect(counts.trials).toEqual({ total: 2, wrong: 2 });
  expect(evidence.changed[0].field).toBe("messages[2].content");
  expect(evidence.trial.upstream).toMatchObject([{ path: "/v1/chat/completions", status: 200 }]);
});

test.each([
  ["parallel_tool_calls", "tool-choice:no-parallel", "fail ignored"],
  ["max_tokens", "cutoff:basic", "fail cap-ignored"],
  ["response_format", "tool-choice:json-format", "fail option-dropped"],
])("a dropped %s is a fail that names it, whatever the model is called", async (field, name, verdict) => {
  const run = await through(without(field), [name], { models: gemini });
  expect(Object.values(problems(run))).toEqual([verdict]);
  const { evidence } = run.results.find(({ status }) => status === "fail");
  expect(evidence.changed).toMatchObject([{ field, received: "nothing" }]);
});

const inReplies = (change) => async (body, forward) => {
  const reply = await (await forward(body)).json();
  for (const { message } of reply.choices ?? []) change(message);
  return Response.json(reply, { status: reply.error ? 400 : 200 });
};
const inMessages = (change) => editing(({ messages }) => void messages.forEach(change));

test.each([
  [
    "relay",
    "fail content-lost",
    "signature-replay:text-plus-call",
    inMessages((each) => each.tool_calls && delete each.content),
  ],
  [
    "relay:replies",
    "fail reply-changed",
    "signature-replay:text-plus-call",
    inReplies((each) => each.tool_calls && delete each.content),
  ],
  [
    "relay:reasoning",
    "warn reasoning-lost",
    "tool-order",
    inMessages((each) => delete each.reasoning_content),
    "glm-5",
  ],
  [
    "reasoning-replay",
    "fail not-forwarded",
    "reasoning-replay",
    inReplies((each) => delete each.reasoning_content),
    "deepseek-v4",
  ],
])("%s ends in %s", async (name, verdict, asked, relay, models = gemini) => {
  const found = problems(await through(relay, [asked], { models }));
  expect(found).toEqual({ [name]: verdict });
});

test("parallel calls under one id are a fail, also where the upstream takes them", async () => {
  const relay = editing(({ contents }) => {
    for (const { functionCall } of contents.flatMap(({ parts }) => parts)) if (functionCall) functionCall.id = "same";
  });
  const run = await through(relay, ["signature-replay:parallel"], { dialect: "gemini", models: gemini });
  expect(problems(run)).toEqual({ "relay:calls": "fail ids-shared" });
});

test("a gateway may refuse an optional setting of the first request", async () => {
  const refusal = () =>
    Response.json({ error: { message: "This model does not support temperature=0." } }, { status: 400 });
  const run = await through((body, forward) => ("temperature" in body ? refusal() : forward(body)), ["tool-order"]);
  expect(verdicts(run)).toEqual({ "tool-order": "pass pairs-by-id" });
});

test("a mistranslation that the upstream refuses is a fail", async () => {
  const relay = editing((body) => (body.tool_choice === "required" ? { ...body, tool_choice: "any" } : body));
  const run = await through(relay, ["tool-choice"]);
  expect(problems(run)).toEqual({ "tool-choice:required": "fail mistranslated" });
  const { evidence, defect } = run.results.find(({ status }) => status === "fail");
  expect(evidence.changed).toEqual([{ field: "tool_choice", sent: '"required"', received: '"any"' }]);
  expect(run.defects.map(({ id }) => id)).toEqual([defect]);
});

test("a field that spoils every request is one fail", async () => {
  const run = await through(
    editing((body) => ({ ...body, route: "fast" })),
    ["pairing"],
    { models: "gpt-4.1" },
  );
  expect(Object.values(problems(run))).toEqual(["fail mistranslated"]);
});

test("what the vendor would refuse anyway is no fault", async () => {
  const run = await through(undefined, ["tool-choice"], { models: "deepseek-v4" });
  expect([problems(run), verdicts(run)["tool-choice"]]).toEqual([{}, "untestable unsupported"]);
});

const dummied = (body) => {
  for (const call of callsIn(body))
    call.extra_content = { google: { thought_signature: "skip_thought_signature_validator" } };
  return body;
};

test("a silent retry with the dummy signature is a fail, with both tries as evidence", async () => {
  let count = 0;
  const relay = async (body, forward) => {
    const to = { prefix: `/account/${count++ % 3 ? "one" : "two"}` };
    const first = await forward(body, to);
    return first.ok ? first : forward(dummied(body), to);
  };
  const run = await through(relay, ["signature-replay:basic"], { models: gemini });
  expect(problems(run)).toEqual({ "relay:retries": "fail silent-retry" });
  expect(run.results.at(-1).evidence.trial.upstream.map(({ status }) => status)).toEqual([400, 200]);
});

test("a dummy in place of a valid signature is a fail", async () => {
  const run = await through(editing(dummied), ["signature-replay:basic"], { models: gemini });
  expect(problems(run)).toEqual({ "relay:reasoning": "fail signature-replaced" });
});

test("a fault on one route of several is found in every run", async () => {
  for (let first = 0; first < 2; first++) {
    let count = first;
    const relay = (body, forward) =>
      count++ % 4
        ? forward(body)
        : without("tool_choice")(body, (sent) => forward(sent, { headers: { "x-api-key": "other" } }));
    expect(problems(await through(relay, ["tool-choice:required"]))).toEqual({
      "tool-choice:required": "fail ignored",
    });
  }
});

test("a gateway that rewrites prompts and checks its upstream's health is still followed", async () => {
  const relay = async (body, forward) => {
    await forward({ model: body.model, messages: [{ role: "user", content: "Are you there?" }] });
    body.messages[0].content = body.messages[0].content.replace("Get the", "Please fetch the");
    return swapResults(body, forward);
  };
  const [result] = (await through(relay, ["tool-order"])).results;
  expect([result.outcome, result.evidence.trial.upstream.length]).toEqual(["swapped", 1]);
});

test.each([
  ["answers", (origin) => (body, forward) => forward(body, { origin })],
  ["fails", () => () => Response.json({ error: { message: "Overloaded" } }, { status: 503 })],
])("a gateway that %s without asking the upstream gets one request, and the exit code is 3", async (_, relayTo) => {
  const { baseUrl, port, received } = await startGateway(relayTo(new URL(await simulate()).origin));
  const args = ["probe", "--base-url", baseUrl, "--model", "one,two,three", "--simulate-upstream", String(port)];
  const { code, stdout } = await canary(args, { cwd: scratch() });
  expect([code, received.length]).toEqual([3, 1]);
  expect(stdout.replace(/\s+/g, " ")).toContain(`at http://127.0.0.1:${port}`);
});

test("a router that sends only some requests elsewhere is stopped at the first of them", async () => {
  const origin = new URL(await simulate()).origin;
  let elsewhere = 0;
  const relay = (body, forward) =>
    body.messages.length > 1 && ++elsewhere ? forward(body, { origin }) : forward(body);
  const run = await through(relay, ["pairing"], { concurrency: 1 });
  expect([elsewhere, verdicts(run)["tool-order"]]).toEqual([1, "error upstream-not-reached"]);
});

test("every report has the upstream's messages and none of its keys, and the finding replays", async () => {
  const [inHeader, inQuery, inPath, inBody] = ["Zq81mV0xLp47Kd", "Hw52nB9cTr30Yf", "Jx64kD7sWe19Qa", "Mv27gF5uNb83Rc"];
  const to = {
    prefix: `/${inPath}`,
    query: `?key=${inQuery}`,
    headers: { authorization: `Bearer ${inHeader}`, "x-team": "blue-team" },
  };
  const { baseUrl, port } = await startGateway((body, forward) =>
    swapResults({ ...body, user: `${inHeader} ${inQuery}`, api_key: inBody }, (sent) => forward(sent, to)),
  );
  const cwd = scratch();
  writeFileSync(
    join(cwd, "providers.yaml"),
    `simulateUpstream: ${port}\nproviders:\n  own: { baseUrl: "${baseUrl}", models: m }\n`,
  );
  const { code, stdout, stderr } = await canary(["probe", "--probe", "tool-order"], { cwd });
  const files = readdirSync(join(cwd, "reports"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const read = ({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8");
  expect(code).toBe(1);
  const written = [stdout, stderr, ...files.map(read)].join();
  expect([inHeader, inQuery, inPath, inBody, "blue-team"].filter((value) => written.includes(value))).toEqual([]);
  expect(files.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["upstream-request.json", "upstream-reply.txt"]),
  );
  for (const page of files.filter(({ name }) => /^tool-order\.(md|html)$/.test(name))) {
    expect(read(page)).toMatch(
      /Simulated upstream.*What the gateway sent upstream.*What the simulated upstream answered/s,
    );
  }
  expect((await canary(["replay", "reports/repro"], { cwd })).code).toBe(1);
  expect((await canary(["replay", join(cwd, "reports/repro")], { cwd: scratch() })).stderr).toContain(
    "--simulate-upstream",
  );
});

test.each(["70000", "localhost", "1.2.3.4:x"])("%s is no address to listen on", async (address) => {
  const { code, stderr } = await canary(["probe", "--simulate-upstream", address]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("PORT or HOST:PORT")]);
});

test("faults that only the upstream shows stay in history, replay, and end when they are mended", async () => {
  let isFaulty = true;
  const { baseUrl, port } = await startGateway(async (body, forward) => {
    const first = await forward(isFaulty && body.tool_choice === "required" ? { ...body, tool_choice: "any" } : body);
    return first.ok || !isFaulty ? first : forward(dummied(body)).then((second) => (body.tool_choice ? first : second));
  });
  const cwd = scratch();
  const upstream = ["--simulate-upstream", String(port)];
  const failures = async () => {
    const cases = "tool-choice:required,signature-corrupt,relay:retries";
    const { stdout } = await canary(
      ["probe", "--base-url", baseUrl, "--model", gemini, "--probe", cases, "--json", ...upstream],
      { cwd },
    );
    return verdicts(JSON.parse(stdout), ["fail", "inconclusive", "error"]);
  };
  const replays = async () => {
    const { stdout } = await canary(["replay", "reports/repro", "--json", ...upstream], { cwd });
    return JSON.parse(stdout).results.map(({ holds }) => holds);
  };
  expect(await failures()).toEqual({
    "tool-choice:required": "fail mistranslated",
    "relay:retries": "fail silent-retry",
  });
  expect(await replays()).toEqual([true, true, true]);
  isFaulty = false;
  expect(await replays()).toEqual([false, false, false]);
  expect(await failures()).toEqual({});
});

test.each([
  [1, "pass pairs-by-id"],
  [99, "error upstream-not-reached"],
])("a gateway that limits its first %i requests gives %s", async (limited, verdict) => {
  let left = limited;
  const limit = () => Response.json({ error: { message: "Rate limit reached. Try again in 10ms." } }, { status: 429 });
  const run = await through((body, forward) => (left-- > 0 ? limit() : forward(body)), ["tool-order"]);
  expect(verdicts(run)["tool-order"]).toBe(verdict);
  expect(limited - Math.max(left, 0)).toBeLessThanOrEqual(3);
});

test("a lost system prompt is one finding", async () => {
  const withoutSystem = editing((body) => ({
    ...body,
    messages: body.messages.filter(({ role }) => role !== "system"),
  }));
  expect(verdicts(await through(withoutSystem, ["system-prompt", "system-messages"]), ["fail", "warn"])).toEqual({
    "system-prompt": "fail dropped",
  });
});

test("--dry-run foretells the requests of a run with a simulated upstream", async () => {
  const { baseUrl, port, received } = await startGateway();
  const args = ["probe", baseUrl, "--model", "m", "--probe", "pairing", "--simulate-upstream", `${port}`];
  const { stdout } = await canary([...args, "--dry-run", "--json"], { cwd: scratch() });
  expect(received).toEqual([]);
  await canary(args, { cwd: scratch() });
  expect(JSON.parse(stdout).expected.requests).toBe(received.length);
});

const withTextParts = ({ role, content }) => role === "assistant" && Array.isArray(content);

test.each([
  [
    "tool-parameters-lost",
    ["tool-order", "tool-definitions"],
    editing(({ tools = [] }) => {
      for (const tool of tools) tool.function.parameters = undefined;
    }),
  ],
  [
    "tool-definitions",
    ["tool-definitions", "tool-choice"],
    editing(({ tools, tool_choice, parallel_tool_calls, ...rest }) => rest),
  ],
  [
    "calls-lost-beside-text",
    ["earlier-calls", "sibling-text"],
    editing((body) => {
      if (!body.messages.some(withTextParts)) return;
      body.messages = body.messages.map(({ role, content }) => ({ role: role === "tool" ? "user" : role, content }));
    }),
  ],
  [
    "relay-reply-changed",
    ["tool-result"],
    async (body, forward) => {
      const answer = await forward(body);
      if (body.messages.at(-1).role !== "tool") return answer;
      return new Response((await answer.text()).replace(/"content":"[^"]+"/, '"content":""'));
    },
  ],
])("%s is the one finding, whatever else goes with it", async (defect, probes, relay) => {
  expect((await through(relay, probes)).defects.map(({ id }) => id)).toEqual([defect]);
});

test("signed thinking that comes back and is not passed on fails, as it does before a real vendor", async () => {
  const withoutThinking = editing(({ messages }) => {
    for (const each of messages.filter(({ content }) => Array.isArray(content)))
      each.content = each.content.filter(({ type }) => type !== "thinking");
  });
  const run = await through(withoutThinking, ["signature-corrupt"], {
    dialect: "anthropic",
    models: "claude-haiku-4-5",
  });
  expect(problems(run)).toEqual({ "signature-corrupt": "fail dropped" });
});

test("a run with a simulated upstream is not held to verdicts from before a real vendor", () => {
  const run = runOf(1, [result("lab", "fail")]);
  const history = emptyHistory(run);
  fold(history, run);
  const standing = (peer) => standingsIn(history, peer)(run.results[0])?.status;
  expect([standing(undefined), standing("upstream")]).toEqual(["fail", undefined]);
});

test("the upstream's reply is kept with its numbers as they were sent", async () => {
  const { baseUrl, port } = await startGateway();
  const replies = [];
  const onExchange = ({ relay }) => replies.push(relay.hops[0].reply);
  await probe({ baseUrl, dialect: "anthropic" }, { simulateUpstream: port, probe: ["arguments:basic"], onExchange });
  expect(replies.join()).toMatch(/"serial":\d{19},/);
});
