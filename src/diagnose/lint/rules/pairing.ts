import type { Block, IdFormat } from "../../../dialects/outline.ts";
import { type JsonPath, pathText } from "../../../json-path.ts";
import type { Answer, ModelStep, PairedHistory, SentResult } from "../history.ts";
import { describe, quote, remove, type Violation } from "./violation.ts";

/** Every call has one result, and every result one call. `textAt` gives a part of the request as it was written. */
export function* checkPairing(history: PairedHistory, textAt: (path: JsonPath) => string): Generator<Violation> {
  const ids = new Map<string, ModelStep>();
  const foreignCalls = new Map<string, Block>();
  for (const step of history.steps) {
    for (const block of step.blocks)
      if (block.kind === "foreign-call") foreignCalls.set(block.id ?? pathText(block.path), block);
    yield* checkIds(history, step, ids);
    for (const { block, answer } of step.calls) {
      if (!answer) yield { rule: "result-missing", path: block.path, message: `The ${describe(block)} has no result.` };
      else yield* checkFields(history, answer);
    }
  }

  for (const { result, repeats } of history.surplus) {
    const { path } = result.block;
    if (repeats) {
      const first = repeats.block.path;
      const message = `The ${describe(repeats.call.block)} already has a result, at ${pathText(first)}.`;
      const isCopy = textAt(path) === textAt(first);
      yield { rule: "result-duplicate", path, message, repairs: isCopy ? [{ changes: [remove(path)] }] : [] };
    } else if (!history.partial) yield orphan(result, foreignCalls);
  }
  for (const { path } of foreignCalls.values())
    yield { rule: "block-invalid", path, message: "The call is written as a content part, not in tool_calls." };
}

/** Takes the call that explains the orphan out of `foreignCalls`, so that one mistake is reported once. */
function orphan({ block }: SentResult, foreignCalls: Map<string, Block>): Violation {
  const found: Violation = {
    rule: "result-orphan",
    path: block.path,
    message: `The ${describe(block)} answers no call before it.`,
  };
  const call = foreignCalls.get(block.id ?? "");
  if (!call) return found;
  foreignCalls.delete(block.id ?? "");
  return {
    ...found,
    message: `${found.message} Its call is written as a content part, at ${pathText(call.path)}, not in tool_calls.`,
    cause: "The history was kept in another protocol's form, and only its results were translated.",
    fix: "Put the call in the assistant message's tool_calls, with its arguments as JSON text.",
  };
}

function* checkIds({ traits }: PairedHistory, step: ModelStep, seen: Map<string, ModelStep>): Generator<Violation> {
  for (const { block } of step.calls) {
    const { id, path } = block;
    if (!id) {
      if (traits.callIds === "optional") continue;
      const severity = traits.callIds === "expected" ? "warning" : "problem";
      yield { rule: "call-id", path, severity, message: `The ${describe(block)} has no id to pair its result by.` };
      continue;
    }
    if (traits.idFormat) yield* checkIdFormat(block, traits.idFormat, "This protocol");
    const earlier = seen.get(id);
    if (earlier === step) yield { rule: "call-id", path, message: `Two calls of one step share the id ${quote(id)}.` };
    else if (earlier && traits.prefersUniqueIds) {
      const message = `An earlier step also used the id ${quote(id)}. Some endpoints want ids unique in the whole history.`;
      yield { rule: "call-id", path, severity: "warning", message };
    }
    seen.set(id, step);
  }
}

export function* checkIdFormat({ id, path }: Block, { pattern, words }: IdFormat, who: string): Generator<Violation> {
  if (!id || pattern.test(id)) return;
  yield {
    rule: "call-id",
    path,
    message: `The call has the id ${quote(id)}. ${who} wants ${words}.`,
    cause: "The client made the id up, or another provider issued it.",
  };
}

function* checkFields({ traits }: PairedHistory, { block, call }: Answer): Generator<Violation> {
  const { path, nameField } = block;
  const { id, name } = call.block;
  if (id && !block.id) {
    // Gemini falls back on name and order, and some Vertex routes have refused ids.
    const severity = traits.callIds === "optional" ? "warning" : "problem";
    yield {
      rule: "result-mismatch",
      path,
      severity,
      message: `The result lacks the id of the ${describe(call.block)}.`,
    };
  }
  if (nameField && name && block.name !== name) {
    const has = block.name ? `the name ${quote(block.name)}` : "no name";
    const message = `The result has ${has}, but answers the ${describe(call.block)}.`;
    // Where two names disagree, either the name or the id may be the wrong one.
    const isSure = !block.name && (block.id ? block.id === id : call.step.calls.length === 1);
    const repairs = isSure ? [{ changes: [{ kind: "set" as const, path: path.concat(nameField), value: name }] }] : [];
    yield { rule: "result-mismatch", path, message, repairs };
  }
}
