import { type Call, only, type Reply, textOf } from "../../conversation.ts";
import type { Exchange } from "../../exchange.ts";
import type { JsonObject } from "../../json.ts";
import { argumentPieces, pieces, streamIndex } from "../streaming.ts";
import type { StreamEvent } from "../wire.ts";

const finishReason = { end: "stop", calls: "tool_calls", length: "length" };
const detailFormat = { google: "google-gemini-v1", anthropic: "anthropic-claude-v1", openai: "openai-responses-v1" };

const isRouted = ({ profile }: Exchange) => profile.chat.carrier === "reasoning_details";

const noContent = ({ rules, profile }: Exchange) => rules.noContent ?? profile.chat.noContent;

const extraContent = (part: { signature?: string } | undefined, exchange: Exchange) =>
  part?.signature && !isRouted(exchange) ? { extra_content: { google: { thought_signature: part.signature } } } : {};

const writeCall = (call: Call, args: string, exchange: Exchange) => ({
  id: call.id ?? "",
  type: "function",
  function: { name: call.name, arguments: args },
  ...extraContent(call, exchange),
});

/** OpenRouter's list of reasoning blocks and signatures. */
function details(reply: Reply, { behaviour: { signing } }: Exchange) {
  const format = signing ? detailFormat[signing.vendor] : "unknown";
  return reply.parts
    .flatMap((part): { type: string; text?: string; signature?: string; data?: string; id?: string }[] => {
      const { signature } = part;
      if (part.type === "reasoning" && !part.redacted && signing?.vendor !== "openai") {
        return [{ type: "reasoning.text", text: part.text, signature }];
      }
      const id = part.type === "call" ? part.id : part.itemId;
      return signature ? [{ type: "reasoning.encrypted", data: signature, id }] : [];
    })
    .map((detail, index) => ({ ...detail, format, index }));
}

const reasoningOf = (reply: Reply) =>
  only("reasoning", reply)
    .map((part) => part.text)
    .join("");

function reasoningFields(reply: Reply, exchange: Exchange): object {
  if (!isRouted(exchange)) return { reasoning_content: reasoningOf(reply) || undefined };
  const all = details(reply, exchange);
  return { reasoning: reasoningOf(reply) || null, reasoning_details: all.length > 0 ? all : undefined };
}

function reasoningDeltas(reply: Reply, exchange: Exchange): object[] {
  if (!isRouted(exchange)) return pieces(reasoningOf(reply)).map((piece) => ({ reasoning_content: piece }));
  return details(reply, exchange).flatMap(({ text = "", signature, ...detail }) => [
    ...pieces(text).map((piece) => ({
      content: "",
      reasoning: piece,
      reasoning_details: [{ ...detail, text: piece }],
    })),
    ...(signature || detail.data ? [{ content: "", reasoning_details: [{ ...detail, signature }] }] : []),
  ]);
}

const envelope = (reply: Reply, object: string, { request }: Exchange) => ({
  id: `chatcmpl-${reply.id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model: request.model,
});

const usageOf = ({ inputTokens, outputTokens }: Reply) => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
});

export function body(reply: Reply, exchange: Exchange): JsonObject {
  const calls = only("call", reply).map((call) => writeCall(call, call.args, exchange));
  const message = {
    role: "assistant",
    content: textOf(reply) || (calls.length > 0 ? noContent(exchange) : ""),
    ...reasoningFields(reply, exchange),
    tool_calls: calls.length > 0 ? calls : undefined,
    ...extraContent(only("text", reply).at(-1), exchange),
  };
  const choices = [{ index: 0, message, finish_reason: finishReason[reply.stop] }];
  return { ...envelope(reply, "chat.completion", exchange), choices, usage: usageOf(reply) };
}

function callDeltas(calls: Call[], exchange: Exchange): object[] {
  const { rules, profile } = exchange;
  return calls.flatMap((call, position): object[] => {
    const args = argumentPieces(call.args, rules);
    const index = profile.chat.unindexed ? undefined : streamIndex(calls, position, rules);
    if (profile.chat.wholeCalls)
      return [{ role: "assistant", tool_calls: [{ index, ...writeCall(call, args.join(""), exchange) }] }];
    const deltas = [writeCall(call, "", exchange), ...args.map((piece) => ({ function: { arguments: piece } }))];
    return deltas.map((delta) => ({ tool_calls: [{ index, ...delta }] }));
  });
}

export function events(reply: Reply, exchange: Exchange): StreamEvent[] {
  const { request, rules, profile } = exchange;
  const style = profile.chat;
  const head = envelope(reply, "chat.completion.chunk", exchange);
  const usage = usageOf(reply);
  const running = style.usage === "every-chunk" && request.streamUsage ? { usage } : {};
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
    ...running,
  });

  const calls = only("call", reply);
  const deltas = [
    { role: "assistant", content: calls.length > 0 ? (rules.noContent ?? null) : "" },
    ...reasoningDeltas(reply, exchange),
    ...pieces(textOf(reply)).map((content) => ({ content })),
    ...callDeltas(calls, exchange),
  ];
  const stop = style.unindexed && reply.stop === "calls" ? "end" : reply.stop;
  const reason = rules.streamEnd === "no-reason" ? null : finishReason[stop];
  const finish = chunk({ ...style.closingDelta, ...extraContent(only("text", reply).at(-1), exchange) }, reason);
  const ending = {
    "own-chunk": request.streamUsage ? [finish, { ...head, choices: [], usage }] : [finish],
    "with-finish": [{ ...finish, usage }],
    "second-finish": [finish, { ...finish, usage }],
    "every-chunk": [finish],
  }[style.usage];
  return [...deltas.map((delta) => chunk(delta)), ...ending].map((data) => ({ data }));
}
