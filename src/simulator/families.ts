import type { Request } from "./conversation.ts";

/** Whose signature rules apply, and where the signature travels. */
export interface Signing {
  vendor: "google" | "anthropic" | "openai";
  on: "reasoning" | "call" | "call-or-text";
  /** The steps of the current turn must come back signed. */
  required?: boolean;
}

/** What a model does in one dialect, at one vendor. */
export interface Behaviour {
  signing?: Signing;
  /** It reasons in plain text, and is meant to get that text back. */
  reasonsOpenly: boolean;
  issuesCallIds: boolean;
}

export function geminiVersion(model: string): number | undefined {
  const version = /gemini-(\d+(?:\.\d+)?)/i.exec(model)?.[1];
  return version === undefined ? undefined : Number(version);
}

/** Reads both claude-3-7-sonnet and claude-sonnet-4-6-20260101. */
export function claudeVersion(model: string): number | undefined {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/i.exec(model) ?? [];
  return major === undefined ? undefined : Number(`${major}.${minor}`);
}

export const geminiSigning = (model: string): Signing | undefined =>
  (geminiVersion(model) ?? 0) >= 3 ? { vendor: "google", on: "call-or-text", required: true } : undefined;

export const claudeSigning = (model: string): Signing | undefined =>
  /claude/i.test(model) ? { vendor: "anthropic", on: "reasoning" } : undefined;

export const openAiSigning = (model: string): Signing | undefined =>
  /(?:^|[/.,:])(?:gpt-(?:[5-9]|[12]\d)|o\d)/i.test(model) ? { vendor: "openai", on: "reasoning" } : undefined;

export const isOpenReasoner = (model: string) => /deepseek|kimi|qwen3|glm|minimax|gpt-oss|think/i.test(model);

/** Claude thinks when asked to, and from version 5 on unless told not to. */
export function claudeThinks({ thinking, model }: Request): boolean {
  return thinking ? thinking.type !== "disabled" : (claudeVersion(model) ?? 0) >= 5;
}
