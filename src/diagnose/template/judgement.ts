import { clip } from "../../text.ts";
import { FIRST, QUESTION, SECOND, type ToolRound } from "./conversation.ts";

export type TemplateVerdict =
  | "keeps-pairing"
  | "positional"
  | "drops-calls"
  | "drops-results"
  | "refuses-parallel"
  | "refuses-reordered"
  | "cannot-render";

export interface Judgement {
  verdict: TemplateVerdict;
  summary: string;
  evidence?: {
    /** Each of these exchanges gave the prompt. */
    sent: ToolRound[];
    /** The part of it that holds the calls and results. */
    prompt: string;
  };
}

/** No prompt came out, or none that can be trusted. */
export class RenderError extends Error {}

/** The template itself said no, through `raise_exception`. */
export class TemplateRefusal extends RenderError {}

export const cannotRender = (reason: string): Judgement => ({ verdict: "cannot-render", summary: clip(reason, 600) });

const TAIL = 160;
const LONGEST = 2000;

/** From the question to just after the last value: before it lie the system prompt and the tool definitions. */
export function evidence(prompt: string, ...sent: ToolRound[]): Judgement["evidence"] {
  const landmarks = [QUESTION, ...Object.values(FIRST), ...Object.values(SECOND)].filter((text) =>
    prompt.includes(text),
  );
  const start = Math.min(...landmarks.map((text) => prompt.indexOf(text)));
  const end = Math.max(...landmarks.map((text) => prompt.lastIndexOf(text) + text.length));
  const part = clip(prompt.slice(start), end - start + TAIL);
  return { sent, prompt: part.length > LONGEST ? clip(part, LONGEST / 2) + part.slice(-LONGEST / 2) : part };
}
