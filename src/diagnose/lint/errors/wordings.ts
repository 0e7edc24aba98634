import type { RuleId } from "../rules/catalog.ts";
import type { DemandId } from "../rules/demands.ts";

export interface Wording {
  rule: RuleId;
  /** It sees the error without its quotes. */
  pattern: RegExp;
  meaning: string;
  /** The vendor's rule that the words show to hold. */
  demand?: DemandId;
}

const wording = (rule: RuleId, pattern: RegExp, meaning: string, demand?: DemandId): Wording => ({
  rule,
  pattern,
  meaning,
  demand,
});

/** Providers' words for a broken history. The first that fits counts. */
export const wordings: Wording[] = [
  wording(
    "signature-misplaced",
    /unknown name thought_?signature/i,
    "A signature is in a place where the protocol has no such field.",
  ),
  wording(
    "reasoning-dangling",
    /without its required following item/i,
    "A reasoning item came without the item that followed it.",
  ),
  wording(
    "reasoning-dropped",
    /without its required preceding item/i,
    "An item came without the reasoning item that went before it.",
  ),
  wording(
    "reasoning-dropped",
    /in the thinking mode must be passed back|missing reasoning_content field|reasoning_content is missing/i,
    "The model's reasoning must come back with its calls.",
    "reasoning-with-calls",
  ),
  wording(
    "block-invalid",
    /reasoning_content:? is unsupported|reasoning_content: extra inputs/i,
    "The server does not take reasoning under the name reasoning_content.",
    "no-reasoning-content",
  ),
  wording(
    "result-duplicate",
    /duplicate value for tool_call_id|must have a single result|duplicate tool call id \S+ in tool/i,
    "A call has more than one result, or two calls share an id.",
    "unique-ids",
  ),
  wording(
    "call-id",
    /tool_use ids must be unique|duplicate tool call id|contain duplicate ids|duplicate call_id/i,
    "Two calls share an id.",
    "unique-ids",
  ),
  wording(
    "call-id",
    /with a length of 9|ids should be alphanumeric strings with length 9/i,
    "A call's id is not 9 letters or digits.",
    "nine-character-ids",
  ),
  wording(
    "call-id",
    /(\.id|call_id): string too long\. expected a string with maximum length 40\b/i,
    "A call's id is longer than 40 characters.",
    "short-ids",
  ),
  wording(
    "call-id",
    /(tool_use\.id|tool_use_id): string should match pattern|tooluseid failed to satisfy constraint: member must satisfy/i,
    "A call's id has characters that the provider does not take.",
    "plain-ids",
  ),
  wording(
    "call-id",
    /call_id: (string too long|empty string)|tooluseid failed to satisfy|invalid tool call id/i,
    "A call's id is not in the form that the provider takes.",
  ),
  wording(
    "result-missing",
    /must be followed by tool messages|found without tool_result|matching number of tool_result|no tool output found|expected toolresult blocks|number of function response parts|not the same number of function calls/i,
    "The message after some calls does not hold exactly one result for each: they are missing or split.",
  ),
  wording(
    "result-orphan",
    /must be a response to a prece+ding message|not found in tool_calls|unexpected tool_use_id|no tool call found for|exceeds the number of tooluse|function response turn comes immediately after|unexpected tool call id|more tool responses than|unexpected role tool after|missing corresponding tool call|tool_call_id \S* ?is not found|tool results tool id\S* not found/i,
    "A result answers no call in the message before it.",
  ),
  wording(
    "result-mismatch",
    /function_response\.name: name cannot be empty/i,
    "A result names no function. On an OpenAI-style endpoint, its tool_call_id matches no call.",
  ),
  wording(
    "call-without-prompt",
    /function call turn comes immediately after/i,
    "A call comes after neither a user prompt nor a result.",
  ),
  wording(
    "role-order",
    /unexpected role user after role tool/i,
    "A user message comes straight after a result.",
    "reply-after-results",
  ),
  wording(
    "role-order",
    /unexpected role system after role|system message must be at the beginning/i,
    "A system message comes in the middle of the history.",
    "early-system",
  ),
  wording(
    "role-order",
    /expected last role user or tool|must end with a user message|ending with a model turn|assistant message prefill/i,
    "The history ends with a message of the model's.",
    "user-last",
  ),
  wording(
    "role-order",
    /must start with a user message|first message must use the user role/i,
    "The history does not begin with a user message.",
    "user-first",
  ),
  wording(
    "role-order",
    /must alternate|alternate between user and|successive user or assistant messages/i,
    "Two messages in a row have the same role.",
    "alternation",
  ),
  wording(
    "mixed-content",
    /conversation blocks and tool result blocks/i,
    "A message holds both results and other content.",
    "results-alone",
  ),
  wording(
    "mixed-content",
    /conversation blocks and tool use blocks|either content or tool_calls, but not both/i,
    "A message holds both calls and other content.",
    "calls-alone",
  ),
  wording(
    "tools-missing",
    /toolconfig field must be defined|tool calling without tools=/i,
    "The history has calls or results, and the request offers no tools.",
  ),
  wording(
    "arguments-invalid",
    /arguments:? .{0,60}(valid json|json format|json object)|invalid (function|tool call) arguments|failed to parse tool call arguments|tooluse\.input is (invalid|empty)|tool_use\.input: input should be|function_call\.args \(|arguments: expected a string/i,
    "A call's arguments are not JSON of the form that the protocol wants.",
  ),
  wording(
    "content-empty",
    /text content blocks must (be non-empty|contain non-whitespace)|contentblock object .{0,60}is blank|message object at \S+ is empty|must have non-empty content|cannot be empty (when status|if is_error)|tool_calls: empty array|parts must not be empty/i,
    "A message, a block or a list is empty.",
  ),
  wording(
    "block-invalid",
    /toolresult\.content\.\d+\.json is invalid|function_response\.response \(|missing required (parameter|field):? (input\S{1,12})?summary/i,
    "A part of the history is not in the form that the protocol wants.",
  ),
  wording(
    "block-invalid",
    /duplicate item found with id|input\[\d+\]\.id: .{0,200}expected an id that begins with/i,
    "An item is repeated, or has an id that the provider did not issue.",
    "item-ids",
  ),
  wording("block-invalid", /item with id \S+ not found/i, "The server keeps no item under this id."),
  wording(
    "wrong-role",
    /please use a valid role|unexpected role (tool|system|developer)\.|user messages cannot contain reasoning/i,
    "A message has a role that the protocol does not know, or content that is not for its role.",
  ),
];
