import type { DefectTable } from "./defect.ts";
import { references, reported } from "./references.ts";

/** Defects in what agents send beyond a plain call and its result. */
export const agentDefects = {
  "call-echoed": {
    title: "A streamed call's values also come as text",
    severity: "medium",
    impact: "The user is shown each call's arguments as a message, and they go back to the model as its own words.",
    remedy: "Hold back all text inside a call's markup, also when the history has earlier calls.",
    references: [references.chatStream, reported("youssofal/MTPLX", "issues/249")],
  },
  "later-call": {
    title: "Streamed calls break once the history holds a result",
    severity: "high",
    impact: "An agent's first step works, and the later ones stall or run a tool wrongly.",
    remedy: "Parse a stream's calls in the same way on every step, with state of its own for each reply.",
    references: [references.chatStream],
  },
  "result-image": {
    title: "An image in a tool result does not reach the model",
    severity: "high",
    impact: "The model is not shown the screenshot or the file that it asked for, and makes up what is in it.",
    remedy: "Where the upstream's results take only text, move the image into a user message after them.",
    references: [references.claudeToolCalls, reported("weave-os/router", "pull/965")],
  },
  "result-image-as-text": {
    title: "An image in a tool result is sent as base64 text",
    severity: "high",
    impact: "The model cannot see the image, and one screenshot can fill its context.",
    remedy: "Translate an image part as an image. Do not write the parts of a result out as JSON.",
    references: [references.claudeToolCalls, reported("musistudio/claude-code-router", "issues/1678")],
  },
  "freeform-as-function": {
    title: "A call to a free-form tool comes back as a function call",
    severity: "high",
    impact: "Codex refuses the call, so none of its patches is applied.",
    remedy: "Remember which tools have the type custom, and return their calls as custom_tool_call with the raw input.",
    references: [references.responsesTypes, reported("antirez/ds4", "issues/745")],
  },
  "freeform-wrapped": {
    title: "A free-form tool's input comes wrapped in JSON",
    severity: "high",
    impact: "The tool gets JSON where it expects a patch or a script, and cannot read it.",
    remedy: "If the tool goes upstream as a function with one string parameter, unwrap that string in the reply.",
    references: [references.responsesTypes, reported("caozhiyuan/copilot-api", "issues/242")],
  },
  "freeform-lost": {
    title: "A free-form tool, its input or its result is not passed on",
    severity: "high",
    impact: "The model writes its patch as prose, or never learns what became of it.",
    remedy: "Translate custom tools, custom_tool_call and custom_tool_call_output, or refuse the tool with a 400.",
    references: [references.responsesTypes, reported("ardeyouxipianyi/workbuddy2api-intl", "pull/12")],
  },
  "schema-refused": {
    title: "Common schema keywords make the request fail",
    severity: "high",
    impact: "Agents send all their tools with every request, so one such keyword makes every request fail.",
    remedy:
      "Rewrite the schema, at every depth, into what the upstream takes. For Gemini, send it as parametersJsonSchema.",
    references: [references.functionDefinition, reported("tashfeenahmed/freellmapi", "issues/97")],
  },
  "schema-const-lost": {
    title: "The value of a const never reaches the model",
    severity: "low",
    impact: "The model has to guess a literal, such as the tag of a union, and the tool refuses the call.",
    remedy: "Where the upstream or the template lacks const, write it as an enum of one value.",
    references: [references.functionDefinition],
  },
} satisfies DefectTable;
