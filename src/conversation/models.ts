// The little that canary reads from a model's name. Everything else is measured.

export function geminiVersion(model: string): number | undefined {
  const version = /gemini-(\d+(?:\.\d+)?)/i.exec(model)?.[1];
  return version === undefined ? undefined : Number(version);
}

export const isClaude = (model: string): boolean => /claude/i.test(model);

/** Gemini 3 and later sign every step. */
export const signsByName = (model: string): boolean => (geminiVersion(model) ?? 0) >= 3;

/** Google does not check signatures before Gemini 3, nor on its image models. */
export function exemptFromSignatures(model: string): boolean {
  return (geminiVersion(model) ?? 3) < 3 || /gemini.*-image/i.test(model);
}

/** Families whose makers say that a step's reasoning must reach the next step. */
export function needsReasoningBack(model: string): boolean {
  return /deepseek-(v3\.2|v[4-9]|flash|pro)|kimi|minimax|glm-?(4\.[5-9]|[5-9])|gpt-oss|qwen-?3|gemma-?4/i.test(model);
}
