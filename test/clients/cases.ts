// What each real client does. Every finding here was checked against the reply that it was sent and its request.

const client =
  (version, ...command) =>
  (adapter, vendor, expected = {}) => [
    `${version} (${adapter.replaceAll(" --", ", ")})`,
    vendor,
    [...command, ...adapter.split(" ")],
    expected,
  ];

const ai = client("ai 7.1.21", "node", "ai.mjs");
const pydanticAi = client("pydantic-ai-slim 2.85.0", "pydanticAi", "with_pydantic_ai.py");
const llamaIndex = client("llama-index-core 0.14.26", "llamaIndex", "with_llama_index.py");
const langchain = (adapter) => client(`langchain 1.6.7 with ${adapter}`, "node", "langchain.mjs");
const openai = client("openai 7.83.0", "node", "openai.mjs");
const opencode = client("opencode 1.19.5", "node", "agents.mjs", "opencode");
const codex = client("codex 0.177.4", "node", "agents.mjs", "codex");

const completionOrder = { order: "warn completion-order" };
const unsigned = { signature: "fail refused" };
const noReasoning = { reasoning: "fail refused" };
/** With empty ids, opencode keeps one of two calls. */
const callLost = { calls: "warn tolerated" };

export const cases = [
  ai("openai --stream", "openai"),
  ai("google --stream", "google"),
  ai("anthropic --stream", "anthropic"),
  ai("deepseek --stream", "deepseek"),
  ai("openrouter --stream", "openrouter"),
  ai("openai-compatible --stream", "google-openai"),
  ai("openai-chat", "google-openai", unsigned),

  pydanticAi("openai-responses --stream", "openai"),
  pydanticAi("anthropic --stream", "anthropic"),
  pydanticAi("google --stream", "google"),
  pydanticAi("openai-chat --stream", "google-openai"),

  llamaIndex("openai", "openai", completionOrder),
  llamaIndex("openai-responses", "openai", { ...completionOrder, signature: "warn tolerated" }),
  llamaIndex("anthropic", "anthropic", { ...completionOrder, ...unsigned }),
  llamaIndex("google-genai", "google", { order: "fail swapped" }),

  langchain("google-genai 2.3.7")("google-genai", "google", { calls: "fail refused (layout)" }),
  langchain("google-genai 2.3.7")("anthropic --switch", "anthropic", { "model-switch": "fail refused" }),
  langchain("deepseek 1.1.13")("deepseek", "deepseek", noReasoning),

  openai("runTools", "openai"),
  openai("runTools", "google-openai", unsigned),
  openai("runTools", "deepseek", noReasoning),
  // It keeps the last fragment, which in DeepSeek's streams is null.
  openai("stream", "deepseek", { ...noReasoning, stream: "fail refused (reasoning)" }),
  openai("stream", "google-openai", { stream: "fail unread" }),

  opencode("openai", "openai"),
  opencode("anthropic", "anthropic"),
  opencode("google", "google"),
  opencode("deepseek", "deepseek"),
  opencode("openrouter", "openrouter"),
  opencode("google-chat", "google-openai", { ...callLost, stream: "warn tolerated (calls)" }),
  opencode("other-chat", "google-openai", { ...callLost, ...unsigned, stream: "fail refused (signature)" }),

  codex("responses", "openai"),
];
