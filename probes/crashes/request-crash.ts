import {
  attemptOpening,
  breakageIn,
  type Conversation,
  cities,
  defineProbe,
  type Exchange,
  getCode,
  isCrash,
  observed,
  oneCall,
  type Target,
  turnsOf,
  twoCalls,
  user,
} from "../../src/kit.ts";
import { breaksSteadily, byTrouble, isWhole } from "./steady.ts";

export default defineProbe({
  id: "request-crash",
  group: "tools",
  severity: "high",
  requirement: "A valid request gets a whole reply or an open refusal.",
  method:
    "The replies that the other probes received are searched for server errors and for cut, empty or unreadable replies. A request that got one is made plainer step by step until it works, and both forms are sent seven times. The original must break every time, and the plainer one never. An empty reply counts only on two prompts, and not where the model may have chosen it.",
  impact: "Clients take it for an outage and retry, and the request never succeeds.",
  outcomes: {
    served: { status: "pass", title: "No kind of request steadily breaks" },
    "server-error": { status: "fail", defect: "request-crash", title: "A valid request steadily gets a server error" },
    "wrapped-refusal": { status: "fail", defect: "refusal-wrapped", title: "A refusal comes as a server error" },
    broken: { status: "fail", defect: "reply-broken", title: "One kind of reply is steadily cut, empty or unreadable" },
    silent: { status: "warn", defect: "reply-broken", title: "Replies to requests with tools are empty" },
  },
  passive: true,
  async run(target) {
    await attemptOpening(target, twoCalls, 0);
    const received = [false, true].flatMap((streamed) => target.inMode(streamed).received());

    for (const group of byTrouble(received.filter(isBroken))) {
      const suspects = oneForEachPrompt(group);
      const [first] = suspects;
      // One prompt can be unlucky for a model, but no model can cause a crash.
      if (!first || (suspects.length < 2 && !isCrash(first))) continue;
      const sender = target.inMode(first.streamed);
      const change = await changeThatMends(sender, first.conversation);
      // What breaks only in a stream is for stream-crash to report.
      if (!change || (change === otherMode && first.streamed)) continue;
      const pairs = suspects.slice(0, isCrash(first) ? 1 : 2).map(({ conversation }) => ({
        trial: { target: sender, conversation },
        twin: twinOf(sender, conversation, change),
      }));
      const experiment = await breaksSteadily(pairs, isBroken);
      if (!experiment) continue;
      const crash = first.refusal?.crash;
      const summary = `Of one kind of request, ${experiment.summary}; ${experiment.controls.right()} worked ${change.named}.`;
      if (!crash && change === withoutTools) {
        const cause = "The model, or a tool-call parser that swallows what it writes.";
        return { outcome: "silent", experiment, summary, cause };
      }
      return {
        outcome: crash === "server-error" || crash === "wrapped-refusal" ? crash : "broken",
        experiment,
        summary,
        cause: `${crash ? "The server" : "The server or its chat template"}: the same request works ${change.named}.`,
      };
    }

    const experiment = observed(received.filter(isWhole).map((exchange) => ({ exchange })));
    if (!experiment.trials.seen.length) return { outcome: "thin-evidence", summary: "No reply was whole." };
    return { outcome: "served", experiment, summary: `${experiment.trials.right()} replies were whole.` };
  },
});

/** A model that stops at once is still counted the marker that ends its turn. */
const endMarkerTokens = 3;

function isBroken(exchange: Exchange): boolean {
  if (breakageIn(exchange) !== "empty") return isCrash(exchange);
  const { conversation, turn, outputTokens = 0, reasoningTokens } = exchange;
  const mayHaveThought = turn.reasoning !== "" || turn.signatures.length > 0;
  const written = outputTokens - (reasoningTokens ?? (mayHaveThought ? outputTokens : 0));
  // Where the counts say nothing, silence in place of a call may be the model's choice.
  return written > 0 ? written > endMarkerTokens : turnsOf(conversation).length > 0;
}

function oneForEachPrompt(exchanges: Exchange[]): Exchange[] {
  const promptOf = ({ conversation }: Exchange) => JSON.stringify(conversation.messages[0]);
  const inOneMode = exchanges.filter(({ streamed }) => streamed === exchanges[0]?.streamed);
  return inOneMode.filter((one, at) => inOneMode.findIndex((other) => promptOf(other) === promptOf(one)) === at);
}

interface Change {
  /** To end a sentence. */
  named: string;
  apply(conversation: Conversation): Conversation;
}

const otherMode: Change = { named: "in the other stream mode", apply: (conversation) => conversation };
const withoutTools: Change = { named: "without tools", apply: ({ messages }) => ({ messages: messages.slice(0, 1) }) };

/** From the smallest change to the largest, so that the first that works says most about the cause. */
const plainer: Change[] = [
  { named: "without its options", apply: ({ system, messages, tools }) => ({ system, messages, tools }) },
  {
    named: "with a plain schema for the tools' parameters",
    apply: (each) => ({ ...each, tools: each.tools?.map((tool) => ({ ...tool, parameters: getCode.parameters })) }),
  },
  {
    named: "without its system text",
    apply: (each) => ({ ...each, system: undefined, messages: each.messages.filter(({ role }) => role !== "system") }),
  },
  { named: "with its first message alone", apply: (each) => ({ ...each, messages: each.messages.slice(0, 1) }) },
  {
    named: "with a plain prompt for one call",
    apply: () => ({ messages: [user(oneCall.prompt(cities(1, 0)))], tools: [getCode] }),
  },
  withoutTools,
];

function twinOf(sender: Target, conversation: Conversation, change: Change) {
  const target = change === otherMode ? sender.inMode(!sender.streamed) : sender;
  return { target, conversation: change.apply(conversation) };
}

async function changeThatMends(sender: Target, broken: Conversation): Promise<Change | undefined> {
  const fields = (conversation: Conversation) =>
    JSON.stringify(
      Object.entries(conversation)
        .filter(([, value]) => value)
        .sort(),
    );
  const applicable = plainer.filter(({ apply }) => fields(apply(broken)) !== fields(broken));
  for (const change of [otherMode, ...applicable]) {
    const { target, conversation } = twinOf(sender, broken, change);
    if (isWhole(await target.send(conversation))) return change;
  }
  return undefined;
}
