import {
  type Conversation,
  citiesOf,
  compare,
  defineProbe,
  deliver,
  everyLabel,
  extend,
  forEachCall,
  label,
  NoVerdict,
  newCode,
  observe,
  oneCall,
  openOrScript,
  ownReplay,
  recalls,
  remedy,
  replay,
  type Scenario,
  threeCalls,
  user,
  withLabels,
  withoutReasoning,
} from "../../src/kit.ts";
import { textParts } from "./screens.ts";

const withFailure: Scenario = {
  ...threeCalls,
  name: "three, one failing",
  prompt: (names) =>
    `${threeCalls.prompt(names)}\nWrite FAILED in place of the code of any call whose result is an error.`,
};

export default defineProbe({
  id: "tool-result",
  group: "tools",
  severity: "critical",
  requirement: "All of a tool result reaches the model.",
  method:
    "A result carries a value that the model is asked for: as one string, in the second of two text parts, or as an error flag. The controls put the value in a user message, in one string, or in words. A loss is checked against the reported input tokens.",
  impact: "The model answers as if the tool had returned nothing, less, or success, and often makes up the rest.",
  outcomes: {
    delivered: { status: "pass", title: "Tool results reach the model" },
    dropped: { status: "fail", defect: "tool-result", title: "Tool results never reach the model" },
    "part-lost": {
      status: "fail",
      defect: "result-parts-lost",
      title: "A tool result sent as text parts is lost, whole or in part",
    },
    "flag-lost": { status: "warn", defect: "error-flag-lost", title: "A result's error flag has no effect" },
  },
  dependsOn: ["response-cache"],
  run: (target) =>
    deliver(target, {
      slots: { code: "the result" },
      trial: async ({ code }, which) => replay(await openOrScript(target, oneCall, which), [code]),
      twin: ({ code }): Conversation => ({ messages: [user(`${label("Amber", code)} List ${everyLabel}`)] }),
      twinIs: "with it in a user message",
      screen: ownReplay,
      needsProof: true,
      refused({ message }) {
        throw new NoVerdict("replay-refused", `The unchanged replay was refused: ${message}`);
      },
      arrived: "delivered",
      lost: "dropped",
    }),
  variants: {
    parts: {
      needs: "result-parts",
      run(target) {
        const parts = (values: { first: string; second: string }) => [
          `${values.first}\n`,
          label("Birch", values.second),
        ];
        return deliver(target, {
          slots: { first: "the first text part", second: "the second text part" },
          trial: async (values, which) => replay(await openOrScript(target, withLabels, which), [parts(values)]),
          twin: async (values, which) =>
            replay(await openOrScript(target, withLabels, which), [parts(values).join("")]),
          twinIs: "with one string",
          screen: textParts,
          remedy: "string-result",
          arrived: "delivered",
          lost: "part-lost",
        });
      },
    },
    "error-flag": {
      needs: "result-error-flag",
      async run(target) {
        let draws = 0;
        const sample = (inWords: boolean) => async (which: number) => {
          const calls = await openOrScript(target, withFailure, which);
          const { conversation, turn } = calls;
          const failed = draws++ % 3;
          const codes = citiesOf(calls).map(newCode);
          const results = forEachCall(calls, codes).map((code, call) => {
            if (code !== codes[failed]) return { call, content: code };
            return inWords ? { call, content: "FAILED" } : { call, content: code, isError: true as const };
          });
          return observe(await target.send(extend(conversation, turn, { role: "results", results })), (exchange) => {
            const onlyOthers = codes.every((code, city) => recalls(exchange, code) === (city !== failed));
            return !(onlyOthers && /failed/i.test(withoutReasoning(exchange.turn.text))) && "flag-lost";
          });
        };
        // A guess is right one time in three, so five trials keep it under one in a hundred.
        const experiment = await compare(
          { ...target, trials: Math.max(target.trials, 5) },
          { trial: sample(false), control: sample(true) },
        );
        const { trials, controls, fault } = experiment;
        const summary = `${trials.right()} answers named the flagged call`;
        if (!fault) return { outcome: "delivered", experiment, summary: `${summary}.` };
        return {
          outcome: "flag-lost",
          experiment,
          remedies: [remedy("error-in-words", true)],
          summary: `${summary}; ${controls.right()} did when the result said so in words.`,
          cause: "The server or the model.",
        };
      },
    },
  },
});
