import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  builtInProbes,
  defineProbe,
  extend,
  NoVerdict,
  oneCall,
  open,
  repeat,
  results,
  user,
} from "../../src/index.ts";
import { canary, scratch } from "../support/cli.ts";
import { probe, simulate, verdicts } from "../support/probing.ts";

const declaration = {
  id: "mine",
  severity: "low",
  requirement: "r",
  method: "m",
  impact: "i",
  outcomes: { good: { status: "pass", title: "Good" }, bad: { status: "fail", title: "Bad" } },
  run: async () => ({ outcome: "good", summary: "s" }),
};

async function runWith(more) {
  const probes = [...builtInProbes, defineProbe({ ...declaration, ...more })];
  return probe({ baseUrl: await simulate() }, { probes, probe: ["mine", "parallel-calls:basic"] });
}

describe("a probe's mistake is its own error, and the run goes on", () => {
  const returning = (more) => async () => ({ outcome: "bad", summary: "s", ...more });
  const sending = (build) => async (target) => target.send(build(await open(target, oneCall)));
  const malformed = { messages: [{ role: "user", content: "Hello" }] };
  let draws = 0;

  test.each([
    ["an error", () => Promise.reject(new RangeError("oh")), "threw RangeError: oh"],
    ["a thrown value", () => Promise.reject(Object.create(null)), "threw [Object: null prototype] {}"],
    ["no verdict", async () => {}, "malformed verdict: Invalid input: expected object, received undefined"],
    ["a null cause", returning({ cause: null }), "malformed verdict at cause:"],
    ["a remedy without advice", returning({ remedies: [{ id: "x", worked: true }] }), "at remedies.0.advice:"],
    ["an invented experiment", returning({ experiment: { trials: 3 } }), "at experiment.trials:"],
    ["a misspelt outcome", returning({ outcome: "goood" }), 'unknown outcome "goood". Did you mean "good"?'],
    ["a misspelt ending", () => Promise.reject(new NoVerdict("unsuported", "s")), 'Did you mean "unsupported"?'],
    ["a message in a vendor's form", sending(() => malformed), "malformed conversation at messages.0.text:"],
    ["no message", sending(() => ({ messages: [] })), "malformed conversation at messages:"],
    ["an exchange for a turn", sending((opening) => extend(opening.conversation, opening)), "at messages.1.role:"],
    [
      "a number for a result",
      sending(({ conversation, turn }) => extend(conversation, turn, results(7))),
      "expected text",
    ],
    ["a result without a call", sending(() => ({ messages: [user("Hello"), results("x")] })), "its turn has 0 calls"],
    [
      "requests that it abandons",
      async (target) => {
        for (const sent of [target.send(malformed), target.send(malformed)]) await sent;
      },
      "malformed conversation",
    ],
    [
      "a trial that throws beside one that rejects",
      (target) => repeat(target, () => (draws++ ? JSON.parse("{") : Promise.reject(new Error("first"))), 2),
      "threw SyntaxError",
    ],
  ])("%s", async (_, run, message) => {
    const done = await runWith({ run });
    expect(verdicts(done)).toEqual({ "parallel-calls": "pass parallel", mine: "error probe-crashed" });
    expect(done.results[1].summary).toContain(message);
  });

  async function runFromFile(run) {
    const cwd = scratch();
    writeFileSync(
      join(cwd, "mine.mjs"),
      `export default { group: "custom", ...${JSON.stringify(declaration)}, ${run} };`,
    );
    const providers = { lab: { baseUrl: await simulate(), models: ["open-model"] } };
    writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ probes: ["./mine.mjs"], providers }));
    return canary(["probe", "--probe", "mine,parallel-calls:basic", "--json"], { cwd });
  }

  test("a promise that it drops does not end the command", async () => {
    const run = 'async run() { Promise.reject(new Error("dropped")); return { outcome: "good", summary: "s" }; }';
    expect(await runFromFile(run)).toMatchObject({ code: 0, stderr: expect.stringContaining("dropped") });
  });

  test("an error from its timer interrupts the command, and loses no verdict", async () => {
    const run = 'passive: true, run: () => new Promise(() => setTimeout(() => { throw new Error("late"); }))';
    const { code, stdout, stderr } = await runFromFile(run);
    expect([code, verdicts(JSON.parse(stdout))]).toEqual([130, { "parallel-calls": "pass parallel" }]);
    expect(stderr).toContain("no probe caught: late");
  });
});

test.each([
  [{ alsoStreamd: true }, 'it has no field "alsoStreamd". Did you mean "alsoStreamed"?'],
  [{ impact: undefined, impcat: "i" }, 'Did you mean "impact"?'],
  [{ method: undefined }, "method is missing."],
  [{ severity: "hihg" }, 'severity cannot be "hihg". Did you mean "high"?'],
  [{ needs: "stored-response" }, 'Did you mean "stored-responses"?'],
  [
    { outcomes: { bad: { status: "failed", title: "Bad" } } },
    'outcomes.bad.status cannot be "failed". Did you mean "fail"?',
  ],
  [{ outcomes: {} }, "outcomes is empty."],
  [
    { variants: { long: { optin: true, run: declaration.run } } },
    'variants.long has no field "optin". Did you mean "optIn"?',
  ],
  [{ undermines: { outcomes: ["badd"] } }, 'Did you mean "bad"?'],
  [{ undermines: { outcomes: ["bad"], withdraws: ["tool-ordr"] } }, 'Did you mean "tool-order"?'],
  [{ dependsOn: ["response-cahce"] }, 'Did you mean "response-cache"?'],
  [{ id: "tool-order" }, "another probe has this id."],
  [{ id: "My probe" }, "id must be small letters"],
  [{ run: "later" }, "run must be a function."],
])("the declaration %j is refused", (more, message) => expect(runWith(more)).rejects.toThrow(message));

test("an interruption ends a run whose probe never returns, and keeps the other verdicts", async () => {
  const interruption = new AbortController();
  const probes = [...builtInProbes, defineProbe({ ...declaration, run: () => new Promise(() => {}) })];
  const options = { probes, probe: ["mine", "parallel-calls:basic"], signal: interruption.signal };
  const run = await probe({ baseUrl: await simulate() }, { ...options, onResult: () => interruption.abort() });
  expect(verdicts(run)).toEqual({ "parallel-calls": "pass parallel" });
});
