import { beforeAll, describe, expect, test } from "vitest";
import { turnsOf } from "../../src/conversation/conversation.ts";
import { dialects } from "../../src/dialects/index.ts";
import { prepare } from "../../src/dialects/prepare.ts";
import { runProbes } from "../../src/index.ts";
import { writeJson } from "../../src/json.ts";
import { startSimulator } from "../../src/simulator/index.ts";
import { brief, examine, explain, fixText, lint } from "./bodies.ts";

// The last column is what dropping the current turn's signature must give.
describe.each([
  ["gemini", "/v1beta", "gemini-3.8-flash", "signature-missing"],
  ["gemini", "/v1beta", "gemini-2.5-flash"],
  ["gemini", "/v1beta", "gemma-4-31b-it"],
  ["gemini-interactions", "/v1beta", "gemini-3.8-flash"],
  ["openai-chat", "/v1", "gemini-3.8-flash", "signature-missing"],
  ["openai-chat", "/v1", "deepseek-v4"],
  ["openai-responses", "/v1", "gpt-5"],
  ["openai-responses", "/v1", "gpt-oss-120b"],
  ["anthropic", "/v1", "claude-sonnet-4-5", "warning: reasoning-dropped"],
  ["anthropic", "/v1", "kimi-k2"],
  ["bedrock-converse", "", "us.anthropic.claude-sonnet-4-5", "warning: reasoning-dropped"],
  ["bedrock-converse", "", "openai.gpt-oss-120b"],
])("the probes' requests in %s at %j to %s", (dialect, path, model, whenUnsigned) => {
  const exchanges = [];
  const rulesIn = (text) => brief(lint(text, model)).map((finding) => finding.replace(/ \S+$/, ""));
  const resultsOf = ({ messages }) => messages.filter(({ role }) => role === "results");
  const isReordered = (conversation) =>
    resultsOf(conversation).some(({ results }) => results.some(({ call }, at) => call !== at));
  const isControl = ({ conversation }) =>
    !isReordered(conversation) && turnsOf(conversation).every(({ edits }) => edits.length === 0);
  const withCurrentEdit = (kind) =>
    exchanges.filter(({ conversation: { messages } }) =>
      messages
        .slice(messages.findLastIndex(({ role }) => role === "user"))
        .some(({ edits, signatures }) => signatures?.length > 0 && edits.at(-1)?.kind === kind),
    );

  function expectOfAll(chosen, check) {
    expect(chosen.length).toBeGreaterThan(0);
    for (const exchange of chosen) check(expect(rulesIn(exchange.http.request), exchange.http.request), exchange);
  }

  beforeAll(async () => {
    const simulator = await startSimulator();
    const providers = { simulated: { dialect, baseUrl: simulator.url + path, models: [model] } };
    await runProbes({ providers, env: {}, onExchange: (exchange) => exchanges.push(exchange) }).finally(
      simulator.close,
    );
  }, 60_000);

  test("are clean as controls, and --fix leaves them alone", () => {
    const controls = exchanges.filter(isControl);
    expect(controls.length).toBeGreaterThan(30);
    expectOfAll(controls, (rules, { http }) => {
      rules.toEqual([]);
      expect(fixText(http.request).text).toBe(http.request);
    });
  });

  test("have no problem whenever the simulator accepts them, and are taken for their dialect", () => {
    for (const { http, conversation } of exchanges.filter(({ refusal }) => !refusal)) {
      const report = lint(http.request, model);
      expect(report.problems, http.request).toEqual([]);
      if (conversation.tools) expect(report.dialect).toBe(dialect);
    }
  });

  test("get a warning when reordered, unless nothing but order pairs them", () => {
    expectOfAll(
      exchanges.filter(({ conversation }) => isReordered(conversation)),
      (rules, { http }) => {
        const hasIds = dialect !== "gemini" || http.request.includes('"id"');
        (hasIds ? rules : rules.not).toContain("warning: results-out-of-order");
      },
    );
  });

  if (whenUnsigned)
    test("are flagged when unsigned", () => {
      expectOfAll(withCurrentEdit("unsign"), (rules) => rules.toContain(whenUnsigned));
    });

  if (whenUnsigned === "signature-missing")
    test("are flagged with a dummy, and as the simulator's error says", () => {
      expectOfAll(withCurrentEdit("dummy-signature"), (rules) => rules.toContain("warning: signature-dummy"));
      expectOfAll(
        exchanges.filter(({ refusal }) => refusal?.kind === "signature-missing"),
        (_, { http }) => {
          const { kind, place } = explain(new TextDecoder().decode(http.reply), examine(http.request, model).history);
          const [{ message, path }] = lint(http.request, model).problems;
          expect(kind).toBe("signature-missing");
          if (dialect === "gemini") expect(`${path} ${message}`).toContain(place.path);
          else expect(place.note).toContain(path);
        },
      );
    });

  if (whenUnsigned && dialect === "gemini")
    test("are flagged and repaired when the signature is detached", () => {
      expectOfAll(withCurrentEdit("detach-signatures"), (rules, { http }) => {
        rules.toEqual(["signature-misplaced"]);
        expect(rulesIn(fixText(http.request).text)).toEqual([]);
      });
    });

  test("are flagged when a result is dropped or doubled", () => {
    const controls = exchanges.filter((exchange) => isControl(exchange) && !exchange.conversation.byReference);
    const replays = controls.filter(({ conversation }) => resultsOf(conversation).length > 0);
    expect(replays.length).toBeGreaterThan(10);
    for (const { conversation } of replays) {
      const [first] = resultsOf(conversation);
      const withResults = (results) => {
        const messages = conversation.messages.map((message) => (message === first ? { ...first, results } : message));
        const request = prepare(dialects[dialect], { ...conversation, messages }, model, false);
        return rulesIn(writeJson(dialects[dialect].encode(request)));
      };
      expect(withResults(first.results.slice(1))).toContain("result-missing");
      expect(withResults([...first.results, first.results[0]])).toEqual(["result-duplicate"]);
    }
  });
});
