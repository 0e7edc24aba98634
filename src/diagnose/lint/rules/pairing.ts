import type { Answer, History, Step } from "../history.ts";
import type { Draft } from "../source/draft.ts";
import { pathText } from "../source/path.ts";
import { describe, type Finding, quote, remove } from "./finding.ts";

/** Every call has one result, and every result one call. */
export function* checkPairing(history: History, draft: Draft): Generator<Finding> {
  const ids = new Map<string, Step>();
  for (const step of history.steps) {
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
      const isCopy = draft.textAt(path) === draft.textAt(first);
      yield { rule: "result-duplicate", path, message, repairs: isCopy ? [{ changes: [remove(path)] }] : [] };
    } else if (!history.partial)
      yield { rule: "result-orphan", path, message: `The ${describe(result.block)} answers no call before it.` };
  }
}

function* checkIds({ dialect }: History, step: Step, seen: Map<string, Step>): Generator<Finding> {
  for (const { block } of step.calls) {
    const { id, path } = block;
    if (!id) {
      if (dialect === "gemini") continue;
      // Some OpenAI-style servers issue empty ids and take them back.
      const severity = dialect === "openai-chat" ? "warning" : "problem";
      yield { rule: "call-id", path, severity, message: `The ${describe(block)} has no id to pair its result by.` };
      continue;
    }
    const earlier = seen.get(id);
    if (earlier === step) yield { rule: "call-id", path, message: `Two calls of one step share the id ${quote(id)}.` };
    else if (earlier && dialect === "anthropic") {
      const message = `An earlier step also used the id ${quote(id)}. Some endpoints want ids unique in the whole history.`;
      yield { rule: "call-id", path, severity: "warning", message };
    }
    seen.set(id, step);
  }
}

function* checkFields({ dialect }: History, { block, call }: Answer): Generator<Finding> {
  const { path, fields } = block;
  const { id, name } = call.block;
  if (id && !block.id) {
    // Gemini falls back on name and order, and some Vertex routes have refused ids.
    const severity = dialect === "gemini" ? "warning" : "problem";
    yield {
      rule: "result-mismatch",
      path,
      severity,
      message: `The result lacks the id of the ${describe(call.block)}.`,
    };
  }
  if (fields && name && block.name !== name) {
    const has = block.name ? `the name ${quote(block.name)}` : "no name";
    const message = `The result has ${has}, but answers the ${describe(call.block)}.`;
    // Where two names disagree, either the name or the id may be the wrong one.
    const isSure = !block.name && (block.id ? block.id === id : call.step.calls.length === 1);
    const repairs = isSure ? [{ changes: [{ kind: "set" as const, path: [...fields, "name"], value: name }] }] : [];
    yield { rule: "result-mismatch", path, message, repairs };
  }
}
