import { describe, expect, test } from "vitest";
import { probe, simulate, verdicts } from "../support/probing.ts";
import { forward, reply, serve } from "../support/servers.ts";

/** The simulator, with `change` applied to the calls of each first turn. */
async function withCalls(change, ...faults) {
  const upstream = await simulate(...faults);
  const proxy = await serve(async (sent, response) => {
    const { status, bytes } = await forward(sent, upstream);
    const body = JSON.parse(String(bytes));
    const message = body.choices?.[0].message;
    if (message?.tool_calls) message.tool_calls = change(message.tool_calls);
    reply(response, status, body);
  });
  return proxy.baseUrl;
}

const again = (call) => ({ ...call, id: `${call.id}x` });
const forAtlantis = (call) => ({ ...again(call), function: { name: "get_code", arguments: '{"city":"Atlantis"}' } });

describe.each([
  ["repeats every call", (calls) => [...calls, ...calls.map(again)]],
  ["repeats each call at once", (calls) => calls.flatMap((call) => [call, again(call)])],
  ["repeats its first call", (calls) => [...calls, again(calls[0])]],
  ["adds a call of its own", (calls) => [forAtlantis(calls[0]), ...calls]],
])("a model that %s", (_, change) => {
  test("passes on a conforming server", async () => {
    const cases = ["tool-order", "tool-order-rotated", "tool-result", "valid-history:basic", "sibling-text"];
    const run = await probe({ baseUrl: await withCalls(change) }, { probe: cases });
    expect(new Set(run.results.map(({ status }) => status))).toEqual(new Set(["pass"]));
  });

  test("shows a swap", async () => {
    const baseUrl = await withCalls(change, "pair-by-position");
    expect(verdicts(await probe({ baseUrl }, { probe: ["tool-order", "tool-order-rotated"] }))).toEqual({
      "tool-order": "fail swapped",
      "tool-order-rotated": "fail swapped",
    });
  });
});

describe("a model that makes one call a turn", () => {
  const run = async (...faults) =>
    verdicts(
      await probe(
        { baseUrl: await simulate("single-call", ...faults) },
        { probe: ["tool-order", "tool-order-rotated", "valid-history:basic"] },
      ),
    );

  test("is given a scripted turn, but not by the probes of its own calls", async () => {
    expect(await run()).toEqual({
      "tool-order": "untestable no-parallel-calls",
      "tool-order-rotated": "untestable no-parallel-calls",
      "valid-history": "pass accepted",
    });
  });

  test("shows a result that is lost after a scripted turn", async () => {
    expect((await run("collapse-results"))["valid-history"]).toBe("fail result-lost");
  });

  test.each(["reject-foreign-ids", "reject-parallel-results"])("gets no fail from %s", async (fault) => {
    expect((await run(fault))["valid-history"]).toBe("untestable no-parallel-calls");
  });
});

test("a call that the model makes unforced is no sign that a required call is honoured", async () => {
  const upstream = await simulate("ignore-tool-choice");
  // As SmolLM3 does on Ollama: one greeting gets an empty reply, and the other a call.
  const { baseUrl } = await serve(async (sent, response) => {
    const text = sent.text.replace("Say hello, briefly.", "Call the get_code tool.");
    const { status, bytes } = await forward({ ...sent, text }, upstream);
    reply(response, status, String(bytes).replace("Hello!", ""));
  });
  const run = await probe({ baseUrl }, { probe: ["tool-choice:required"] });
  expect(verdicts(run)["tool-choice:required"]).toBe("inconclusive weak-model");
});

test.each([
  [[], "pass pairs-by-id"],
  [["pair-by-position"], "fail swapped"],
])("a model that drops a character of each code it copies is read all the same: %j", async (faults, verdict) => {
  const upstream = await simulate(...faults);
  const { baseUrl } = await serve(async (sent, response) => {
    const { status, bytes } = await forward(sent, upstream);
    reply(response, status, String(bytes).replace(/=[A-Z](?=\d)/g, "="));
  });
  expect(verdicts(await probe({ baseUrl }, { probe: ["tool-order", "tool-result"] }))).toMatchObject({
    "tool-order": verdict,
    "tool-result": "pass delivered",
  });
});
