import { every, type Message, only, type Request } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import { isObject } from "./json.ts";
import { invalid } from "./refusal.ts";
import type { Complaints } from "./wire/wire.ts";

/** Refuses a top-level field that the dialect lacks, if the vendor would. */
export function checkFields(body: unknown, { wire: { fields }, profile }: Exchange): void {
  if (!fields || !profile.unknownField || !isObject(body)) return;
  const unknown = Object.keys(body).find((name) => !fields.includes(name) && !profile.extraFields?.includes(name));
  if (unknown !== undefined) throw profile.unknownField(unknown);
}

/** Refuses what the vendor would, signatures aside. */
export function validate({ request, wire, profile, rules }: Exchange): void {
  checkOptions(request);
  wire.check?.(request);
  const { messages } = request;
  // Without ids only the counts have to agree.
  const lacksIds = profile.optionalIds && every("call", messages).some(({ id }) => !id);
  const byId = rules.strictIds && !wire.optionalIds && !lacksIds;
  for (let position = 0; position <= messages.length; position++) {
    checkStep(messages[position - 1], messages[position], byId, wire.complaints);
  }
  profile.check?.(request);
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

function checkOptions({ choice, tools }: Request): void {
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
}
