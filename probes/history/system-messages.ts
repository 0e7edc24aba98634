import { defineProbe, deliver, everyLabel, label, type Message, type Target, user } from "../../src/kit.ts";

const question = user(`List ${everyLabel}`);
const lead = user("I have a question about the labels.");

export default defineProbe({
  id: "system-messages",
  group: "tools",
  severity: "high",
  requirement: "Every system message reaches the model.",
  method:
    "Two opening system messages hold a value each; in the variant late, one comes in mid-conversation, and in trailing after the question. The control has one opening system message, and a loss is checked against the reported input tokens. Merging them is fine.",
  impact: "Agents that build their instructions from several system messages silently lose some of them.",
  outcomes: {
    delivered: { status: "pass", title: "Every system message reaches the model" },
    dropped: { status: "fail", defect: "system-messages", title: "System messages are lost when there are several" },
  },
  dependsOn: ["system-prompt"],
  run: (target) =>
    deliver(target, {
      slots: { first: "the first system message", second: "the second system message" },
      trial: ({ first, second }) => ({ system: [label("Amber", first), label("Birch", second)], messages: [question] }),
      twin: ({ first, second }) => ({
        system: [`${label("Amber", first)}\n${label("Birch", second)}`],
        messages: [question],
      }),
      twinIs: "with one system message",
      remedy: "merge-system",
      arrived: "delivered",
      lost: "dropped",
    }),
  variants: {
    late: { needs: "late-system", run: (target) => judgeLater(target, (later) => [lead, later, question]) },
    trailing: { needs: "trailing-system", run: (target) => judgeLater(target, (later) => [question, later]) },
  },
});

function judgeLater(target: Target, around: (later: Message) => Message[]) {
  return deliver(target, {
    slots: { first: "the opening system message", late: "the later system message" },
    trial: ({ first, late }) => ({
      system: [label("Amber", first)],
      messages: around({ role: "system", text: label("Birch", late) }),
    }),
    twin: ({ first, late }) => ({
      system: [`${label("Amber", first)}\n${label("Birch", late)}`],
      messages: [question],
    }),
    twinIs: "with one system message",
    remedy: "merge-system",
    arrived: "delivered",
    lost: "dropped",
  });
}
