import {
  attemptOpening,
  type Conversation,
  checkTokens,
  defineProbe,
  deliver,
  type Exchange,
  everyLabel,
  filler,
  getCode,
  label,
  NoVerdict,
  type Target,
  type Tool,
  twoCalls,
  user,
  type Verdict,
} from "../../src/kit.ts";
import { alreadySeen, quotes } from "./seen.ts";

export default defineProbe({
  id: "tool-definitions",
  group: "tools",
  severity: "critical",
  requirement: "The tools and their parameters reach the model.",
  method:
    "A call with a value that only its schema held settles it. If no reply of the run has a call, even a forced one, a value is put in a tool's description, and in the control in the user's message. Otherwise it is a parameter's only allowed value, and in the control the prompt spells out the arguments. Either loss also needs a flat count of input tokens.",
  impact: "The model answers in prose for ever, or calls tools with arguments that it guessed.",
  outcomes: {
    delivered: { status: "pass", title: "The tools and their parameters reach the model" },
    "tools-lost": { status: "fail", defect: "tool-definitions", title: "The tools never reach the model" },
    "parameters-lost": {
      status: "fail",
      defect: "tool-parameters-lost",
      title: "A tool's parameters never reach the model",
    },
  },
  passive: true,
  async run(target) {
    const fromSchema = quotes(({ tools }) => tools?.map(({ parameters }) => parameters));
    const seen = alreadySeen(target, fromSchema, "held a value from a tool's schema");
    return seen ?? ((await everCalls(target)) ? judgeParameters(target) : judgeTools(target));
  },
});

const hasCall = ({ turn }: Exchange) => turn.calls.length > 0;

async function everCalls(target: Target): Promise<boolean> {
  const { conversation } = await attemptOpening(target, twoCalls, 0);
  if ([false, true].some((streamed) => target.inMode(streamed).received().some(hasCall))) return true;
  return hasCall(await target.send({ ...conversation, toolChoice: "required" }));
}

async function judgeTools(target: Target): Promise<Verdict<"tools-lost">> {
  const question = (which: number) =>
    `${which ? "Please list" : "List"} ${everyLabel} Look in the descriptions of your tools too.`;
  const verdict = await deliver(target, {
    slots: { value: "a tool's description" },
    trial: ({ value }, which) => ({
      messages: [user(question(which))],
      tools: [{ ...getCode, description: `${getCode.description} ${label("Amber", value)}` }],
    }),
    twin: ({ value }, which) => ({ messages: [user(`${label("Amber", value)} ${question(which)}`)], tools: [getCode] }),
    twinIs: "with it in the user's message",
    needsProof: true,
    arrived: "no-tool-call",
    lost: "tools-lost",
  });
  if (verdict.outcome === "no-tool-call" || target.received().some(hasCall))
    throw new NoVerdict("no-tool-call", "The model is shown the tools, and does not call them.");
  return { ...verdict, summary: `No reply of the run held a call. ${verdict.summary}` };
}

const getItem = (value: string): Tool => ({
  name: "get_item",
  description: "Fetches an item.",
  parameters: { type: "object", properties: { shelf: { type: "string", enum: [value] } }, required: ["shelf"] },
});

async function judgeParameters(target: Target): Promise<Verdict<"delivered" | "parameters-lost">> {
  const ask = (task: string, tool: Tool, which: number): Conversation => ({
    messages: [user(`${which ? "Do not explain. " : ""}Call the get_item tool once ${task}`)],
    tools: [tool],
  });
  const verdict = await deliver(target, {
    slots: { value: "a tool's parameters" },
    trial: ({ value }, which) => ask("and give its parameter the only allowed value.", getItem(value), which),
    twin: ({ value }, which) => ask(`with exactly these arguments: {"shelf":"${value}"}`, getItem(value), which),
    twinIs: "with the arguments in the prompt",
    needsProof: true,
    arrived: "delivered",
    lost: "parameters-lost",
  });
  const base = verdict.experiment?.fault?.exchange;
  if (verdict.outcome !== "parameters-lost" || !base || target.exact) return verdict;

  // A gateway that counts no part of a tool says nothing about its parameters.
  const tools = base.conversation.tools?.map((tool) => ({
    ...tool,
    description: `${tool.description} ${filler(150)}`,
  }));
  if ((await checkTokens(target, { base, padded: { ...base.conversation, tools } })) === "counted") return verdict;
  const summary = `${verdict.summary} The token counts leave the tools out, so they do not show whether the model got it.`;
  return { outcome: "thin-evidence", experiment: verdict.experiment, summary };
}
