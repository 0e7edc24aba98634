// The little that canary reads from a model's name, for probes and lint alike. Everything else is measured.

export type Trait =
  | "gemini"
  | "claude"
  | "openai"
  | "deepseek"
  | "kimi"
  | "mistral"
  /** Its reasoning is an item of its own, to which the ids of the items after it are tied. */
  | "reasoning-items"
  /** Refuses a history that ends with a message of its own. */
  | "no-prefill"
  /** On Bedrock, refuses a message that holds both results and text. */
  | "no-text-beside-results"
  /** The first call of every step is signed. */
  | "signs-every-step"
  /** The vendor does not check that signatures come back. */
  | "unchecked-signatures"
  /** The maker's protocol cannot limit a turn to one call, so no gateway can. */
  | "no-parallel-switch"
  /** Refuses a thinking budget, and decides for itself whether to think. */
  | "adaptive-thinking"
  /** A signature covers the system prompt, the tools and all earlier messages. */
  | "bound-thinking"
  /** May not reason, and so not sign, unless an effort is asked for. */
  | "reasoning-effort"
  /** A step's reasoning must reach the next step. */
  | "needs-reasoning-back"
  /** With tools, the reasoning of finished turns must come back too. */
  | "needs-all-reasoning"
  /** What stands in a signature's place is only an id beside readable reasoning. */
  | "never-signs"
  /** The maker lets a client leave out the signatures and reasoning of finished turns. */
  | "optional-earlier-signatures"
  /** The maker's chat template has no place for `$ref` or `anyOf`. */
  | "flat-template";

export interface Family {
  name: string;
  pattern: RegExp;
  traits: Trait[];
  /** Where the traits are stated. */
  source: string;
}

const geminiSignatures = "https://ai.google.dev/gemini-api/docs/thought-signatures";
const claudeDocs = "https://platform.claude.com/docs/en/build-with-claude";
const deepSeekThinking = "https://api-docs.deepseek.com/guides/thinking_mode";

/** A model has the traits of every family that its name matches. */
const families: Family[] = [
  {
    name: "Gemini",
    pattern: /gemini-(\d|pro|flash|exp)/i,
    traits: ["gemini", "no-parallel-switch"],
    source: "https://github.com/googleapis/js-genai/blob/main/src/types.ts",
  },
  {
    name: "Gemini 3 and later",
    pattern: /gemini-([3-9]|[12]\d|(pro|flash|flash-lite)-latest)/i,
    traits: ["signs-every-step", "optional-earlier-signatures"],
    source: geminiSignatures,
  },
  {
    name: "Gemini before 3, and its image models",
    pattern: /gemini-[0-2](?!\d)|gemini.*-image/i,
    traits: ["unchecked-signatures", "optional-earlier-signatures"],
    source: geminiSignatures,
  },
  {
    name: "Claude",
    pattern: /claude|\b(opus|sonnet|haiku)\b/i,
    traits: ["claude", "optional-earlier-signatures"],
    source: `${claudeDocs}/thinking`,
  },
  {
    name: "Claude 4.7 and later",
    pattern: /(opus|sonnet|haiku|fable|mythos|claude-[a-z]+)-(4[-.][7-9]|[5-9])/i,
    traits: ["adaptive-thinking"],
    source: `${claudeDocs}/thinking-troubleshooting`,
  },
  {
    name: "Claude Fable and Mythos from 5.1, and the others from 5.5",
    pattern: /(fable|mythos)-(5[-.][1-9](?!\d)|[6-9])|(opus|sonnet|haiku)-(5[-.][5-9](?!\d)|[6-9])/i,
    traits: ["bound-thinking"],
    source: `${claudeDocs}/preserved-thinking/fix-bound-to-a-different-conversation`,
  },
  {
    name: "GPT-5 and later",
    pattern: /gpt-[5-9](?!.*-(chat|pro))/i,
    traits: ["reasoning-effort"],
    source: "https://github.com/openai/openai-node/blob/main/src/resources/shared.ts",
  },
  {
    name: "DeepSeek V3.2 and later",
    pattern: /deepseek-(v3\.2|v[4-9]|flash|pro|reasoner)/i,
    traits: ["needs-reasoning-back", "needs-all-reasoning", "never-signs"],
    source: deepSeekThinking,
  },
  {
    name: "gpt-oss",
    pattern: /gpt-oss/i,
    traits: ["needs-reasoning-back", "flat-template"],
    source: "The model's chat template",
  },
  {
    name: "Gemma 4",
    pattern: /gemma-?4/i,
    traits: ["needs-reasoning-back", "flat-template"],
    source: "https://github.com/vllm-project/vllm/blob/main/examples/tool_chat_template_gemma4.jinja",
  },
  {
    name: "Kimi, MiniMax, GLM 4.5 and later, and Qwen 3",
    pattern: /kimi|minimax|glm-?(4\.[5-9]|[5-9])|qwen-?3/i,
    traits: ["needs-reasoning-back"],
    source: "The models' chat templates",
  },
  {
    name: "Claude 4.6 and later",
    pattern: /(opus|sonnet|haiku|fable|mythos)-(4[-.][6-9](?!\d)|[5-9](?!\d))/i,
    traits: ["no-prefill"],
    source: "https://platform.claude.com/docs/en/api/errors",
  },
  {
    name: "Gemini 3.6 and later",
    pattern: /gemini-(3\.[6-9]|[4-9])/i,
    traits: ["no-prefill"],
    source: "Google's error, as its users report it",
  },
  { name: "OpenAI's hosted models", pattern: /\b(gpt-\d|o[134]\b)/i, traits: ["openai"], source: "Their names" },
  {
    name: "OpenAI's reasoning models",
    pattern: /\b(gpt-[5-9](?!.*-chat)|o[134]\b)/i,
    traits: ["reasoning-items"],
    source: "https://github.com/openai/openai-node/issues/1791",
  },
  { name: "DeepSeek", pattern: /deepseek/i, traits: ["deepseek"], source: "Their names" },
  { name: "Kimi", pattern: /kimi/i, traits: ["kimi"], source: "Their names" },
  { name: "Mistral", pattern: /(mi[sx]|minis|magis|codes|devs|pix)tral/i, traits: ["mistral"], source: "Their names" },
  {
    name: "Llama",
    pattern: /llama/i,
    traits: ["no-text-beside-results"],
    source: "https://github.com/strands-agents/harness-sdk/issues/1223",
  },
];

/** The family that gives this model the trait, if it has it. */
export function familyWith(trait: Trait, model: string): Family | undefined {
  return families.find(({ traits, pattern }) => traits.includes(trait) && pattern.test(model));
}

export const hasTrait = (trait: Trait, model: string): boolean => familyWith(trait, model) !== undefined;

export const isGemini = (model: string): boolean => hasTrait("gemini", model);
export const isClaude = (model: string): boolean => hasTrait("claude", model);
export const signsByName = (model: string): boolean => hasTrait("signs-every-step", model);
export const exemptFromSignatures = (model: string): boolean => hasTrait("unchecked-signatures", model);
export const needsReasoningBack = (model: string): boolean => hasTrait("needs-reasoning-back", model);
