// What OpenAI's SDKs need of a reply. Their stream helpers keep calls in a list by index; Python's joins every string.

import type { ReportBreach } from "../../conversation/breach.ts";
import { isObject, type Json, type JsonObject, object, objects } from "../../json.ts";
import { append } from "../common.ts";
import { sentEvents } from "../strict/events.ts";
import { Fields, isAbsent, quoted, readIndex } from "../strict/fields.ts";

export function checkBody(body: JsonObject, report: ReportBreach): void {
  const reply = new Fields(body, "", report);
  checkEnvelope(reply);
  for (const choice of reply.entries("choices")) {
    const message = choice.at("message");
    choice.describe("a number", "index");
    message.equal("role", "assistant", "field-loose");
    checkContent(message);
    for (const call of message.entries("tool_calls")) {
      checkCall(call);
      call.equal("type", "function", "untyped-call");
      call.child("function")?.require("name", "a string");
    }
  }
}

export function checkStream(stream: Uint8Array, report: ReportBreach): void {
  const calls = new StreamedCalls(report);
  let role: Json;
  let finished = false;
  let done = false;

  for (const { body, isDone } of sentEvents(stream)) {
    done ||= isDone;
    if (isDone) continue;
    if (done) {
      const matters = objects(body.choices).some((choice) => addsToTurn(choice) || (choice.finish_reason && !finished));
      if (matters) report("early-end", "[DONE] is the last event", "more of the reply follows it");
      continue;
    }
    const chunk = new Fields(body, "chunk", report);
    checkEnvelope(chunk);
    chunk.require("choices", "a list");
    for (const choice of chunk.entries("choices")) {
      const delta = choice.at("delta");
      if (choice.value.index !== 0) {
        const kind = typeof choice.value.index === "number" ? "index-gap" : "missing-index";
        report(kind, "the only choice has index 0", `it has ${quoted(choice.value.index)}`);
      }
      choice.allow("delta", "an object");
      delta.allow("role", "a string");
      checkContent(delta);
      if (addsToTurn(choice.value)) {
        // Python's helper skips a chunk that has another label.
        chunk.equal("object", "chat.completion.chunk", "field-loose");
        if (finished)
          report("early-finish", "finish_reason comes with or after the last fragment", "fragments follow it");
      }
      for (const fragment of delta.entries("tool_calls")) calls.add(fragment);
      role = delta.value.role || role;
      finished ||= Boolean(choice.value.finish_reason);
    }
  }

  // What a cut stream lacks may have been on its way.
  if (!finished && !done) return;
  new Fields({ role }, "delta", report).equal("role", "assistant", role ? "field-loose" : "field-missing");
  calls.finish();
}

function addsToTurn({ delta }: JsonObject): boolean {
  const { content, tool_calls } = object(delta);
  return Boolean(content) || objects(tool_calls).some((call) => Object.values(object(call.function)).some(Boolean));
}

function checkEnvelope(reply: Fields): void {
  reply.describe("a string", "id", "model");
  reply.describe("a number", "created");
  reply.at("usage").describe("a number", "prompt_tokens", "completion_tokens", "total_tokens");
}

function checkContent(message: Fields): void {
  const { content } = message.value;
  message.allow("content", "a string", Array.isArray(content) ? "content-parts" : "field-type");
}

function checkCall(call: Fields): void {
  call.allow("id", "a string");
  call.allow("function", "an object");
  call.at("function").allow("name", "a string");
  call.at("function").allow("arguments", "a string", "arguments-type");
}

interface Identity {
  id?: Json;
  name?: Json;
  type?: Json;
}

class StreamedCalls {
  readonly #calls = new Map<Json, Identity & { hasArguments: boolean }>();

  constructor(private readonly report: ReportBreach) {}

  add(fragment: Fields): void {
    checkCall(fragment);
    const { id, type, function: piece } = fragment.value;
    const index = readIndex(fragment.value.index, this.report);
    const { name, arguments: input } = object(piece);
    const known = this.#calls.get(index);
    const hasArguments = isObject(input) || (typeof input === "string" && input.trimEnd().endsWith("}"));
    const next = this.#calls.size;

    if (typeof index !== "number") {
      this.report("missing-index", "each call fragment has a number as its index", `one has ${quoted(index)}`);
    } else if (!known) {
      if (index !== next) this.report("index-gap", `call ${next + 1} has index ${next}`, `it has index ${index}`);
    } else if (name && known.name && (id && known.id ? id !== known.id : known.hasArguments && input)) {
      this.report("shared-index", `call ${next + 1} has index ${next}`, `it has index ${index}, like an earlier call`);
    } else {
      this.#checkLater("name", known.name, name);
      this.#checkLater("id", known.id, id);
    }
    this.#calls.set(index, {
      id: known?.id || id,
      name: known?.name || name,
      type: type || known?.type,
      hasArguments,
    });
  }

  finish(): void {
    for (const { type, name } of this.#calls.values()) {
      // A fragment that is no call at all has strayed from its index, which is reported as such.
      if (isAbsent(name) && isAbsent(type) && this.#calls.size > 1) {
        this.report("orphan-delta", "a call's name comes under the index of its arguments", "one index has no name");
        continue;
      }
      const call = new Fields({ type, function: { name } }, "delta.tool_calls[]", this.report);
      call.equal("type", "function", "untyped-call");
      call.at("function").require("name", "a string");
    }
  }

  #checkLater(key: keyof Identity, first: Json, later: Json): void {
    if (!later) return;
    const expected = `a call's ${key} comes once, in its first fragment`;
    if (!first) this.report("unsteady-identity", expected, "it comes in a later one");
    else this.report("repeated-identity", expected, `it comes again, and joins into ${quoted(append(first, later))}`);
  }
}
