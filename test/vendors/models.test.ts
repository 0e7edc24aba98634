import { expect, test } from "vitest";
import { hasTrait } from "../../src/conversation/models.ts";

test.each([
  ["signs-every-step", "gemini-flash-latest google/gemini-3.8-flash gemini-10-pro", "gemini-2.5-pro gemma-4-31b"],
  ["unchecked-signatures", "gemini-2.5-pro gemini-3-pro-image", "gemini-pro-latest gemini-10-pro open-model"],
  ["adaptive-thinking", "claude-opus-4-7 anthropic/claude-fable-5.1", "claude-haiku-4-5 claude-sonnet-4-20250514"],
  ["bound-thinking", "claude-fable-5-1 us.anthropic.claude-opus-5-5", "claude-fable-5 claude-opus-5 claude-opus-4-5"],
  ["reasoning-effort", "gpt-5.4 openai.gpt-6-luna", "gpt-4.1 gpt-5.2-chat-latest gpt-oss-120b"],
])("%s", (trait, having, lacking) => {
  expect(`${having} ${lacking}`.split(" ").filter((model) => hasTrait(trait, model))).toEqual(having.split(" "));
});
