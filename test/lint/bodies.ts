import { explain as explainError } from "../../src/diagnose/lint/errors/explain.ts";
import { readError } from "../../src/diagnose/lint/errors/read.ts";
import { examineText, fix } from "../../src/diagnose/lint/fix.ts";
import { readPaste } from "../../src/diagnose/lint/paste/index.ts";
import { report } from "../../src/diagnose/lint/report.ts";
import { review, withOptions } from "../../src/diagnose/lint/review.ts";
import { UsageError } from "../../src/usage-error.ts";

export const signature = Buffer.from("\xfb\xef\xff a signature.", "latin1").toString("base64");
export const dummy = "skip_thought_signature_validator";

export const gemini = {
  body: (...contents) => ({ contents }),
  prompt: { role: "user", parts: [{ text: "Codes?" }] },
  model: (...parts) => ({ role: "model", parts }),
  user: (...parts) => ({ role: "user", parts }),
  call: (id, thoughtSignature, name = "get") => ({ functionCall: { id, name, args: {} }, thoughtSignature }),
  result: (id, name = "get", output = id) => ({ functionResponse: { id, name, response: { output } } }),
};

export const chat = {
  body: (model, ...messages) => ({ model, messages }),
  prompt: { role: "user", content: "Codes?" },
  model: (calls, extra) => ({ role: "assistant", content: null, tool_calls: calls, ...extra }),
  call: (id, extra) => ({ id, type: "function", function: { name: "get", arguments: "{}" }, ...extra }),
  result: (id, content = "x") => ({ role: "tool", tool_call_id: id, content }),
  signed: (thought_signature) => ({ extra_content: { google: { thought_signature } } }),
};

export const claude = {
  body: (...messages) => ({ model: "claude-sonnet-4-5", max_tokens: 9, messages }),
  model: (...content) => ({ role: "assistant", content }),
  user: (...content) => ({ role: "user", content }),
  text: { type: "text", text: "Hm." },
  thinking: (signature) => ({ type: "thinking", thinking: "", signature }),
  call: (id) => ({ type: "tool_use", id, name: "get", input: {} }),
  result: (id) => ({ type: "tool_result", tool_use_id: id, content: "x" }),
};

export const bedrock = {
  body: (...messages) => ({ messages, toolConfig: { tools: [{ toolSpec: { name: "get" } }] } }),
  text: { text: "Hm." },
  thinking: (signature) => ({ reasoningContent: { reasoningText: { text: "Hm.", signature } } }),
  call: (toolUseId) => ({ toolUse: { toolUseId, name: "get", input: {} } }),
  result: (toolUseId) => ({ toolResult: { toolUseId, content: [{ text: "x" }] } }),
};

export const responses = {
  body: (...input) => ({ model: "gpt-5", store: false, input }),
  reasoning: (encrypted_content) => ({ type: "reasoning", id: "rs_1", summary: [], encrypted_content }),
  call: (call_id) => ({ type: "function_call", id: `fc_${call_id}`, call_id, name: "get", arguments: "{}" }),
  result: (call_id) => ({ type: "function_call_output", call_id, output: "x" }),
};

export const brief = ({ problems, warnings }) => [
  ...problems.map(({ rule, path }) => `${rule} ${path}`),
  ...warnings.map(({ rule, path }) => `warning: ${rule} ${path}`),
];

function requestIn(text, { error, ...options } = {}) {
  const { requests, unreadable } = readPaste(text);
  if (requests.length !== 1) throw new UsageError(unreadable[0]?.cause ?? "several requests");
  return withOptions(requests, { ...options, error: error && readError(error) })[0];
}

export const lint = (text, model, options) => review(requestIn(text, { model, ...options }), 1);
export const examine = (text, model) => examineText(text, requestIn(text, { model }).context);
export const explain = (text, history) => explainError(readError(text), history);
export const found = (body, model, options) => brief(lint(JSON.stringify(body), model, options));
export const fixed = (body, consent) => JSON.parse(fixText(JSON.stringify(body), consent).text);

export function fixText(text, consent, context = requestIn(text).context) {
  const { examination, ...rest } = fix(text, context, consent);
  return { ...rest, report: report(examination), context };
}
