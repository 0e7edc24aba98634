import { clip } from "../../text.ts";
import { type Exchange, FIRST, QUESTION, SECOND } from "./conversation.ts";

export type Verdict =
  | "keeps-pairing"
  | "positional"
  | "drops-calls"
  | "drops-results"
  | "refuses-parallel"
  | "refuses-reordered"
  | "cannot-render";

export interface Finding {
  verdict: Verdict;
  summary: string;
  evidence?: {
    /** Each of these exchanges gave the prompt. */
    sent: Exchange[];
    /** The part of it that holds the calls and results. */
    prompt: string;
  };
}

/** No prompt came out, or none that can be trusted. */
export class RenderError extends Error {}

/** The template itself said no, through `raise_exception`. */
export class Refusal extends RenderError {}

export const cannotRender = (reason: string): Finding => ({ verdict: "cannot-render", summary: clip(reason, 600) });

const TAIL = 160;
const LONGEST = 2000;

/** From the question to just after the last value: before it lie the system prompt and the tool definitions. */
export function evidence(prompt: string, ...sent: Exchange[]): Finding["evidence"] {
  const landmarks = [QUESTION, ...Object.values(FIRST), ...Object.values(SECOND)].filter((text) =>
    prompt.includes(text),
  );
  const start = Math.min(...landmarks.map((text) => prompt.indexOf(text)));
  const end = Math.max(...landmarks.map((text) => prompt.lastIndexOf(text) + text.length));
  const part = clip(prompt.slice(start), end - start + TAIL);
  return { sent, prompt: part.length > LONGEST ? clip(part, LONGEST / 2) + part.slice(-LONGEST / 2) : part };
}
