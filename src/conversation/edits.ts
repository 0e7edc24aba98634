import type { JsonObject } from "../json.ts";
import type { Conversation, Turn } from "./conversation.ts";

/** A change to a turn, said in no dialect. Each dialect carries it out on the turn's wire form. */
export type Edit =
  /** What a careless client does: drop the signature, the thinking block, or every non-standard field. */
  | { kind: "unsign" }
  | { kind: "change-signatures"; change: (signature: string) => string }
  /** Google's placeholder, in place of a signature or where one should be. */
  | { kind: "dummy-signature" }
  /** Moves each signature off its call, into a part of its own. */
  | { kind: "detach-signatures" }
  | { kind: "change-ids"; change: (id: string) => string }
  /** Replaces the text beside the calls. A list is sent as parts. */
  | { kind: "text"; text: string | string[] | null }
  | { kind: "append-reasoning"; text: string }
  /** Sends `reasoning` as `reasoning_content`, and the other way round. */
  | { kind: "rename-reasoning" }
  /** Replaces the turn by calls of our own. They get the placeholder if `signed`, or if Google signed the turn. */
  | { kind: "script"; calls: ScriptedCall[]; signed: boolean };

export interface ScriptedCall {
  id?: string;
  name: string;
  arguments: JsonObject;
}

export const dummySignature = "skip_thought_signature_validator";

export function edit(turn: Turn, ...edits: Edit[]): Turn {
  return { ...turn, edits: [...turn.edits, ...edits] };
}

/** Edits every turn, or those of the turns that were finished before the newest user message, or of the current one. */
export function editTurns(
  conversation: Conversation,
  which: "all" | "earlier" | "current",
  change: Edit,
): Conversation {
  const newestPrompt = conversation.messages.findLastIndex(({ role }) => role === "user");
  const chosen = (index: number) => which === "all" || index < newestPrompt === (which === "earlier");
  const messages = conversation.messages.map((message, index) =>
    message.role === "assistant" && chosen(index) ? edit(message, change) : message,
  );
  return { ...conversation, messages };
}
