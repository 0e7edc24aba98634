import type { Deviation } from "../../conversation/exchange.ts";
import { isObject, type Json, type JsonObject, number, object, objects, omit, string, writeJson } from "../../json.ts";
import { append, joinedArguments } from "../common.ts";
import { endedEarly } from "../dialect.ts";
import { readEvents, throwIfError } from "../sse.ts";
import { textIn } from "./content.ts";
import { withoutStreamKeys } from "./stream-only.ts";

type Note = (deviation: Deviation) => void;
interface OpenCall {
  index: number | undefined;
  call: JsonObject;
  fragments: JsonObject[];
}

export function assemble(stream: Uint8Array, note: Note): JsonObject {
  const { events, done } = readEvents(stream);
  const envelope: JsonObject = {};
  const calls: OpenCall[] = [];
  const deltas: JsonObject[] = [];
  let finishReason: Json;

  for (const event of events) {
    for (const key of ["id", "model", "provider", "system_fingerprint", "usage"]) {
      envelope[key] = event[key] || envelope[key];
    }
    const choice = object(objects(event.choices)[0]);
    throwIfError(choice);
    const { tool_calls, ...delta } = object(choice.delta);
    deltas.push(delta);
    for (const fragment of objects(tool_calls)) addFragment(calls, fragment);
    finishReason = choice.finish_reason || finishReason;
  }

  // Some gateways end a stream with neither. The token counts on its last chunks are then the only sign.
  if (!finishReason && !done && !object(envelope.usage).completion_tokens) throw endedEarly();
  if (!finishReason) note("no-finish-reason");
  if (!done) note("no-terminator");
  const message = joinDeltas(deltas);
  if (calls.length > 0) {
    for (const { call } of calls) joinedArguments(string(object(call.function).arguments) ?? "", note);
    message.tool_calls = calls.map(({ call, fragments }) => withoutStreamKeys(call, fragments));
  }
  return { ...envelope, choices: [{ message, finish_reason: finishReason }] };
}

function joinDeltas(deltas: JsonObject[]): JsonObject {
  const hasOtherParts = deltas.some(({ content }) => objects(content).some(({ type }) => type !== "text"));
  const asParts = (content: Json) =>
    typeof content === "string" ? content && [{ type: "text", text: content }] : content;
  const uniform = deltas.map(({ content, content_blocks, ...rest }) => ({
    ...rest,
    content: hasOtherParts ? asParts(content) : Array.isArray(content) ? textIn(content) : content,
    content_blocks: content_blocks && objects(content_blocks).flatMap(asBlock),
  }));
  return withoutStreamKeys(uniform.reduce<JsonObject>(absorb, { role: "assistant", content: null }), deltas);
}

/** Portkey streams its copy of the content as deltas without a type, and takes only whole blocks back. */
function asBlock(entry: JsonObject): JsonObject[] {
  if (!isObject(entry.delta)) return [entry];
  const { text, thinking, signature, data } = entry.delta;
  if (data) return [{ type: "redacted_thinking", data }];
  if (thinking || signature) return [{ type: "thinking", thinking: thinking ?? "", signature }];
  return text ? [{ type: "text", text }] : [];
}

/** A name under an unseen id opens a call whatever its index says, and so does an unseen index. */
function addFragment(calls: OpenCall[], fragment: JsonObject): void {
  const index = number(fragment.index);
  const id = string(fragment.id);
  const piece = object(fragment.function);

  const atIndex = calls.filter((open) => index === undefined || open.index === index);
  let open = atIndex.findLast(({ call }) => !id || !piece.name || !call.id || call.id === id);
  // Without ids, only a second name with arguments of its own shows that another call has begun.
  const earlier = object(open?.call.function);
  if (!id && piece.name && string(earlier.arguments)?.endsWith("}") && string(piece.arguments)?.startsWith("{")) {
    open = undefined;
  }
  if (!open) {
    open = { index, call: { id: "", type: "function", function: { name: "", arguments: "" } }, fragments: [] };
    calls.push(open);
  }
  open.fragments.push(fragment);
  const input = isObject(piece.arguments) ? writeJson(piece.arguments) : piece.arguments;
  open.call = absorb(open.call, { ...omit(fragment, "index"), function: { ...piece, arguments: input } });
}

const growingText = /^(content|refusal|arguments|text|summary|thinking|reasoning(_content|_text)?)$/;

/** Adds a delta to what came before it. Unknown fields are kept, since any of them may hold a signature. */
function absorb(before: JsonObject, delta: JsonObject): JsonObject {
  const after = new Map(Object.entries(before));
  for (const [key, value] of Object.entries(delta)) {
    const old = after.get(key);
    if (value === null || value === undefined || (value === "" && old)) continue;
    if (isObject(value)) after.set(key, absorb(object(old), value));
    else if (Array.isArray(value)) after.set(key, value.reduce(absorbEntry, Array.isArray(old) ? old : []));
    else after.set(key, typeof value === "string" && growingText.test(key) ? append(old, value) : value);
  }
  return Object.fromEntries(after);
}

/** A block of reasoning comes as a run of list entries, the last of which holds its signature. */
function absorbEntry(list: Json[], entry: Json): Json[] {
  const last = object(list.at(-1));
  const continues = isObject(entry) && entry.type && entry.type === last.type && entry.index === last.index;
  if (continues && !last.signature && !last.data) list[list.length - 1] = absorb(last, entry);
  else list.push(entry);
  return list;
}
