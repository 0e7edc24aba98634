import {
  type Call,
  type Conversation,
  checkTokens,
  compare,
  defineProbe,
  deliver,
  type Exchange,
  filler,
  NoVerdict,
  newCode,
  noCall,
  observe,
  offer,
  remedy,
  repeat,
  replay,
  type Target,
  type Tool,
  user,
  type Verdict,
} from "../../src/kit.ts";
import { askToStore, storeTool } from "./store.ts";

const freeform: Tool = { ...storeTool, parameters: {}, freeform: true };
const task = "Call the store tool once, and reply with its result when that has come back. Call it with exactly";

const askFreeform = (): Conversation => ({
  messages: [user(`${task} this input:\n+say "${newCode()}"\n-end`)],
  tools: [freeform],
});

function askFunction(): Conversation {
  const values = { text: newCode() };
  return { ...askToStore(values), messages: [user(`${task} these arguments:\n${JSON.stringify(values)}`)] };
}

export default defineProbe({
  id: "freeform-tool",
  group: "tools",
  severity: "high",
  requirement: "A free-form tool is called with its raw input, and its result reaches the model.",
  method:
    "The model is asked to pass two lines to a tool of the type custom, and the call is answered. The control declares the tool as a function. A missing call counts only if the reported input tokens show that the tool was dropped.",
  impact: "Codex edits files through such a tool, so its patches fail or are never made.",
  outcomes: {
    works: { status: "pass", title: "Free-form tools work" },
    "as-function": {
      status: "fail",
      defect: "freeform-as-function",
      title: "A call to a free-form tool comes back as a function call",
    },
    wrapped: { status: "warn", defect: "freeform-wrapped", title: "A free-form tool's input comes wrapped in JSON" },
    "input-lost": { status: "warn", defect: "freeform-lost", title: "A free-form call has no input" },
    "tool-dropped": { status: "fail", defect: "freeform-lost", title: "Free-form tools never reach the model" },
    "result-lost": { status: "fail", defect: "freeform-lost", title: "A free-form tool's result is lost" },
    "replay-rejected": { status: "fail", defect: "freeform-lost", title: "A free-form call cannot be replayed" },
  },
  needs: "freeform-tools",
  dependsOn: ["tool-result", "valid-history", "call-ids-refused", "response-cache"],
  async run(target) {
    const verdict = await judgeCall(target);
    if (verdict.outcome !== "works") return verdict;
    const answered =
      (ask: () => Conversation) =>
      async ({ code }: { code: string }, which: number) => {
        for (const attempt of [which, which + 2, which + 4]) {
          const opening = await opened(target, ask, attempt);
          if (opening.turn.calls.length === 1) return replay(opening, [code]);
        }
        throw new NoVerdict("no-tool-call", "The model did not make the call in 3 tries.");
      };
    return deliver(target, {
      slots: { code: "the free-form tool's result" },
      trial: answered(askFreeform),
      twin: answered(askFunction),
      twinIs: "with a function",
      remedy: "function-tool",
      needsProof: true,
      arrived: "works",
      lost: "result-lost",
      refused: () => "replay-rejected",
    });
  },
  variants: { streamed: { needs: "freeform-tools", streamed: true, run: judgeCall } },
});

const opened = (target: Target, ask: () => Conversation, attempt: number): Promise<Exchange> =>
  target.shared(`${ask.name} ${attempt}`, (sharer) => offer(sharer, ask()));

function attempts(target: Target, ask: () => Conversation): () => Promise<Exchange> {
  let attempt = 0;
  return () => opened(target, ask, attempt++);
}

const damage = {
  "as-function": "came back as function calls",
  wrapped: "had their input wrapped in a JSON object",
  "input-lost": "had no input",
};
type Outcome = "works" | "tool-dropped" | keyof typeof damage;

function damageIn({ freeform, argumentsText, arguments: input }: Call): keyof typeof damage | false {
  if (!freeform) return "as-function";
  if (argumentsText === "") return "input-lost";
  return input !== undefined && "wrapped";
}

async function judgeCall(target: Target): Promise<Verdict<Outcome>> {
  const first = await opened(target, askFreeform, 0);
  const dropped = first.turn.calls.length === 0 && (await judgeSilence(target, first));
  if (dropped) return dropped;

  const next = attempts(target, askFreeform);
  const experiment = await repeat(target, async () => {
    const exchange = await next();
    const [made] = exchange.turn.calls;
    return made ? observe(exchange, () => damageIn(made)) : noCall(exchange);
  });
  const { trials, fault } = experiment;
  if (!fault) return { outcome: "works", experiment, summary: `${trials.right()} calls had the tool's raw input.` };
  const outcome = fault.wrong as keyof typeof damage;
  if (outcome === "as-function")
    return {
      outcome,
      experiment,
      summary: `${trials.wrong(outcome)} calls ${damage[outcome]}.`,
      cause: "The server: it chooses the item's type.",
    };

  // A model could write such an input, though hardly every time.
  await trials.fill(7);
  const summary = `${trials.wrong(outcome)} calls ${damage[outcome]}.`;
  if (trials.seen.some(({ wrong }) => wrong !== outcome)) return { outcome: "thin-evidence", experiment, summary };
  return { outcome, experiment, summary, cause: "The server or the model." };
}

/** A verdict if the model made no call because it was never shown the tool. */
async function judgeSilence(target: Target, base: Exchange): Promise<Verdict<"tool-dropped"> | undefined> {
  const tools = [{ ...freeform, description: `${freeform.description} ${filler(150)}` }];
  if ((await checkTokens(target, { base, padded: { ...base.conversation, tools } })) !== "dropped") return undefined;
  const sample = (next: () => Promise<Exchange>) => async () =>
    observe(await next(), ({ turn }) => turn.calls.length === 0 && "no-call");
  const experiment = await compare(target, {
    trial: sample(attempts(target, askFreeform)),
    control: sample(attempts(target, askFunction)),
  });
  const { trials, controls, fault } = experiment;
  return (
    fault && {
      outcome: "tool-dropped",
      experiment,
      summary: `${trials.wrong()} replies lacked the call; ${controls.right()} had it when the tool was a function.`,
      cause: "The server: a longer description of the tool leaves the reported input tokens as they were.",
      remedies: [remedy("function-tool", true)],
    }
  );
}
