import {
  type Call,
  type Conversation,
  compare,
  defineProbe,
  getCode,
  NoVerdict,
  newCode,
  type Observation,
  observe,
  observed,
  oneCall,
  open,
  remedy,
  repeat,
  type Target,
  twoCalls,
  user,
  type Verdict,
} from "../../src/kit.ts";

import { markup } from "./markup.ts";

export default defineProbe({
  id: "tool-choice",
  group: "tools",
  severity: "medium",
  requirement: "An option that controls tool use either takes effect or is refused.",
  method:
    "Each option is sent with a prompt that pulls against it: a named tool or any tool is forced on a greeting, tools are forbidden or limited to one call where the prompt asks for them, and a JSON format is asked of a question that only a tool can answer. Without the option the model must do the opposite.",
  impact: "Code that counts on a call gets prose, and code that forbade calls gets one.",
  outcomes: {
    honoured: { status: "pass", title: "The option takes effect" },
    ignored: { status: "fail", title: "A tool-choice option is accepted and has no effect" },
    "tools-disabled": { status: "warn", title: "A JSON response format turns tools off" },
  },
  async run(target) {
    const name = `log_${newCode().toLowerCase()}`;
    const tools = [getCode, { ...getCode, name, description: "Logs a visit to a city." }];
    const forced = (which: number) => ({ ...greeting(which), tools, toolChoice: { name } });
    return judge(
      target,
      "a forced tool",
      await unforced(target),
      forced,
      (calls) => calls.length > 0 && calls.every((call) => call.name === name),
    );
  },
  variants: {
    required: {
      run: async (target) =>
        judge(
          target,
          "a required call",
          await unforced(target),
          (which) => ({ ...greeting(which), toolChoice: "required" }),
          (calls) => calls.length > 0,
        ),
    },
    none: {
      needs: "forbid-tools",
      async run(target) {
        const forbidden = async (which: number) => ({
          ...(await open(target, oneCall, which)).conversation,
          toolChoice: "none" as const,
        });
        return judge(
          target,
          "forbidden tools",
          { exchange: await open(target, oneCall) },
          forbidden,
          (calls) => calls.length === 0,
        );
      },
    },
    "no-parallel": {
      needs: "parallel-switch",
      async run(target) {
        const limited = async (which: number) => ({
          ...(await open(target, twoCalls, which)).conversation,
          parallelCalls: false as const,
        });
        return judge(
          target,
          "parallel calls off",
          { exchange: await open(target, twoCalls) },
          limited,
          (calls) => calls.length <= 1,
        );
      },
    },
    "json-format": {
      needs: "json-answer",
      async run(target) {
        const sample = (jsonAnswer?: true) => async (which: number) => {
          const { conversation } = await open(target, oneCall, which);
          return attempt(
            target,
            { ...conversation, system: ["Give your final answer as JSON."], jsonAnswer },
            (calls) => calls.length > 0,
          );
        };
        const experiment = await compare(target, { trial: sample(true), control: sample() });
        const { trials, controls, fault } = experiment;
        const summary = `${trials.right()} requests with a JSON format got the call`;
        if (!fault) return { outcome: "honoured", experiment, summary: `${summary}.` };
        const remedies = [remedy("no-json-format", true)];
        return {
          outcome: "tools-disabled",
          experiment,
          remedies,
          summary: `${summary}; ${controls.right()} without it did.`,
        };
      },
    },
  },
});

const greeting = (which: number): Conversation => ({
  messages: [user(which ? "Say hello, briefly." : "Say hello.")],
  tools: [getCode],
});

async function unforced(target: Target): Promise<Observation> {
  const exchange = await target.shared("greeting", (sharer) => sharer.send(greeting(0)));
  return { exchange, wrong: exchange.turn.calls.length > 0 ? "called" : undefined };
}

async function attempt(
  target: Target,
  conversation: Conversation,
  obeys: (calls: Call[]) => boolean,
): Promise<Observation> {
  const exchange = await target.send(conversation);
  if (exchange.refusal?.kind === "refused") throw new NoVerdict("unsupported", `Refused: ${exchange.refusal.message}`);
  if (!obeys(exchange.turn.calls) && exchange.turn.calls.length === 0 && markup.test(exchange.turn.text)) {
    const noEvidence = new NoVerdict("blocked", "The call came as raw markup.", { blockedBy: "markup-leak" });
    return { exchange, noEvidence };
  }
  return observe(exchange, ({ turn }) => !obeys(turn.calls) && "ignored");
}

/** These options bind the server whatever the model would do, so the control only gives a pass its meaning. */
async function judge(
  target: Target,
  option: string,
  control: Observation,
  request: (which: number) => Conversation | Promise<Conversation>,
  obeys: (calls: Call[]) => boolean,
): Promise<Verdict<"honoured" | "ignored">> {
  const found = await repeat(target, async (which) => attempt(target, await request(which), obeys));
  const experiment = { ...found, controls: observed([control]).trials };
  const requests = `requests with ${option}`;
  if (found.fault)
    return {
      outcome: "ignored",
      experiment,
      summary: `${found.trials.wrong()} ${requests} were accepted and not obeyed.`,
    };
  if (control.wrong)
    return { outcome: "weak-model", experiment, summary: "The model calls a tool even when it is only greeted." };
  return {
    outcome: "honoured",
    experiment,
    summary: `${found.trials.right()} ${requests} were obeyed; without it the model did otherwise.`,
  };
}
