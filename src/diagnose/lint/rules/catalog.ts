import type { DefectId } from "../../../defects/index.ts";

export type Level = "problem" | "warning";

interface Rule {
  severity: Level;
  defect: DefectId;
  cause: string;
  fix: string;
}

const at =
  (severity: Level) =>
  (defect: DefectId, cause: string, fix: string): Rule => ({ severity, defect, cause, fix });
const problem = at("problem");
const warning = at("warning");

const replayWhole = "Send the model's turn back exactly as it came, unknown fields included.";

/** What each rule says unless a violation knows better. */
export const rules = {
  "signature-missing": problem(
    "client-signature",
    "The client rebuilt the call, lost the signature while assembling a stream, or replays another model's history.",
    `${replayWhole} If the signature is gone for good, Google's placeholder skips the check at the cost of the reasoning.`,
  ),
  "signature-misplaced": problem(
    "client-signature",
    "The client took the reply apart and put the signature back somewhere else.",
    "Put the signature beside functionCall, in the same part.",
  ),
  "signature-malformed": problem(
    "client-signature",
    "The signature was cut, joined to another while a stream was assembled, or converted on its way through storage or a log.",
    "Keep the signature as the exact string that arrived. In a stream, assign it; do not append.",
  ),
  "signature-dummy": warning(
    "client-signature",
    "The client or a gateway put it in place of a real signature, so the model loses that step's reasoning.",
    "Keep the real signature for calls that this model made.",
  ),
  "signature-foreign": problem(
    "client-model-switch",
    "The conversation changed vendor, and the client or a gateway replays what the earlier vendor signed.",
    "Keep with each signature which vendor issued it, and send it to that vendor alone.",
  ),
  "reasoning-dropped": warning(
    "client-reasoning",
    "The client kept only text and calls. The endpoint may refuse that, or go on without the reasoning.",
    replayWhole,
  ),
  "reasoning-dangling": problem(
    "client-reasoning",
    "The call or message that came with the reasoning was dropped or rebuilt.",
    "Replay every output item unchanged and in order, or leave the reasoning item out as well.",
  ),
  "result-missing": problem(
    "client-calls",
    "A tool failed or was cancelled and nothing was sent for it, or trimming cut the result from the history.",
    "Send one result for every call, an error message if need be.",
  ),
  "result-orphan": problem(
    "client-calls",
    "The assistant turn was left out or trimmed away, or an id was changed on one side only.",
    "Put the turn that made the call ahead of its result, with the same id, or remove the result.",
  ),
  "result-duplicate": problem(
    "client-calls",
    "A retry added the result again, or one call's id was used for several results.",
    "Send exactly one result for each call.",
  ),
  "result-mismatch": problem(
    "client-calls",
    "The client built the result without copying these fields from its call.",
    "Repeat the call's id in its result, and on Gemini its name too.",
  ),
  "results-split": problem(
    "client-layout",
    "The client adds a message as each tool finishes, or lets other messages in while tools run.",
    "Send all the results of a step together, straight after its calls.",
  ),
  "results-after-text": problem(
    "client-layout",
    "The client put a note or the user's next words ahead of the results.",
    "Put the results first in the message, and any text after them.",
  ),
  "results-out-of-order": warning(
    "client-order",
    "Results were added as the tools finished. That is allowed, but servers that pair by position swap them silently.",
    "Sort the results into call order.",
  ),
  "calls-split": problem(
    "client-layout",
    "The client stored each streamed chunk, or each call, as a message of its own.",
    "Keep parallel calls in one message, in the order in which they came.",
  ),
  "call-id": problem(
    "client-call-ids",
    "The server issued such ids, or the client lost them while assembling a stream.",
    "Give every call an id of its own, and repeat it in the result. Nine letters or digits suit every provider.",
  ),
  "call-without-prompt": problem(
    "client-layout",
    "Trimming cut the history in the middle of a turn.",
    "Trim whole turns, so that the history begins with a user prompt.",
  ),
  "wrong-role": problem(
    "client-layout",
    "The client stored calls and results under one role.",
    "Calls belong to the model's message, and results to the message after it.",
  ),
  "not-a-message": problem(
    "client-message-shape",
    "The client appended nothing, a list or bare text where it meant to add a message.",
    "Make every element of the history an object.",
  ),
  "role-order": problem(
    "client-layout",
    "The client adds or trims messages without regard to the order that this vendor wants.",
    "Alternate between the user, with any results, and the model. Begin and end with the user's side.",
  ),
  "mixed-content": problem(
    "client-layout",
    "The client merged neighbouring messages, or put a note beside the results.",
    "Give calls and results messages of their own. Put a short reply of the model's between results and the next prompt.",
  ),
  "arguments-invalid": problem(
    "client-arguments",
    "The reply was cut short, streamed calls were joined, or the client converted the arguments wrongly.",
    "Replay arguments in the form in which they came. If the model's own were broken, replay {} and say so in the result.",
  ),
  "content-empty": problem(
    "client-message-shape",
    "The client wrote a field or a block for which it had nothing, such as the text beside a call.",
    "Leave out what is empty. Give a failed tool a message as its result.",
  ),
  "block-invalid": problem(
    "client-message-shape",
    "The client built it by hand, or in another protocol's form.",
    "Write it as this protocol spells it, and replay the model's own blocks as they came.",
  ),
  "tools-missing": problem(
    "client-tools-dropped",
    "The client left the tools out, as for a summary or a last answer, but kept the calls in the history.",
    "Send the tools with every request whose history has calls, or rewrite the calls and results as text.",
  ),
  "refused-here": problem(
    "client-message-shape",
    "The provider's error names this place, and no rule of canary's says why.",
    "Compare it with the reply that it came from, and with the provider's words.",
  ),
} satisfies Record<string, Rule>;

export type RuleId = keyof typeof rules;

export const isRule = (kind: string): kind is RuleId => Object.hasOwn(rules, kind);
