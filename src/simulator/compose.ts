import { type Output, only, type Reply, type Turn } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import { claudeThinks, claudeVersion } from "./families.ts";
import { callItemId, newCallId, newId, reasoningItemId } from "./ids.ts";
import { charactersPerToken } from "./render.ts";

/** Claude before 4.7 and open models show their reasoning. Others that sign it hide its text. */
function usualReasoning({ request, behaviour: { signing, reasonsOpenly } }: Exchange): { text: string }[] {
  const isClaude = signing?.vendor === "anthropic";
  const text = isClaude && (claudeVersion(request.model) ?? 0) >= 4.7 ? "" : "Let me work out the next step.";
  if (isClaude ? claudeThinks(request) : reasonsOpenly) return [{ text }];
  return signing?.on === "reasoning" && !isClaude ? [{ text: "" }] : [];
}

/** Makes a reply of a turn: adds its reasoning, issues ids and applies the output cap. */
export function compose(turn: Turn, exchange: Exchange, inputTokens: number): Reply {
  const { request, wire, behaviour } = exchange;
  const { reasoning = usualReasoning(exchange), text, calls = [], withoutIds = !behaviour.issuesCallIds } = turn;
  const id = newId();
  const needsReasoning = behaviour.signing?.vendor === "openai" && reasoning.length > 0;
  const parts = reasoning.map((each, at): Output => ({ type: "reasoning", ...each, itemId: reasoningItemId(id, at) }));
  if (text) parts.push({ type: "text", text, itemId: `msg_${id}` });
  for (const [position, call] of calls.entries()) {
    const callId = withoutIds ? undefined : newCallId(wire.callIdPrefix);
    parts.push({ type: "call", ...call, id: callId, itemId: callItemId(id, position, needsReasoning) });
  }

  const outputTokens = Math.ceil(parts.reduce((sum, part) => sum + size(part), 0) / charactersPerToken);
  const { maxTokens = outputTokens } = request;
  return outputTokens > maxTokens
    ? { id, parts: cut(parts, maxTokens * charactersPerToken), stop: "length", inputTokens, outputTokens: maxTokens }
    : { id, parts, stop: naturalStop({ parts }), inputTokens, outputTokens };
}

export function naturalStop(reply: { parts: Output[] }): Reply["stop"] {
  return only("call", reply).length > 0 ? "calls" : "end";
}

function size(part: Output): number {
  return part.type === "call" ? part.name.length + part.args.length : part.text.length;
}

function cut(parts: Output[], characters: number): Output[] {
  const head = (text: string, length: number) => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
  const kept: Output[] = [];
  let left = characters;
  for (const part of parts) {
    if (part.type !== "call" && left > 0) kept.push({ ...part, text: head(part.text, left) });
    if (part.type === "call" && left > part.name.length) {
      kept.push({ ...part, args: head(part.args, left - part.name.length) });
    }
    left -= size(part);
  }
  return kept;
}
