import { type Output, only, type Reply, type Request } from "./conversation.ts";
import { issuesCallIds, reasonsOpenly, signerOf, wantsThinking } from "./families.ts";
import { callItemId, newCallId, newId, reasoningItemId } from "./ids.ts";
import type { Utterance } from "./model/index.ts";
import { charactersPerToken } from "./render.ts";

const thought = "Let me work out the next step.";

/** Turns what the model said into a reply: adds its reasoning, issues ids and applies the output cap. */
export function compose({ text, calls }: Utterance, request: Request, inputTokens: number): Reply {
  const id = newId();
  const signer = signerOf(request);
  const parts: Output[] = [];
  if (signer === "openai") parts.push({ type: "reasoning", text: "", itemId: reasoningItemId(id) });
  else if (signer === "claude" ? wantsThinking(request) : reasonsOpenly(request) && request.dialect !== "gemini") {
    parts.push({ type: "reasoning", text: thought, itemId: reasoningItemId(id) });
  }
  if (text) parts.push({ type: "text", text });
  for (const [position, call] of calls.entries()) {
    const callId = issuesCallIds(request) ? newCallId(request.dialect) : undefined;
    parts.push({ type: "call", ...call, id: callId, itemId: callItemId(id, position, signer === "openai") });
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
