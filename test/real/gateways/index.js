export { startLiteLLM } from "./litellm.js";
export { startLlms } from "./llms.js";
export { startPortkey } from "./portkey.js";
