import type { Remedy } from "../schema/run.ts";

const advice = {
  "sort-results": "Send tool results in the order of their calls.",
  "echo-whole-turn": "Send the assistant message back exactly as received, unknown fields included.",
  resend: "Send the same request again.",
  "strip-earlier-signatures": "Remove the signatures of finished turns, and keep those of the current one.",
  "dummy-signature": "Put skip_thought_signature_validator in place of the signature. The reasoning is lost.",
  "new-conversation": "Start a new conversation there.",
  "no-stream": "Do not stream requests that offer tools.",
  stream: "Stream requests that offer tools.",
  "one-at-a-time": "Do not overlap requests.",
  "string-result": "Send each result as one string.",
  "error-in-words": "Say in the result's text that the call failed.",
  "text-in-result": "Put the text inside the tool result.",
  "reasoning-as-text": "Repeat the reasoning in the turn's visible text.",
  "other-reasoning-field": "Replay reasoning under the other of the names reasoning and reasoning_content.",
  "flat-schema": "Use flat parameters with ordinary names.",
  "clean-schema": "Remove the refused keywords from each tool's schema.",
  "function-tool": "Declare the tool as a function with one string parameter.",
  "image-in-message": "Send the image in a user message.",
  "text-in-message": "Send long text in a user message.",
  "plain-tool-name": "Avoid double underscores in tool names.",
  "strict-false": "Set strict: false on each tool.",
  "shorter-input": "Keep the input short, or raise the server's context length.",
  "merge-system": "Merge all system text into one opening message.",
  "no-json-format": "Ask for a JSON response format only after the tools have run.",
  "generous-cap": "Use a generous token cap, and check the arguments before running a call.",
  "add-parameter": "Give every tool at least one parameter.",
  "full-history": "Send the whole history in place of previous_response_id.",
  "plain-history": "Write the history as in the control request, which was accepted.",
};

export type RemedyId = keyof typeof advice;

/** `worked` is whether it did or, for a fault that comes and goes, whether each of several tries did. */
export function remedy(id: RemedyId, worked: boolean | boolean[]): Remedy {
  if (!Array.isArray(worked)) return { id, worked, advice: advice[id] };
  const tries = { total: worked.length, wrong: worked.filter((each) => !each).length };
  return { id, worked: worked.includes(true), tries, advice: advice[id] };
}

/** The remedy for a fault that the other stream mode was seen not to have. */
export const otherMode = (streamed: boolean): Remedy => remedy(streamed ? "no-stream" : "stream", true);
