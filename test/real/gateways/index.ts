export { startClaudeCodeRouter } from "./claude-code-router.ts";
export { startLiteLLM } from "./litellm.ts";
export { startLlms } from "./llms.ts";
export { startPortkey } from "./portkey.ts";
