import type { DefectTable } from "./defect.ts";
import { references, reported } from "./references.ts";

/** What a client does wrong to a history. Lint cites the first reference whose title begins with the vendor's name. */
export const clientDefects = {
  "client-order": {
    title: "Results are sent in the order in which the tools finished",
    severity: "critical",
    impact: "A server that pairs results by position hands the model one call's data as another's, in a normal 200.",
    remedy: "Sort each step's results into the order of their calls.",
    references: [references.publishedSwap],
  },
  "client-signature": {
    title: "Signatures do not come back as they were issued",
    severity: "critical",
    impact: "The request after a tool call gets a 400 that no retry cures, or the model loses its earlier reasoning.",
    remedy: "Keep the model's turn as it came, unknown fields included, and replay that.",
    references: [references.geminiSignatures, references.claudeThinkingErrors, references.responsesTypes],
  },
  "client-model-switch": {
    title: "One vendor's signatures are sent to another",
    severity: "high",
    impact: "Changing vendor in mid-conversation ends in a 400, on every later request.",
    remedy: "Keep with each signature which vendor issued it, and send it to that vendor alone.",
    references: [references.claudeThinkingErrors, references.geminiSignatures],
  },
  "client-reasoning": {
    title: "Reasoning does not come back with the turn that it belongs to",
    severity: "high",
    impact: "Some vendors refuse the request. With the others the model goes on without its earlier reasoning.",
    remedy: "Replay reasoning whole, in the field or item in which it came, together with what followed it.",
    references: [references.deepseekThinking, references.claudeThinking, references.responsesTypes],
  },
  "client-calls": {
    title: "Calls and results do not match one to one",
    severity: "critical",
    impact: "Vendors refuse the request, and every later one that has the same history.",
    remedy: "Replay every call once, with exactly one result that repeats its id. Trim whole turns only.",
    references: [references.chatTypes, references.claudeToolCalls, references.geminiSignatures],
  },
  "client-text": {
    title: "Text beside calls does not come back",
    severity: "low",
    impact: "The model no longer sees what it told the user, and may repeat or contradict it.",
    remedy: "Replay the model's turn whole: its text as well as its calls.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "client-stream": {
    title: "The vendor's own stream shape is misread",
    severity: "high",
    impact: "Streamed calls are joined, lost or never run, although the client copes with OpenAI's streams.",
    remedy: "Start a new call at each new id, with or without an index, and run the calls whatever the finish reason.",
    references: [reported("open-webui/computer", "issues/224"), reported("googleapis/python-genai", "issues/2868")],
  },
  "client-layout": {
    title: "Messages are not in the order and grouping that the vendor takes",
    severity: "high",
    impact: "The vendor refuses a history whose calls and results are all there.",
    remedy: "Keep a step's calls together, send its results straight after them, and put other messages after those.",
    references: [
      references.chatTypes,
      references.claudeToolCalls,
      references.geminiSignatures,
      references.mistralValidator,
    ],
  },
  "client-call-ids": {
    title: "Call ids are missing, repeated, or in a form that the vendor refuses",
    severity: "high",
    impact: "The vendor refuses the request, or cannot tell which result answers which call.",
    remedy: "Keep the vendor's ids. Give any other call a new id of nine letters or digits, in its result too.",
    references: [references.chatTypes, references.mistralValidator, references.bedrockToolUse],
  },
  "client-arguments": {
    title: "A call is replayed with arguments that are not JSON of the protocol's form",
    severity: "high",
    impact: "Servers that parse the arguments refuse the request, and every later one that has the same history.",
    remedy: "Replay arguments in the form in which they came. If the model's own were broken, replay an empty object.",
    references: [references.chatTypes, references.claudeToolCalls, references.bedrockToolUse],
  },
  "client-message-shape": {
    title: "A message is empty, or not in the protocol's form",
    severity: "high",
    impact: "The vendor refuses the request, and every later one that has the same history.",
    remedy: "Write each message as the protocol spells it, and leave out what is empty.",
    references: [references.chatTypes, references.claudeToolCalls, references.bedrockToolUse],
  },
  "client-tools-dropped": {
    title: "A history with calls is sent without the tools",
    severity: "high",
    impact: "Bedrock refuses the request, which is often the one for a summary or a last answer.",
    remedy: "Send the tools with every request whose history has calls.",
    references: [reported("langgenius/dify", "issues/17545")],
  },
} satisfies DefectTable;
