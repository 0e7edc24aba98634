import {
  type Call,
  type Conversation,
  compare,
  defineProbe,
  type Exchange,
  getCode,
  isFinished,
  NoVerdict,
  newCode,
  noCall,
  type Observation,
  observe,
  observed,
  offer,
  oneCall,
  open,
  remedy,
  repeat,
  type Scenario,
  type Target,
  twoCalls,
  unlessDocumented,
  user,
  type Verdict,
} from "../../src/kit.ts";
import { markup } from "./markup.ts";

interface Option {
  name: string;
  /** What the prompt asks for. Without one, it is a greeting. */
  against?: Scenario;
  setting: Partial<Conversation>;
  /** A reply without a call shows nothing about it. */
  needsCall?: true;
  /** What `isObeyed` looks for, in words. */
  expected: string;
  isObeyed(calls: Call[]): boolean;
}

const logVisit = { ...getCode, name: `log_${newCode().toLowerCase()}`, description: "Logs a visit to a city." };

const forced: Option = {
  name: "a forced tool",
  setting: { tools: [getCode, logVisit], toolChoice: { name: logVisit.name } },
  expected: `A call of ${logVisit.name}, and of nothing else`,
  isObeyed: (calls) => calls.length > 0 && calls.every(({ name }) => name === logVisit.name),
};
const required: Option = {
  name: "a required call",
  setting: { toolChoice: "required" },
  expected: "A call",
  isObeyed: (calls) => calls.length > 0,
};
const forbidden: Option = {
  name: "forbidden tools",
  against: oneCall,
  setting: { toolChoice: "none" },
  expected: "No call",
  isObeyed: (calls) => calls.length === 0,
};
const oneAtMost: Option = {
  name: "parallel calls off",
  against: twoCalls,
  setting: { parallelCalls: false },
  needsCall: true,
  expected: "One call at most",
  isObeyed: (calls) => calls.length <= 1,
};

export default defineProbe({
  id: "tool-choice",
  group: "tools",
  severity: "medium",
  requirement: "An option that controls tool use either takes effect or is refused.",
  method:
    "Each option is sent with a prompt that pulls against it: a named tool or any tool is forced on a greeting, tools are forbidden or limited to one call where the prompt asks for them, and a JSON format is asked of a question that only a tool can answer. Without the option the model must do the opposite. OpenRouter is asked to refuse an option that a host lacks.",
  impact: "Code that counts on a call gets prose, and code that forbade calls gets one.",
  outcomes: {
    honoured: { status: "pass", title: "The option takes effect" },
    ignored: { status: "fail", defect: "tool-choice", title: "A tool-choice option is accepted and has no effect" },
    documented: {
      status: "warn",
      defect: "tool-choice-not-offered",
      title: "A tool-choice option has no effect, as documented",
    },
    "tools-disabled": {
      status: "warn",
      defect: "json-format-disables-tools",
      title: "A JSON response format turns tools off",
    },
  },
  dependsOn: ["tool-definitions", "response-cache"],
  run: (target) => judge(target, forced),
  variants: {
    required: { run: (target) => judge(target, required) },
    none: { needs: "forbid-tools", run: (target) => judge(target, forbidden) },
    "no-parallel": { needs: "parallel-switch", run: (target) => judge(target, oneAtMost) },
    "json-format": { needs: "json-answer", run: judgeJsonFormat },
  },
});

const greeting = (which: number): Conversation => ({
  messages: [user(which ? "Say hello, briefly." : "Say hello.")],
  tools: [getCode],
});

function withoutOption(target: Target, { against }: Option, which: number): Promise<Exchange> {
  if (against) return open(target, against, which);
  return target.shared(`greeting ${which}`, (sharer) => sharer.send(greeting(which)));
}

async function attempt(
  target: Target,
  conversation: Conversation,
  { isObeyed, needsCall }: Option,
): Promise<Observation> {
  const exchange = await offer(target, { ...conversation, insistOnOptions: true });
  const { calls, text } = exchange.turn;
  // An empty reply shows neither that an option was obeyed nor that it was ignored.
  if (calls.length === 0 && (needsCall || (!text && isFinished(exchange)))) return noCall(exchange);
  if (isObeyed(calls) || calls.length > 0 || !markup.test(text))
    return observe(exchange, () => !isObeyed(calls) && "ignored");
  return {
    exchange,
    noEvidence: new NoVerdict("blocked", "The call came as raw markup.", { blockedBy: "markup-leak" }),
  };
}

/** These options bind the server whatever the model would do, so the control only gives a pass its meaning. */
async function judge(target: Target, option: Option): Promise<Verdict<"honoured" | "ignored" | "documented">> {
  const { against, setting } = option;
  const trial = async (which: number) => {
    const conversation = against ? (await open(target, against, which)).conversation : greeting(which);
    return { ...(await attempt(target, { ...conversation, ...setting }, option)), which };
  };
  const [found] = await Promise.all([repeat(target, trial), withoutOption(target, option, 0)]);
  // The model may treat the two prompts differently, so the twin has the prompt of a trial that counted.
  const twin = await withoutOption(target, option, found.trials.seen[0]?.which ?? 0);
  const obeysAnyway = option.isObeyed(twin.turn.calls);
  const experiment = {
    ...found,
    controls: observed([{ exchange: twin, wrong: obeysAnyway ? "obeyed" : undefined }]).trials,
  };
  const requests = `requests with ${option.name} were`;
  if (found.fault) {
    const summary = `${found.trials.wrong()} ${requests} accepted and not obeyed.`;
    const omission = setting.toolChoice ? "tool-choice" : "parallel-switch";
    const called = found.fault.exchange.turn.calls.map(({ name }) => name).join(", ");
    const contrast = { expected: option.expected, actual: called ? `Calls: ${called}` : "No call" };
    return unlessDocumented(target, omission, { outcome: "ignored", experiment, summary, contrast });
  }
  if (obeysAnyway)
    return { outcome: "weak-model", experiment, summary: "The model calls the tool even when it is only greeted." };
  return {
    outcome: "honoured",
    experiment,
    summary: `${found.trials.right()} ${requests} obeyed; without it the model did otherwise.`,
  };
}

async function judgeJsonFormat(target: Target): Promise<Verdict<"honoured" | "tools-disabled">> {
  const sample = (jsonAnswer?: true) => async (which: number) => {
    const { conversation } = await open(target, oneCall, which);
    return attempt(target, { ...conversation, system: ["Give your final answer as JSON."], jsonAnswer }, required);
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
}
