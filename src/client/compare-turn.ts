// Whether what the model said beside its calls came back: signatures, reasoning and text.

import { isClaude } from "../conversation/models.ts";
import { isDummySignature, isOutput, type Output, only, type Part, type Reasoning } from "../simulator/index.ts";
import { clip } from "../text.ts";
import type { ReplayDifference } from "./fault.ts";
import type { Replay } from "./replay.ts";
import type { Round } from "./stage.ts";

/** DeepSeek fills the field with an id, which vouches for nothing. */
export const signedParts = ({ reply }: Round): Output[] =>
  (reply?.parts ?? []).filter(({ signature }) => signature && !/^[\da-f-]{36}$/.test(signature));

export const readableParts = ({ reply }: Round): Reasoning[] => only("reasoning", reply).filter(({ text }) => text);

/** Google's SDKs decode a signature, and write it again in the other base64 alphabet. */
export const isSameSignature = (part: Part, { signature = "" }: Output): boolean =>
  isOutput(part) && [signature, Buffer.from(signature, "base64").toString("base64url")].includes(unpadded(part));

const unpadded = ({ signature = "" }: Output) => signature.replace(/=+$/, "") || "none";

export function* compareTurn(replay: Replay): Generator<ReplayDifference> {
  const differences = [
    ...signedParts(replay.source).map((part) => signatureDifference(part, replay)),
    reasoningDifference(replay),
    textDifference(replay),
  ];
  for (const difference of differences) if (difference) yield { ...difference, inTurn: true };
}

function nameOf(part: Output): string {
  if (part.type !== "reasoning") return "the signature of a call";
  return part.redacted
    ? "a redacted thinking block"
    : `a signed reasoning block ${part.text ? "with" : "without"} text`;
}

function signedText(part: Output): string {
  const signature = part.signature ? `signature ${clip(part.signature, 100)}` : "no signature";
  if (part.type === "call") return `a call with ${signature}`;
  const text = part.text ? ` ${JSON.stringify(part.text)}` : "";
  return `${part.type === "reasoning" && part.redacted ? "redacted reasoning" : part.type}${text} with ${signature}`;
}

function signatureDifference(sent: Output, replay: Replay): ReplayDifference | undefined {
  const { source, request, modelParts, stepParts, calls } = replay;
  const isSame = (part: Part) => isSameSignature(part, sent);
  const differs = (outcome: "tolerated" | "refused", what: string, back: Output | undefined): ReplayDifference => ({
    probe: "client-signature",
    outcome,
    summary: `${nameOf(sent).replace(/^./, (letter) => letter.toUpperCase())} ${what}.`,
    path: replay.pathOf(back),
    sent: signedText(sent),
    returned: back ? signedText(back) : "nothing in its place",
    effect: "the model goes on without the reasoning of that step",
    withReasoning: sent.type === "reasoning" && sent.text !== "",
  });

  if (sent.type !== "reasoning") {
    const { back } = calls.find((call) => call.sent === sent) ?? {};
    if (back ? isSame(back) : modelParts.some(isSame)) return undefined;
    if (modelParts.some(isSame)) return differs("tolerated", "came back in another place", back);
    if (!back?.signature) return differs("tolerated", "did not come back", back);
    const what = isDummySignature(back.signature) ? "was replaced with Google's placeholder" : "was changed";
    return differs("tolerated", what, back);
  }

  // A vendor that stores the conversation needs only the item's id.
  const isStored = ({ itemId, signature }: Reasoning) => request.store && !signature && itemId === sent.itemId;
  const [back, again] = only("reasoning", { parts: modelParts }).filter((part) => isSame(part) || isStored(part));
  const siblings = signedParts(source);
  const isSibling = (part: Part) => siblings.some((sibling) => isSameSignature(part, sibling));
  // Anthropic documents a 400 for a turn whose thinking blocks were partly removed or reordered.
  const tampered = isClaude(request.model) && !request.model.includes("/") ? "refused" : "tolerated";
  if (!back) {
    const other = only("reasoning", { parts: stepParts }).find((part) => !isSibling(part));
    if (other) return differs("tolerated", other.signature ? "came back changed" : "lost its signature", other);
    if (stepParts.some(isSibling))
      return differs(tampered, "was left out, while the step's other block was kept", other);
    return differs("tolerated", "did not come back", undefined);
  }
  if (again) return differs("tolerated", "came back twice", again);
  if (sent.text && back.text !== sent.text) return differs("tolerated", "came back with other text", back);
  if (stepParts.length === 0) return undefined;
  const ahead = stepParts.slice(0, stepParts.indexOf(back));
  const laterBlocks = siblings.slice(siblings.indexOf(sent) + 1);
  if (ahead.some((part) => laterBlocks.some((later) => isSameSignature(part, later))))
    return differs(tampered, "changed places with another", back);
  const isLate = ahead.some((part) => part.type === "call" || (part.type === "text" && part.text));
  return isLate || !stepParts.includes(back) ? differs("tolerated", "no longer opens its step", back) : undefined;
}

const joinedText = (parts: { text: string }[]) => parts.map(({ text }) => text).join("");

/** Signed reasoning is judged with its signature. */
function reasoningDifference(replay: Replay): ReplayDifference | undefined {
  const { source, stepParts } = replay;
  const sent = joinedText(readableParts(source));
  if (!sent || signedParts(source).length > 0) return undefined;
  // A client that gives each call a message of its own repeats the reasoning in each.
  const blocks = only("reasoning", { parts: stepParts.length > 0 ? stepParts : replay.modelParts });
  const back = joinedText(blocks).trim();
  if (back === sent || blocks.some(({ text }) => text.trim() === sent)) return undefined;
  const what = !back ? "did not come back" : sent.includes(back) ? "came back only in part" : "came back changed";
  return {
    probe: "client-reasoning",
    outcome: "tolerated",
    summary: `The reasoning of a step ${what}.`,
    path: replay.pathOf(),
    sent: `reasoning ${JSON.stringify(sent)}`,
    returned: back ? `reasoning ${JSON.stringify(back)}` : "no reasoning",
    effect: "the model goes on without its earlier reasoning",
  };
}

/** Clients keep a stream's pieces as parts of their own, or join them with spaces or line breaks. */
function textDifference(replay: Replay): ReplayDifference | undefined {
  const squeezed = (parts: Part[]) => joinedText(only("text", { parts })).replace(/\s/g, "");
  const parts = replay.source.reply?.parts ?? [];
  const copies = squeezed(replay.modelParts).split(squeezed(parts)).length - 1;
  if (!squeezed(parts) || copies === 1) return undefined;
  const back = joinedText(only("text", { parts: replay.stepParts }));
  const what = copies > 1 ? "came back more than once" : back ? "came back changed" : "did not come back";
  return {
    probe: "client-text",
    outcome: "tolerated",
    summary: `The text beside the calls ${what}.`,
    path: replay.pathOf(),
    sent: `text ${JSON.stringify(joinedText(only("text", { parts })))}`,
    returned: back ? `text ${JSON.stringify(back)}` : "no text",
    effect: "the model does not see what it told the user",
  };
}
