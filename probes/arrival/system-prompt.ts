import { defineProbe, deliver, everyLabel, label, user } from "../../src/kit.ts";
import { alreadySeen, quotes } from "./seen.ts";

const question = (which: number) => `${which ? "Please list" : "List"} ${everyLabel}`;

export default defineProbe({
  id: "system-prompt",
  group: "tools",
  severity: "critical",
  requirement: "The system prompt reaches the model.",
  method:
    "Unless another reply has already quoted its system text, a value is put in the only system message and the model is asked for it. The control has it in the user's message, and a loss is checked against the reported input tokens.",
  impact: "The agent works without its instructions and its rules, in a normal 200.",
  outcomes: {
    delivered: { status: "pass", title: "The system prompt reaches the model" },
    dropped: { status: "fail", defect: "system-prompt", title: "The system prompt never reaches the model" },
  },
  passive: true,
  run: async (target) =>
    alreadySeen(
      target,
      quotes(({ system }) => system),
      "held a value from the system text",
    ) ??
    deliver(target, {
      slots: { value: "the system prompt" },
      trial: ({ value }, which) => ({ system: [label("Amber", value)], messages: [user(question(which))] }),
      twin: ({ value }, which) => ({ messages: [user(`${label("Amber", value)} ${question(which)}`)] }),
      twinIs: "with it in the user's message",
      arrived: "delivered",
      lost: "dropped",
    }),
});
