export type Severity = "problem" | "warning";

interface Rule {
  severity: Severity;
  cause: string;
  fix: string;
}

const problem = (cause: string, fix: string): Rule => ({ severity: "problem", cause, fix });
const warning = (cause: string, fix: string): Rule => ({ severity: "warning", cause, fix });

const replayWhole = "Send the model's turn back exactly as it came, unknown fields included.";

/** What each rule says unless a finding knows better. */
export const rules = {
  "signature-missing": problem(
    "The client rebuilt the call, lost the signature while assembling a stream, or replays another model's history.",
    `${replayWhole} If the signature is gone for good, Google's placeholder skips the check at the cost of the reasoning.`,
  ),
  "signature-misplaced": problem(
    "The client took the reply apart and put the signature back somewhere else.",
    "Put the signature beside functionCall, in the same part.",
  ),
  "signature-malformed": problem(
    "The signature was cut, joined to another while a stream was assembled, or converted on its way through storage or a log.",
    "Keep the signature as the exact string that arrived. In a stream, assign it; do not append.",
  ),
  "signature-dummy": warning(
    "The client or a gateway put it in place of a real signature, so the model loses that step's reasoning.",
    "Keep the real signature for calls that this model made.",
  ),
  "reasoning-dropped": warning(
    "The client kept only text and calls. The endpoint may refuse that, or go on without the reasoning.",
    replayWhole,
  ),
  "reasoning-dangling": problem(
    "The call or message that came with the reasoning was dropped or rebuilt.",
    "Replay every output item unchanged and in order, or leave the reasoning item out as well.",
  ),
  "result-missing": problem(
    "A tool failed or was cancelled and nothing was sent for it, or trimming cut the result from the history.",
    "Send one result for every call, an error message if need be.",
  ),
  "result-orphan": problem(
    "The assistant turn was left out or trimmed away, or an id was changed on one side only.",
    "Put the turn that made the call ahead of its result, with the same id, or remove the result.",
  ),
  "result-duplicate": problem(
    "A retry added the result again, or one call's id was used for several results.",
    "Send exactly one result for each call.",
  ),
  "result-mismatch": problem(
    "The client built the result without copying these fields from its call.",
    "Repeat the call's id in its result, and on Gemini its name too.",
  ),
  "results-split": problem(
    "The client adds a message as each tool finishes, or lets other messages in while tools run.",
    "Send all the results of a step together, straight after its calls.",
  ),
  "results-after-text": problem(
    "The client put a note or the user's next words ahead of the results.",
    "Put the results first in the message, and any text after them.",
  ),
  "results-out-of-order": warning(
    "Results were added as the tools finished. That is allowed, but servers that pair by position swap them silently.",
    "Sort the results into call order.",
  ),
  "calls-split": problem(
    "The client stored each streamed chunk, or each call, as a message of its own.",
    "Keep parallel calls in one message, in the order in which they came.",
  ),
  "call-id": problem(
    "The server issued such ids, or the client lost them while assembling a stream.",
    "Give every call an id of its own, and repeat it in the result.",
  ),
  "call-without-prompt": problem(
    "Trimming cut the history in the middle of a turn.",
    "Trim whole turns, so that the history begins with a user prompt.",
  ),
  "wrong-role": problem(
    "The client stored calls and results under one role.",
    "Calls belong to the model's message, and results to the message after it.",
  ),
  "not-a-message": problem(
    "The client appended nothing, a list or bare text where it meant to add a message.",
    "Make every element of the history an object.",
  ),
} satisfies Record<string, Rule>;

export type RuleId = keyof typeof rules;
