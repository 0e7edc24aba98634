import * as z from "zod";
import type { Prompt, Request } from "../conversation.ts";
import { invalid } from "../refusal.ts";
import { maybe } from "./reading.ts";

// What Anthropic's own API and Bedrock have in common.

export const stopReason = { end: "end_turn", calls: "tool_use", length: "max_tokens" };

export const toolChoice = z.object({
  type: z.enum(["auto", "any", "none", "tool"]),
  name: z.string().default(""),
  disable_parallel_tool_use: maybe(z.boolean()),
});

export function readChoice(
  wire: Partial<z.output<typeof toolChoice>> | undefined,
): Pick<Prompt, "choice" | "parallel"> {
  const { type = "auto", name = "", disable_parallel_tool_use } = wire ?? {};
  return {
    choice: type === "tool" ? { name } : type === "any" ? "required" : type,
    parallel: !disable_parallel_tool_use,
  };
}

export function checkThinking({ choice, thinking, maxTokens }: Request): void {
  if (thinking?.type !== "enabled") return;
  const refuse = (message: string) => invalid(message, { fromModel: true });
  const budget = thinking.budget_tokens ?? 0;
  if (choice !== "auto" && choice !== "none")
    throw refuse("Thinking may not be enabled when tool_choice forces tool use.");
  if (budget < 1024) throw refuse("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024");
  if (maxTokens && maxTokens <= budget) throw refuse("`max_tokens` must be greater than `thinking.budget_tokens`.");
}
