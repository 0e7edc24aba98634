// The defects that each target fails with. Each was checked against what the gateway sent upstream and sent back.

const portkeyToGemini = ["schema-refused", "system-messages", "stream-assembly", "finish-reason"];
// It drops a system message that follows the user's, and the parallel switch or a required call.
const claudeCodeRouter = ["system-messages", "tool-choice"];

export const faults = {
  // A stream that the cap cut before its first fragment has no role, and OpenAI's stream helper throws.
  "litellm-1.82": ["tool-order", "reply-shape"],
  "litellm-1.82-messages": ["tool-order", "refusal-wrapped", "system-messages", "stream-arguments-lost"],
  "litellm-1.82-responses": [
    "tool-order",
    "reply-broken",
    "freeform-as-function",
    "tool-choice",
    "cutoff",
    "stream-index-gap",
    "stream-orphan-delta",
  ],
  // Text beside a call is lost in both modes. In the strict one no replay gets through, so only the relay shows it.
  portkey: [...portkeyToGemini, "signature-stripped", "relay-content-lost"],
  "portkey-non-strict": [...portkeyToGemini, "tool-order", "sibling-text"],
  "portkey-claude": ["stream-crash", "tool-choice"],
  "portkey-claude-non-strict": ["stream-crash", "tool-choice", "finish-reason"],
  "portkey-claude-messages": ["stream-crash"],
  llms: ["token-cap-ignored", "stream-index-gap", "finish-reason", "finish-reason-missing", "relay-option-dropped"],
  "claude-code-router chat,gpt-4.1": [...claudeCodeRouter, "mistranslated", "result-image-as-text"],
  "claude-code-router deepseek,deepseek-v4-pro": [...claudeCodeRouter, "mistranslated", "reasoning-not-forwarded"],
  "claude-code-router responses,gpt-5.5": [
    "system-messages",
    "mistranslated",
    "result-image-as-text",
    "sibling-text",
    "token-cap-ignored",
  ],
  "claude-code-router gemini,gemini-3.8-flash": [
    ...claudeCodeRouter,
    "result-image-as-text",
    "token-cap-ignored",
    "finish-reason",
  ],
};

const fromGemini = ["system-messages", "tool-choice"];

export const faultsOfNewLiteLLM = {
  "litellm gemini-3.8-flash": ["reply-shape", "signature-silent-retry"],
  "litellm claude-haiku-4-5": [],
  "litellm gpt-5.5": [],
  "litellm bedrock-claude-haiku-4-5": [],
  "litellm-messages gemini-3.8-flash": [],
  "litellm-messages claude-haiku-4-5": ["signature-silent-retry"],
  "litellm-messages gpt-5.5": ["signature-silent-retry"],
  "litellm-messages bedrock-claude-haiku-4-5": [],
  // A free-form call's input streams as a function's arguments.
  "litellm-responses gemini-3.8-flash": ["stream-orphan-delta"],
  "litellm-responses claude-haiku-4-5": ["stream-orphan-delta"],
  "litellm-responses gpt-5.5": [],
  "litellm-responses bedrock-claude-haiku-4-5": ["stream-orphan-delta"],
  "litellm-gemini gemini-3.8-flash": [],
  "litellm-gemini claude-haiku-4-5": [...fromGemini, "valid-history", "mistranslated"],
  "litellm-gemini gpt-5.5": [...fromGemini, "valid-history", "relay-option-dropped"],
  "litellm-gemini bedrock-claude-haiku-4-5": [...fromGemini, "parallel-call-lost"],
  "litellm-balanced": ["reply-shape", "signature-silent-retry"],
};
