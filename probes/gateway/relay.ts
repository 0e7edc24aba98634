import {
  type Difference,
  defineProbe,
  differenceText,
  type Exchange,
  NoVerdict,
  observed,
  type Subject,
  type Target,
  turnsOf,
  type Verdict,
} from "../../src/kit.ts";

const outcomes = {
  intact: { status: "pass", title: "It comes out of the gateway as it went in" },
  "content-lost": { status: "fail", defect: "relay-content-lost", title: "Part of a request is lost" },
  "ids-shared": { status: "fail", defect: "relay-ids-shared", title: "Parallel calls are given one id" },
  "option-dropped": { status: "fail", defect: "relay-option-dropped", title: "An option is dropped" },
  "option-lacking": {
    status: "warn",
    defect: "relay-option-lacking",
    title: "An option that the upstream lacks is accepted",
  },
  "reply-changed": { status: "fail", defect: "relay-reply-changed", title: "Part of a reply is lost or changed" },
  "silent-retry": {
    status: "fail",
    defect: "signature-silent-retry",
    title: "A refused request is sent again with the dummy signature, or without its reasoning",
  },
  "signature-replaced": {
    status: "fail",
    defect: "signature-replaced",
    title: "A valid signature is replaced by the dummy",
  },
  "reasoning-lost": {
    status: "warn",
    defect: "relay-reasoning-lost",
    title: "Reasoning does not get back to the upstream",
  },
} as const;
type Outcome = keyof typeof outcomes;

/** One thing to follow through the gateway. */
interface Watch {
  /** The exchanges that can show it, and their name in a sentence. */
  concerns(exchange: Exchange): unknown;
  named: string;
  /** The gravest first. */
  faults: [Outcome, (difference: Difference, exchange: Exchange) => boolean][];
}

const about =
  (...subjects: Subject[]) =>
  ({ subject, lacking }: Difference) =>
    subjects.includes(subject) && !lacking;

/** A result that went with its call is that call's loss, and an option that went with the tools is theirs. */
const unlessLost =
  (whole: Subject, isFault: (difference: Difference) => boolean) =>
  (difference: Difference, { relay }: Exchange) =>
    isFault(difference) && !relay?.differences.some(about(whole));

const hasCalls = ({ conversation }: Exchange) => turnsOf(conversation).some(({ calls }) => calls.length > 0);
const isSigned = ({ conversation }: Exchange) => turnsOf(conversation).some(({ signatures }) => signatures.length > 0);

const watches: Record<string, Watch> = {
  system: {
    named: "requests with system text",
    concerns: ({ conversation }) => conversation.system ?? conversation.messages.some(({ role }) => role === "system"),
    faults: [["content-lost", about("system")]],
  },
  tools: {
    named: "requests with tools",
    concerns: ({ conversation }) => conversation.tools,
    faults: [["content-lost", about("tools")]],
  },
  calls: {
    named: "requests with earlier calls",
    concerns: hasCalls,
    faults: [
      ["ids-shared", about("call-ids")],
      ["content-lost", about("calls")],
    ],
  },
  results: {
    named: "requests with results",
    concerns: hasCalls,
    faults: [["content-lost", unlessLost("calls", about("results"))]],
  },
  options: {
    named: "requests with a tool option or a token cap",
    concerns: ({ conversation: each }) => each.toolChoice ?? each.maxTokens ?? each.parallelCalls === false,
    faults: [
      ["option-dropped", about("token-cap")],
      ["option-dropped", unlessLost("tools", about("tool-choice", "parallel-switch"))],
    ],
  },
  "json-format": {
    named: "requests for a JSON answer",
    concerns: ({ conversation }) => conversation.jsonAnswer,
    faults: [
      ["option-dropped", about("json-answer")],
      ["option-lacking", ({ subject }) => subject === "json-answer"],
    ],
  },
  reasoning: {
    named: "accepted replays",
    concerns: (exchange) => hasCalls(exchange) && !exchange.refusal,
    faults: [
      [
        "signature-replaced",
        (each, exchange) => each.subject === "signature" && isSigned(exchange) && /dummy/.test(each.received),
      ],
      ["reasoning-lost", about("signature", "reasoning")],
    ],
  },
  retries: {
    named: "requests that the upstream refused",
    concerns: ({ relay }) => relay?.hops.some(({ status }) => status >= 400),
    faults: [["silent-retry", about("retry")]],
  },
  replies: {
    named: "replies",
    concerns: ({ refusal }) => !refusal,
    faults: [["reply-changed", about("reply-calls", "reply-text")]],
  },
};

const text: Watch = { named: "requests", concerns: () => true, faults: [["content-lost", about("text")]] };

export default defineProbe({
  id: "relay",
  group: "gateway",
  severity: "high",
  requirement: "What goes into a gateway comes out of it, in both directions.",
  method:
    "It runs only with --simulate-upstream, and sends nothing. Each request of the other probes is compared with what the gateway sent upstream, and each reply with what the upstream gave. A gateway may add, move, join and wrap. A loss that another probe has found is left to that probe.",
  impact: "The model works from part of the conversation, or without its reasoning, and nothing says so.",
  outcomes,
  passive: true,
  readsRelays: true,
  run: async (target) => judge(target, text),
  variants: Object.fromEntries(
    Object.entries(watches).map(([name, watch]) => [
      name,
      {
        needs: name === "json-format" ? ("json-answer" as const) : undefined,
        run: async (target: Target) => judge(target, watch),
      },
    ]),
  ),
});

function judge(target: Target, { concerns, named, faults }: Watch): Verdict<Outcome> {
  const received = [false, true].flatMap((streamed) => target.inMode(streamed).received());
  const relayed = received.filter((exchange) => exchange.relay?.hops.length && concerns(exchange));
  if (relayed.length === 0) throw new NoVerdict("not-applicable", `There were no ${named}.`);

  for (const [outcome, isFault] of faults) {
    const faultsIn = (exchange: Exchange) =>
      exchange.relay?.differences.filter((each) => isFault(each, exchange)) ?? [];
    // The best evidence is a request that canary did not tamper with.
    const faulty = relayed.filter((exchange) => faultsIn(exchange).length > 0).sort((a, b) => editsIn(a) - editsIn(b));
    const differences = faulty.slice(0, 1).flatMap(faultsIn);
    const [first] = differences;
    if (!first) continue;
    const experiment = observed(faulty.map((exchange) => ({ exchange, wrong: outcome })));
    const summary = `In ${faulty.length} of ${relayed.length} ${named}, such as this: ${differenceText(first)}.`;
    return { outcome, experiment, summary, differences };
  }
  const experiment = observed(relayed.map((exchange) => ({ exchange })));
  return { outcome: "intact", experiment, summary: `${experiment.trials.right()} ${named} lost nothing on the way.` };
}

const editsIn = ({ conversation }: Exchange): number => turnsOf(conversation).flatMap(({ edits }) => edits).length;
