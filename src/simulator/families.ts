import type { Request } from "./conversation.ts";

type Served = Pick<Request, "dialect" | "model">;

/** Whose signature rules apply. */
export type Signer = "gemini" | "gemini-2.5" | "claude" | "openai";

function geminiVersion(model: string): number | undefined {
  const version = /gemini-(\d+(?:\.\d+)?)/i.exec(model)?.[1];
  return version === undefined ? undefined : Number(version);
}

export function signerOf({ dialect, model }: Served): Signer | undefined {
  const gemini = geminiVersion(model) ?? 0;
  switch (dialect) {
    case "gemini":
      return gemini >= 3 ? "gemini" : gemini === 2.5 ? "gemini-2.5" : undefined;
    case "openai-chat":
      return gemini >= 3 ? "gemini" : undefined;
    case "anthropic":
    case "bedrock-converse":
      return /claude/i.test(model) ? "claude" : undefined;
    case "openai-responses":
      return /(?:^|[/.,:])(?:gpt-(?:[5-9]|[12]\d)|o\d)/i.test(model) ? "openai" : undefined;
  }
}

export function wantsThinking({ thinking }: Request): boolean {
  return thinking?.type === "enabled" || thinking?.type === "adaptive";
}

/** Open-weight models reason in plain text, and are meant to get that text back. */
export function reasonsOpenly(request: Served): boolean {
  return !signerOf(request) && /deepseek|kimi|qwen3|glm|minimax|gpt-oss|think/i.test(request.model);
}

export function issuesCallIds({ dialect, model }: Served): boolean {
  return dialect !== "gemini" || (geminiVersion(model) ?? 3) >= 3;
}

/** The same for any two models that the simulator treats alike. */
export const familyOf = (served: Served): string =>
  [signerOf(served), reasonsOpenly(served), issuesCallIds(served)].join();
