// The texts that defects rest on. Where no vendor states a rule, a public report of the fault stands in.

const openaiSdk = "https://github.com/openai/openai-node/blob/main/src";
const claudeDocs = "https://platform.claude.com/docs/en";

export const references = {
  chatTypes: {
    title: "OpenAI: Chat Completions messages, tool calls and finish reasons, as its SDK documents them",
    url: `${openaiSdk}/resources/chat/completions/completions.ts`,
  },
  chatStream: {
    title: "OpenAI: how its SDK assembles streamed calls by index",
    url: `${openaiSdk}/lib/ChatCompletionStream.ts`,
  },
  responsesTypes: {
    title: "OpenAI: Responses items, events and previous_response_id, as its SDK documents them",
    url: `${openaiSdk}/resources/responses/responses.ts`,
  },
  pythonDeltas: {
    title: "OpenAI: how its Python SDK joins streamed fragments",
    url: "https://github.com/openai/openai-python/blob/main/src/openai/lib/streaming/_deltas.py",
  },
  responsesStream: {
    title: "OpenAI: how its SDK assembles a streamed response",
    url: `${openaiSdk}/lib/responses/ResponseAccumulator.ts`,
  },
  claudeStream: {
    title: "Anthropic: how its SDK assembles a streamed message",
    url: "https://github.com/anthropics/anthropic-sdk-typescript/blob/main/src/lib/MessageStream.ts",
  },
  functionDefinition: {
    title: "OpenAI: a function's name, parameters and strict mode, as its SDK documents them",
    url: `${openaiSdk}/resources/shared.ts`,
  },
  claudeToolCalls: {
    title: "Anthropic: Handle tool calls",
    url: `${claudeDocs}/agents-and-tools/tool-use/handle-tool-calls`,
  },
  claudeParallelCalls: {
    title: "Anthropic: Parallel tool use",
    url: `${claudeDocs}/agents-and-tools/tool-use/parallel-tool-use`,
  },
  claudeStreaming: { title: "Anthropic: Streaming messages", url: `${claudeDocs}/build-with-claude/streaming` },
  claudeThinking: { title: "Anthropic: Thinking", url: `${claudeDocs}/build-with-claude/thinking` },
  claudeThinkingErrors: {
    title: "Anthropic: Troubleshooting thinking",
    url: `${claudeDocs}/build-with-claude/thinking-troubleshooting`,
  },
  claudePreservedThinking: {
    title: "Anthropic: Preserved thinking",
    url: `${claudeDocs}/build-with-claude/preserved-thinking`,
  },
  claudePrefixChecks: {
    title: "Anthropic: Prefix checks on preserved thinking",
    url: `${claudeDocs}/build-with-claude/preserved-thinking/prefix-checks`,
  },
  geminiSignatures: {
    title: "Google: Thought signatures",
    url: "https://ai.google.dev/gemini-api/docs/thought-signatures",
  },
  deepseekThinking: { title: "DeepSeek: Thinking mode", url: "https://api-docs.deepseek.com/guides/thinking_mode" },
  mistralValidator: {
    title: "Mistral: the validator of its requests",
    url: "https://github.com/mistralai/mistral-common/blob/main/src/mistral_common/protocol/instruct/validator.py",
  },
  bedrockToolUse: {
    title: "Amazon: the ToolUseBlock of Bedrock's Converse",
    url: "https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_ToolUseBlock.html",
  },
  gatewaySignatureErrors: {
    title: "APIYI: the two thought signature errors, and what causes them at a gateway",
    url: "https://docs.apiyi.com/en/faq/gemini-thought-signature-missing",
  },
  publishedSwap: {
    title: "Inference Canary: tool results out of order, on seven hosts of one model",
    url: "https://inferencecanary.com/tool-results-out-of-order",
  },
};

/** A public report of the fault in another project, which may have mended it since. */
export const reported = (repository: string, thread: `${"issues" | "pull"}/${number}`) => ({
  title: `Reported in ${repository}#${thread.replace(/^\D+/, "")}`,
  url: `https://github.com/${repository}/${thread}`,
});
