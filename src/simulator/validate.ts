import { type Message, only, type Request } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import { invalid } from "./refusal.ts";
import type { Complaints } from "./wire/wire.ts";

/** Refuses what the dialect's vendor would, signatures aside. */
export function validate({ request, rules }: Exchange, complaints: Complaints): void {
  checkOptions(request);
  const { messages } = request;
  // Gemini's ids are optional, so there only the counts have to agree.
  const byId = rules.strictIds && request.dialect !== "gemini";
  for (let position = 0; position <= messages.length; position++) {
    checkStep(messages[position - 1], messages[position], byId, complaints);
  }
  if (complaints.endsOnAssistant && messages.at(-1)?.role === "assistant") throw complaints.endsOnAssistant();
}

function checkStep(before: Message | undefined, after: Message | undefined, byId: boolean, complaints: Complaints) {
  const calls = only("call", before).map((call) => call.id ?? "");
  const results = only("result", after).map((result) => result.id ?? "");
  const at = after?.index ?? (before?.index ?? 0) + 1;
  if (calls.length === 0 && results.length > 0) throw complaints.orphanResult(at, results[0] ?? "");
  if (!byId) {
    if (calls.length !== results.length) throw complaints.missingResults(at, calls);
    return;
  }

  const called = new Set<string>();
  for (const id of calls) {
    if (!complaints.idPattern.test(id))
      throw invalid(`Invalid tool call id '${id}': must match ${complaints.idPattern}`);
    if (called.has(id)) throw invalid(`Duplicate tool call id '${id}': ids must be unique`);
    called.add(id);
  }
  const unanswered = new Set(called);
  for (const id of results) {
    if (!called.has(id)) throw (complaints.unknownId ?? complaints.orphanResult)(at, id);
    if (!unanswered.delete(id)) throw (complaints.repeatedResult ?? complaints.orphanResult)(at, id);
  }
  if (unanswered.size > 0) throw complaints.missingResults(at, [...unanswered]);
}

function checkOptions({ choice, tools, thinking, maxTokens }: Request): void {
  const forced = choice !== "auto" && choice !== "none";
  if (forced && tools.length === 0) {
    throw invalid("Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.", {
      param: "tool_choice",
    });
  }
  if (typeof choice === "object" && !tools.some((tool) => tool.name === choice.name)) {
    throw invalid(`Invalid value for 'tool_choice': no function named '${choice.name}' is among the tools.`, {
      param: "tool_choice",
    });
  }
  if (thinking?.type !== "enabled") return;
  const refuse = (message: string) => invalid(message, { fromModel: true });
  const budget = thinking.budget_tokens ?? 0;
  if (forced) throw refuse("Thinking may not be enabled when tool_choice forces tool use.");
  if (budget < 1024) throw refuse("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024");
  if (maxTokens && maxTokens <= budget) throw refuse("`max_tokens` must be greater than `thinking.budget_tokens`.");
}
