import { exemptFromSignatures, isClaude, signsByName } from "../../../conversation/models.ts";
import type { Outline } from "../outline/outline.ts";

export type Signer = "gemini" | "claude" | "maybe-claude" | "openai";

/** Whose rules for signatures apply. Other makers' models speak these dialects too, and sign nothing. */
export function signer({ dialect, model, thinking }: Outline): Signer | undefined {
  switch (dialect) {
    case "gemini":
      return model === undefined || isSigningGemini(model) ? "gemini" : undefined;
    case "openai-chat":
      return model !== undefined && isSigningGemini(model) ? "gemini" : undefined;
    case "openai-responses":
      return "openai";
    case "anthropic":
    case "bedrock-converse":
      // An application profile's ARN does not say which model is behind it.
      if (model !== undefined && !model.includes("application-inference-profile"))
        return isClaude(model) ? "claude" : undefined;
      return dialect === "anthropic" || thinking ? "claude" : "maybe-claude";
  }
}

const isSigningGemini = (model: string) => signsByName(model) && !exemptFromSignatures(model);
