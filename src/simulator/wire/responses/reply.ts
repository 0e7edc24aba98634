import type { Call, Output, Reply } from "../../conversation.ts";
import type { Exchange } from "../../exchange.ts";
import { argumentPieces, pieces, streamIndex, typed } from "../streaming.ts";
import type { StreamEvent } from "../wire.ts";

export const responseId = (reply: Reply) => `resp_${reply.id}`;

const statusOf = (reply: Reply) => (reply.stop === "length" ? "incomplete" : "completed");

/** A list in an item that holds text, and the names under which it streams. */
const textLists = {
  answer: { list: "content", partEvent: "content_part", textEvent: "output_text", type: "output_text" },
  reasoning: { list: "content", partEvent: "content_part", textEvent: "reasoning_text", type: "reasoning_text" },
  summary: {
    list: "summary",
    partEvent: "reasoning_summary_part",
    textEvent: "reasoning_summary_text",
    type: "summary_text",
  },
};

/** OpenAI's own models show only a summary of their reasoning. */
function textListOf(part: Output, { behaviour }: Exchange) {
  return part.type === "text" ? textLists.answer : behaviour.signing ? textLists.summary : textLists.reasoning;
}

const textEntry = (type: string, text: string) => ({
  type,
  text,
  annotations: type === "output_text" ? [] : undefined,
});

const callForm = ({ freeform }: Call) =>
  freeform
    ? { type: "custom_tool_call", field: "input", event: "custom_tool_call_input" }
    : { type: "function_call", field: "arguments", event: "function_call_arguments" };

function writeItem(part: Output, reply: Reply, exchange: Exchange) {
  const id = part.itemId ?? `msg_${reply.id}`;
  const status = part === reply.parts.at(-1) ? statusOf(reply) : "completed";
  if (part.type === "call") {
    const { type, field } = callForm(part);
    return { type, id, status, call_id: part.id ?? "", name: part.name, namespace: part.namespace, [field]: part.args };
  }
  const { list, type } = textListOf(part, exchange);
  const words = { [list]: [textEntry(type, part.text)] };
  if (part.type === "text") return { type: "message", id, status, role: "assistant", ...words };
  return { type: "reasoning", id, summary: [], ...(part.text ? words : {}), encrypted_content: part.signature };
}

export function body(reply: Reply, exchange: Exchange) {
  const { request } = exchange;
  const { inputTokens, outputTokens } = reply;
  return {
    id: responseId(reply),
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: request.model,
    status: statusOf(reply),
    error: null,
    incomplete_details: reply.stop === "length" ? { reason: "max_output_tokens" } : null,
    previous_response_id: request.previousId ?? null,
    store: request.store,
    parallel_tool_calls: request.parallel,
    output: reply.parts.map((part) => writeItem(part, reply, exchange)),
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

function itemEvents(part: Output, position: number, reply: Reply, exchange: Exchange): StreamEvent[] {
  const { rules } = exchange;
  const done = writeItem(part, reply, exchange);
  const output_index = streamIndex(reply.parts, position, rules);
  const event = (name: string, data: object) => typed(`response.${name}`, { item_id: done.id, output_index, ...data });
  const around = (empty: object, inner: StreamEvent[]) => [
    // Only the finished item has the encrypted content, which OpenAI also tells clients to take from there.
    typed("response.output_item.added", {
      output_index,
      item: { ...done, status: "in_progress", encrypted_content: undefined, ...empty },
    }),
    ...inner,
    typed("response.output_item.done", { output_index, item: done }),
  ];
  if (part.type === "call") {
    const form = callForm(part);
    return around({ [form.field]: "" }, [
      ...argumentPieces(part.args, rules).map((delta) => event(`${form.event}.delta`, { delta })),
      event(`${form.event}.done`, { name: part.name, [form.field]: part.args }),
    ]);
  }
  if (part.type === "reasoning" && !part.text) return around({}, []);
  const { list, partEvent, textEvent, type } = textListOf(part, exchange);
  const first = { [`${list}_index`]: 0 };
  return around({ [list]: [] }, [
    event(`${partEvent}.added`, { ...first, part: textEntry(type, "") }),
    ...pieces(part.text).map((delta) => event(`${textEvent}.delta`, { ...first, delta })),
    event(`${textEvent}.done`, { ...first, text: part.text }),
    event(`${partEvent}.done`, { ...first, part: textEntry(type, part.text) }),
  ]);
}

export function events(reply: Reply, exchange: Exchange): StreamEvent[] {
  const response = body(reply, exchange);
  const started = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  return [
    typed("response.created", { response: started }),
    typed("response.in_progress", { response: started }),
    ...reply.parts.flatMap((part, position) => itemEvents(part, position, reply, exchange)),
    typed(`response.${response.status}`, { response }),
  ].map(({ name, data }, sequence_number) => ({ name, data: { ...data, sequence_number } }));
}
