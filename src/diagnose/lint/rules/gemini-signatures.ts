import { dummySignature } from "../../../conversation/edits.ts";
import type { Block, Signature } from "../../../dialects/outline.ts";
import { type JsonPath, pathText } from "../../../json-path.ts";
import type { ModelStep, PairedHistory } from "../history.ts";
import type { JsonChange } from "../source/draft.ts";
import { rules } from "./catalog.ts";
import { mergeCalls } from "./layout.ts";
import { signaturesOf } from "./signature-values.ts";
import { describe, type Repair, remove, type Violation } from "./violation.ts";

/** A signed step that the steps after it may have been torn from. */
interface Origin {
  lastCall: JsonPath;
  ids: Set<string | undefined>;
}

/** From Gemini 3 on, the first call of every step in the current turn carries a signature. */
export function* checkGeminiSignatures(history: PairedHistory, gatewaySigns: boolean): Generator<Violation> {
  const required = history.signer === "gemini";
  let origin: Origin | undefined;
  for (const step of history.steps) {
    yield* straySignatures(step);
    const first = step.calls[0]?.block;
    const last = step.calls.at(-1)?.block;
    // Calls that are split over several messages are brought together first, and only then moved again.
    const mayMerge = step.current && first?.path[1] === last?.path[1];
    if (!required || !first || !last) origin = undefined;
    else if (isSigned(step, first)) {
      if (step.current) yield* checkRouted(step, first);
      const ids = new Set(step.calls.map(({ block }) => block.id));
      origin = mayMerge ? { lastCall: last.path, ids } : undefined;
    } else {
      const detached = detachedSignature(step, first);
      const merge = mayMerge && !detached && origin ? mergeInto(origin, step) : undefined;
      if (!merge) origin = undefined;
      if (detached) yield detached;
      else if (step.current)
        yield { ...missingSignature(history, step, first, merge), severity: gatewaySigns ? "warning" : "problem" };
    }
  }
}

/** Gateways also keep a call's signature on the message. */
function isSigned({ entries }: ModelStep, first: Block): boolean {
  return first.signatures.length > 0 || entries.some(({ signatures }) => signatures.some(({ textOnly }) => !textOnly));
}

function* checkRouted(step: ModelStep, first: Block): Generator<Violation> {
  const signatures = signaturesOf(step);
  const [detail] = signatures;
  if (!detail || signatures.some(({ callId }) => callId === undefined || callId === first.id)) return;
  yield {
    rule: "signature-misplaced",
    path: detail.holder ?? detail.path,
    severity: "warning",
    message: `The signature lacks Google's format or the id of the first ${describe(first)}, by which a router finds it.`,
    fix: "Send reasoning_details back whole, and keep the ids and the order of the calls.",
  };
}

function moveOnto(part: Block, { path, value }: Signature, leaving: JsonPath): Repair[] {
  const own = part.signatures.find(({ stray }) => !stray);
  if (typeof value !== "string" || (own && own.value !== value)) return [];
  const key = own?.path.at(-1) ?? path.at(-1) ?? "";
  return [{ changes: [remove(leaving), { kind: "set", path: [...part.path, key], value }] }];
}

/** Google refuses a field that it does not know, whatever the model or the turn. */
function* straySignatures({ entries, calls }: ModelStep): Generator<Violation> {
  const misplaced = (signature: Signature, where: string, part: Block | undefined, isAlone: boolean): Violation => ({
    rule: "signature-misplaced",
    path: signature.path,
    message: `The signature is ${where}, where Gemini has no such field.`,
    repairs: part && isAlone ? moveOnto(part, signature, signature.path) : [],
  });
  const onContents = entries.flatMap(({ signatures }) => signatures.filter(({ stray }) => stray));
  const first = calls[0]?.block;
  const isAlone = onContents.length === 1 && !first?.signatures.some(({ stray }) => stray);
  for (const signature of onContents) yield misplaced(signature, "on the content itself", first, isAlone);
  for (const { block } of calls) {
    const strays = block.signatures.filter(({ stray }) => stray);
    for (const signature of strays) yield misplaced(signature, "inside functionCall", block, strays.length === 1);
  }
}

/** An empty signed part ends a streamed text, and is right there. Beside an unsigned call it is that call's. */
function detachedSignature(step: ModelStep, first: Block): Violation | undefined {
  const [part, ...others] = step.blocks.filter(({ kind, signatures }) => kind === "empty" && signatures.length > 0);
  const signature = part?.signatures[0];
  if (!part || !signature) return undefined;
  return {
    rule: "signature-misplaced",
    path: part.path,
    severity: step.current ? "problem" : "warning",
    message: `The signature is in a part of its own, which leaves the call at ${pathText(first.path)} unsigned.`,
    repairs: others.length === 0 ? moveOnto(first, signature, part.path) : step.current ? [dummyOn(first)] : [],
  };
}

/** Parallel calls never share an id, so one that comes again shows a step of its own. */
function mergeInto({ lastCall, ids }: Origin, step: ModelStep): JsonChange[] | undefined {
  if (step.calls.some(({ block }) => block.signatures.length > 0 || (block.id && ids.has(block.id)))) return undefined;
  for (const { block } of step.calls) ids.add(block.id);
  return mergeCalls(step.entries, lastCall);
}

function dummyOn({ path, signatureField = [] }: Block): Repair {
  return {
    needs: "dummySignature",
    changes: [{ kind: "set", path: path.concat(signatureField), value: dummySignature }],
  };
}

function missingSignature(
  { traits }: PairedHistory,
  step: ModelStep,
  first: Block,
  merge: JsonChange[] | undefined,
): Violation {
  let { cause, fix } = rules["signature-missing"];
  if (merge) {
    cause =
      "Either parallel calls were interleaved with their results, which makes the unsigned sibling a step of its own, or this step lost its signature. The request alone cannot tell which.";
    fix = `If the calls came in one reply, send them in one message and their results after it. Otherwise: ${fix}`;
  } else if (signaturesOf(step).length > 0)
    cause =
      "The step's signature is on a later call or on text, where it does not count. Parts were reordered or merged.";
  if (traits.owner !== "Google")
    cause += " Google refuses this; only a gateway that keeps signatures for its clients, or adds a dummy, takes it.";
  const dummy = dummyOn(first);
  return {
    rule: "signature-missing",
    path: first.path,
    message: `The ${describe(first)} opens a step of the current turn and is missing its thought signature.`,
    cause,
    fix,
    repairs: merge ? [{ needs: "mergeInterleaved", changes: merge }, dummy] : [dummy],
  };
}
