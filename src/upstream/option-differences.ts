import type { Difference, Subject } from "../conversation/relay.ts";
import { fieldNamed, nothing } from "./fields.ts";
import { counterpart, type Sides } from "./request-differences.ts";

interface Option {
  subject: Subject;
  /** What the dialects call it. */
  names: RegExp;
  isLost(sides: Sides): boolean;
  /** Whether the upstream's protocol has no way to say it. */
  isLacking?(sides: Sides): boolean | undefined;
}

const parallelSwitch = /^(parallel_tool_calls|disable_parallel_tool_use)$/;

const options: Option[] = [
  {
    subject: "tool-choice",
    names: /^(tool_?choice|function_?calling_?config)$/i,
    isLost({ sent: { toolChoice, tools }, received }) {
      const { choice } = received;
      if (toolChoice === undefined) return false;
      if (toolChoice === "none") return choice !== "none" && received.tools.length > 0;
      if (choice === "auto" || choice === "none") return true;
      if (toolChoice === "required") return false;
      const tool = tools?.find(({ name }) => name === toolChoice.name);
      const allowed = choice === "required" ? received.tools : [choice];
      return allowed.some(({ name }) => name !== (tool && counterpart(tool, received))?.name);
    },
    isLacking: ({ sent, arrival }) => sent.toolChoice === "none" && arrival.lacks?.includes("choice-none"),
  },
  {
    subject: "parallel-switch",
    names: parallelSwitch,
    isLost: ({ sent, received }) => sent.parallelCalls === false && received.parallel,
    isLacking: ({ arrival }) => arrival.lacks?.includes("parallel-switch"),
  },
  {
    subject: "parallel-imposed",
    names: parallelSwitch,
    isLost: ({ sent, sentBody, received }) =>
      !received.parallel && !fieldNamed(sentBody, parallelSwitch) && !sent.toolChoice,
  },
  {
    subject: "json-answer",
    names: /^(response_?format|format|response_?mime_?type)$/i,
    isLost: ({ sent, received }) => Boolean(sent.jsonAnswer) && !received.json,
    isLacking: ({ arrival }) => arrival.lacks?.includes("json-answer"),
  },
  {
    subject: "token-cap",
    names: /^max_?(completion_|output_?)?tokens$/i,
    // A gateway may make room for the thinking that it asks for.
    isLost: ({ sent: { maxTokens = Infinity }, received }) =>
      (received.maxTokens ?? Infinity) > maxTokens + (received.thinking?.budget_tokens ?? 0),
  },
];

export function optionDifferences(sides: Sides): Difference[] {
  return options
    .filter(({ isLost }) => isLost(sides))
    .map(({ subject, names, isLacking }) => {
      const ours = fieldNamed(sides.sentBody, names);
      const theirs = fieldNamed(sides.arrival.body, names);
      const lacking = isLacking?.(sides) || undefined;
      return {
        subject,
        field: (ours ?? theirs)?.field ?? subject,
        sent: ours?.value ?? nothing,
        received: theirs?.value ?? nothing,
        lacking,
      };
    });
}
