import type { DefectTable } from "./defect.ts";
import { references, reported } from "./references.ts";

export const requestDefects = {
  "tool-result": {
    title: "Tool results never reach the model",
    severity: "critical",
    impact: "The model answers as if the tool had returned nothing, and often makes up the rest.",
    remedy: "Pass tool messages upstream, and use a chat template that renders them.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "result-parts-lost": {
    title: "A tool result sent as text parts is lost, whole or in part",
    severity: "critical",
    impact: "The model sees part of what the tool returned, or none of it, and often makes up the rest.",
    remedy: "Where the upstream takes only a string, join all of a result's text parts.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "error-flag-lost": {
    title: "A result's error flag has no effect",
    severity: "low",
    impact: "The model takes a failed call for a success.",
    remedy: "Pass the error flag on or, where the upstream has none, say in the result's text that the call failed.",
    references: [references.claudeToolCalls],
  },
  "reasoning-replay": {
    title: "Replayed reasoning is discarded",
    severity: "medium",
    impact: "The model starts each step without its own plan, and long tool chains get worse with no error.",
    remedy:
      "Accept reasoning under both reasoning and reasoning_content, and render it for the steps of the current turn.",
    references: [references.deepseekThinking, reported("vllm-project/vllm", "issues/38488")],
  },
  "tool-schema": {
    title: "Parts of a tool's schema never reach the model",
    severity: "high",
    impact: "The model has to guess at parameters that it cannot see, and the tool refuses or misreads its calls.",
    remedy:
      "Pass the schema on whole. If it must be rewritten, inline references and tell keywords from property names.",
    references: [references.functionDefinition, reported("ollama/ollama", "issues/11444")],
  },
  "strict-forced": {
    title: "Optional parameters are filled in unless strict is false",
    severity: "high",
    impact: "Tools get made-up or blank values for parameters that the model should have left out.",
    remedy: "Send strict: false upstream when the client did not ask for strict mode.",
    references: [references.functionDefinition],
  },
  "tool-renamed": {
    title: "A tool's name comes back changed",
    severity: "low",
    impact: "The client does not find the tool that was called. Tools from MCP servers often have such names.",
    remedy: "If a name must be changed for the upstream, change it back in the reply.",
    references: [references.functionDefinition],
  },
  "sibling-text": {
    title: "Text beside a call or a result is lost",
    severity: "medium",
    impact: "The model forgets what it told the user, or never sees an instruction that came with a result.",
    remedy: "Translate every part of a message, not only its calls or results.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "long-input": {
    title: "Long input is cut without an error",
    severity: "high",
    impact: "The model answers from part of a file or a search result, and nothing says that the rest was cut.",
    remedy: "Refuse a request that does not fit the context, unless the client asked for truncation.",
    references: [references.responsesTypes, reported("ollama/ollama", "issues/17889")],
  },
  "system-messages": {
    title: "System messages are lost when there are several",
    severity: "high",
    impact: "Agents that build their instructions from several system messages silently lose some of them.",
    remedy: "Where the upstream takes one system text, join all of them in order.",
    references: [references.chatTypes, reported("Portkey-AI/gateway", "issues/457")],
  },
  "tool-choice": {
    title: "A tool-choice option is accepted and has no effect",
    severity: "medium",
    impact: "Code that counts on a call gets prose, and code that forbade calls gets one.",
    remedy: "Enforce the option, or refuse the request with a 400.",
    references: [references.chatTypes, references.claudeParallelCalls],
  },
  "json-format-disables-tools": {
    title: "A JSON response format turns tools off",
    severity: "low",
    impact: "The model cannot call the tool that has the answer, so it makes one up in the format that was asked for.",
    remedy: "Apply the format to the final answer alone, or refuse a request that has both.",
    references: [references.chatTypes, reported("vllm-project/vllm", "issues/39929")],
  },
  "call-chain": {
    title: "Calls are garbled from the second step on",
    severity: "high",
    impact:
      "The model imitates how its earlier calls were shown to it, so an agent works for one step and then sends broken arguments.",
    remedy: "Parse the arguments of earlier calls from their JSON text before the chat template renders them.",
    references: [references.chatTypes, reported("Layr-Labs/d-inference", "issues/249")],
  },
  "response-cache": {
    title: "A response cache ignores tool results or options",
    severity: "critical",
    impact: "The answer rests on an earlier request's tool result, which may be another user's.",
    remedy: "Key the cache on the whole request, with its tool results, tools and tool choice.",
    references: [references.chatTypes, reported("diegosouzapw/OmniRoute", "issues/12734")],
  },
  "valid-history": {
    title: "A valid history is refused",
    severity: "high",
    impact: "One ordinary turn makes every later request of that conversation fail.",
    remedy: "Translate the refused form into one that the upstream takes. The control shows such a form.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "history-result-lost": {
    title: "A result in a valid history is lost",
    severity: "high",
    impact: "The model answers without one of its results, in a normal 200.",
    remedy: "Keep one result for each call id, also where calls share a tool or a result is empty.",
    references: [references.chatTypes, references.claudeParallelCalls],
  },
  "stored-response": {
    title: "previous_response_id is accepted, and the earlier turns are lost",
    severity: "high",
    impact: "The model gets a tool result with no question before it, and answers without the conversation.",
    remedy: "Put the stored turns before the new input, or refuse previous_response_id with a 400.",
    references: [references.responsesTypes],
  },
  "stored-response-not-found": {
    title: "A response that was just stored cannot be continued",
    severity: "low",
    impact: "A client that continues by previous_response_id fails on its second request.",
    remedy: "Finish storing a response before the reply ends, where every replica can read it, or refuse store: true.",
    references: [references.responsesTypes],
  },
} satisfies DefectTable;
