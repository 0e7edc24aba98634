import { dummySignature } from "../../../conversation/edits.ts";
import type { History, Step } from "../history.ts";
import type { Signature } from "../outline/outline.ts";
import type { Change } from "../source/draft.ts";
import { type Finding, quote, type Repair, remove } from "./finding.ts";
import { signer } from "./signer.ts";

const dummies = new Set(
  [dummySignature, "context_engineering_is_the_way_to_go"].flatMap((text) => [
    text,
    Buffer.from(text).toString("base64"),
    Buffer.from(text).toString("base64url"),
  ]),
);

export const signaturesOf = ({ entries, blocks }: Step): Signature[] =>
  [...entries, ...blocks].flatMap(({ signatures }) => signatures);

/** A signature that is present must be whole, in any turn and for any model that reads it. */
export function* checkSignatureValues(history: History): Generator<Finding> {
  const signs = signer(history);
  const isThinking = history.dialect === "anthropic" || history.dialect === "bedrock-converse";
  if (isThinking && !signs) return;
  for (const step of history.steps) {
    for (const signature of signaturesOf(step)) {
      const { path, value } = signature;
      if (typeof value === "string" && dummies.has(value)) {
        yield signs === "claude"
          ? {
              rule: "signature-dummy",
              path,
              severity: "problem",
              message: "Claude does not take Google's dummy signature.",
            }
          : { rule: "signature-dummy", path, message: "This is Google's placeholder, a dummy signature." };
        continue;
      }
      const flaw = flawIn(signature);
      if (!flaw) continue;
      const repairs = repairsFor(signature, step, !isThinking && signs !== "openai");
      const severity = signs === "maybe-claude" ? "warning" : "problem";
      yield { rule: "signature-malformed", path, severity, message: `The signature ${flaw}.`, repairs };
    }
  }
}

function flawIn({ value, form }: Signature): string | undefined {
  if (typeof value !== "string") return "is not a string";
  if (value.endsWith("...") || value.includes("…")) return "was shortened, as logs do";
  if (form === "opaque") return undefined;
  // Both alphabets are accepted, with or without padding.
  const alien = /[^\w+/=-]/.exec(value)?.[0];
  if (alien) return `is not base64: it holds ${quote(alien)}`;
  if (/=[^=]/.test(value)) return "is not base64: padding in its middle shows that two were joined";
  const padding = value.includes("=") ? value.length - value.indexOf("=") : 0;
  const isWhole = padding === 0 ? value.length % 4 !== 1 : padding <= 2 && value.length % 4 === 0;
  return isWhole ? undefined : "is not base64: its length shows that characters were lost or added";
}

function repairsFor(signature: Signature, step: Step, takesDummy: boolean): Repair[] {
  const { path, value, bareId } = signature;
  const text = typeof value === "string" ? value : "";
  const once = /^[\w+/-]+={1,2}/.exec(text)?.[0];
  if (once && once !== text && text.replaceAll(once, "") === "" && bareId === undefined)
    return [{ changes: [{ kind: "set", path, value: once }] }];
  // `stripEarlier` takes these away with all the others.
  if (!step.current) return [{ needs: "stripEarlierSignatures", changes: [] }];
  if (!takesDummy || bareId !== undefined) return [];
  return [{ needs: "dummySignature", changes: [{ kind: "set", path, value: dummySignature }] }];
}

/** Takes every signature out of the turns that are finished. */
export function* stripEarlier({ steps, dialect }: History): Generator<Change> {
  for (const step of steps.filter(({ current }) => !current)) {
    for (const { path, holder, bareId } of signaturesOf(step)) if (bareId === undefined) yield remove(holder ?? path);
    for (const { path, kind, signatures } of step.blocks)
      if (kind === "reasoning" || (kind === "empty" && signatures.length > 0)) yield remove(path);
    // An item that keeps its id is tied to the reasoning that it came with.
    if (dialect === "openai-responses" && step.blocks.some(({ kind }) => kind === "reasoning"))
      for (const { path, itemId, needsItemId } of step.blocks)
        if (itemId && !needsItemId) yield remove([...path, "id"]);
    for (const { block, answer } of step.calls) {
      const { path, bareId: value } = block.signatures.find(({ bareId }) => bareId) ?? {};
      if (!path) continue;
      yield { kind: "set", path, value };
      if (answer?.block.id) yield { kind: "set", path: [...answer.block.path, "tool_call_id"], value };
    }
  }
}
