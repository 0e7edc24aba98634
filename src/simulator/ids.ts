import { createHash, randomUUID } from "node:crypto";

export const digest = (text: string) => createHash("sha256").update(text).digest("hex");
export const newId = () => randomUUID().replaceAll("-", "");

const withChecksum = (stem: string) => stem + digest(stem).slice(0, 6);

/** Call ids end in a checksum, so the simulator knows its own without keeping them. */
export const newCallId = (prefix: string) => withChecksum(prefix + newId().slice(0, 18));
export const isOwnCallId = (id: string) => id === withChecksum(id.slice(0, -6));

/** A Responses call's item id names the reasoning item that it must come back with. */
export const reasoningItemId = (replyId: string, position = 0) => `rs_${replyId}${position || ""}`;
export const callItemId = (replyId: string, position: number, reasoned: boolean) =>
  `fc_${replyId}${reasoned ? "r" : "n"}${position}`;

export function requiredReasoningItem(itemId = ""): string | undefined {
  const replyId = /^fc_([0-9a-f]{32})r\d+$/.exec(itemId)?.[1];
  return replyId && reasoningItemId(replyId);
}
