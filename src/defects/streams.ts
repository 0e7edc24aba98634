import type { DefectTable } from "./defect.ts";
import { references, reported } from "./references.ts";

export const streamDefects = {
  "stream-assembly": {
    title: "Streamed calls share one index",
    severity: "high",
    impact: "A streaming client glues two calls into one invalid one.",
    remedy: "Number the calls across the whole stream, not within each upstream chunk.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-index-missing": {
    title: "Streamed calls have no index",
    severity: "high",
    impact: "A client that assembles by index, as the official SDKs do, loses the calls or throws.",
    remedy: "Put the call's index on every fragment.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-arguments-lost": {
    title: "Streamed calls lose their arguments",
    severity: "high",
    impact: "A streaming client runs a tool without its arguments.",
    remedy: "Send the arguments on, also when they arrive in the same upstream chunk as the call's name.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-arguments-garbled": {
    title: "Streamed arguments are garbled",
    severity: "high",
    impact: "A streaming client cannot parse the arguments, or runs a tool on wrong ones.",
    remedy: "Send each piece of the arguments once, so that the fragments join into the whole.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-calls-lost": {
    title: "Calls go missing when streamed",
    severity: "high",
    impact: "A streaming client runs only some of the tools that the model called.",
    remedy: "Send on every call in an upstream chunk, not only the first.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-start-repeated": {
    title: "A streamed block is started twice",
    severity: "high",
    impact: "A streaming client sees a call twice, or throws away what it had of it.",
    remedy: "Start each block once, and send the rest of it as fragments.",
    references: [references.claudeStreaming, references.responsesTypes],
  },
  "stream-orphan-delta": {
    title: "A streamed fragment belongs to no block",
    severity: "high",
    impact: "A streaming client drops the fragment, or throws.",
    remedy: "Start a block before its first fragment, under the same index.",
    references: [references.claudeStreaming],
  },
  "stream-final-disagrees": {
    title: "A streamed call's final form differs from its fragments",
    severity: "high",
    impact: "Clients that read the fragments and clients that read the final event run different calls.",
    remedy: "Build the final event from the fragments that were sent.",
    references: [references.responsesTypes],
  },
  "stream-response-id-changed": {
    title: "A response's id changes within its stream",
    severity: "low",
    impact: "A client that keeps the first id cannot continue the conversation by it.",
    remedy: "Use one response id in every event of a stream.",
    references: [references.responsesTypes, reported("BerriAI/litellm", "pull/37956")],
  },
  "concurrent-streams": {
    title: "Overlapping streams disturb one another",
    severity: "critical",
    impact: "Under load, one user's tool calls are broken or carry another user's arguments.",
    remedy: "Give each request a call parser and buffers of its own.",
    references: [references.chatStream, reported("waybarrios/vllm-mlx", "pull/652")],
  },
} satisfies DefectTable;
