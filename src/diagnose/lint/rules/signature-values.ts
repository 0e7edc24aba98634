import { dummySignature } from "../../../conversation/edits.ts";
import type { Signature } from "../../../dialects/outline.ts";
import type { ModelStep, PairedHistory } from "../history.ts";
import type { JsonChange } from "../source/draft.ts";
import { foreignSignature } from "./foreign-signatures.ts";
import { quote, type Repair, remove, type Violation } from "./violation.ts";

const dummies = new Set(
  [dummySignature, "context_engineering_is_the_way_to_go"].flatMap((text) => [
    text,
    Buffer.from(text).toString("base64"),
    Buffer.from(text).toString("base64url"),
  ]),
);

export const signaturesOf = ({ entries, blocks }: ModelStep): Signature[] =>
  [...entries, ...blocks].flatMap(({ signatures }) => signatures);

/** A signature that is present must be whole, in any turn and for any model that reads it. */
export function* checkSignatureValues(history: PairedHistory): Generator<Violation> {
  const { signer } = history;
  for (const step of history.steps) {
    for (const signature of signaturesOf(step)) {
      const { path, value, holder, form } = signature;
      // Other makers fill a thinking block's signature with text of their own.
      if (!signer && holder && form === "base64") continue;
      if (typeof value === "string" && dummies.has(value)) {
        yield signer === "claude"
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
      const violation: Violation | undefined = flaw
        ? { rule: "signature-malformed", path, message: `The signature ${flaw}.` }
        : foreignSignature(signature, history);
      if (!violation) continue;
      const repairs = repairsFor(signature, step, signer === undefined || signer === "gemini");
      yield { ...violation, severity: signer === "maybe-claude" ? "warning" : violation.severity, repairs };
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

function repairsFor(signature: Signature, step: ModelStep, takesDummy: boolean): Repair[] {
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
export function* stripEarlier({ steps }: PairedHistory): Generator<JsonChange> {
  for (const step of steps.filter(({ current }) => !current)) {
    for (const { path, holder, bareId } of signaturesOf(step)) if (bareId === undefined) yield remove(holder ?? path);
    for (const { path, kind, signatures } of step.blocks)
      if (kind === "reasoning" || (kind === "empty" && signatures.length > 0)) yield remove(path);
    // An item that keeps its id is tied to the reasoning that it came with.
    if (step.blocks.some(({ kind }) => kind === "reasoning"))
      for (const { path, itemId, needsItemId } of step.blocks)
        if (itemId && !needsItemId) yield remove([...path, "id"]);
    for (const { block, answer } of step.calls) {
      const { path, bareId: value } = block.signatures.find(({ bareId }) => bareId) ?? {};
      if (!path) continue;
      yield { kind: "set", path, value };
      if (answer?.block.id && answer.block.idField)
        yield { kind: "set", path: answer.block.path.concat(answer.block.idField), value };
    }
  }
}
