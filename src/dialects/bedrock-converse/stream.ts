import type { Deviation } from "../../conversation/exchange.ts";
import { type Json, type JsonObject, object, string } from "../../json.ts";
import { append, joinedArguments } from "../common.ts";
import { BrokenReply, endedEarly } from "../dialect.ts";
import { readFrames } from "./frames.ts";

type Note = (deviation: Deviation) => void;
interface OpenBlock {
  index: Json;
  kind: "text" | "toolUse" | "reasoningContent";
  fields: JsonObject;
}

export function assemble(stream: Uint8Array, note: Note): JsonObject {
  const blocks: OpenBlock[] = [];
  let envelope: JsonObject = {};
  let stopped = false;

  for (const { headers, payload } of readFrames(stream)) {
    const failure = headers.get(":exception-type") ?? headers.get(":error-code");
    if (failure) {
      const error = { type: failure, message: payload.message ?? headers.get(":error-message") };
      throw new BrokenReply(failure, { error });
    }
    const event = headers.get(":event-type");
    if (event === "contentBlockStart") startCall(blocks, payload);
    else if (event === "contentBlockDelta") addDelta(blocks, payload);
    else if (event === "messageStop" || event === "metadata") envelope = { ...envelope, ...payload };
    stopped ||= event === "messageStop";
  }

  if (!stopped) throw endedEarly();
  if (!envelope.stopReason) note("no-finish-reason");
  const content = blocks.map((block) => finish(block, note)).filter(({ text }) => text !== "");
  return { ...envelope, output: { message: { role: "assistant", content } } };
}

function startCall(blocks: OpenBlock[], { contentBlockIndex: index, start }: JsonObject): void {
  const fields = object(object(start).toolUse);
  if (!fields.name) return;
  const earlier = blocks.findLast((open) => index !== undefined && open.index === index);
  const repeated = earlier?.kind === "toolUse" && earlier.fields.toolUseId === fields.toolUseId;
  if (!repeated) blocks.push({ index, kind: "toolUse", fields });
}

/** Text and reasoning have no start event, so their first delta opens them. */
function addDelta(blocks: OpenBlock[], payload: JsonObject): void {
  const delta = object(payload.delta);
  const kind = (["text", "toolUse", "reasoningContent"] as const).find((key) => key in delta);
  if (!kind) return;
  let open = blocks.findLast((block) => block.index === payload.contentBlockIndex && block.kind === kind);
  if (!open) {
    if (kind === "toolUse") return;
    open = { index: payload.contentBlockIndex, kind, fields: {} };
    blocks.push(open);
  }
  const pieces = kind === "text" ? delta : object(delta[kind]);
  for (const key of ["text", "input", "signature", "redactedContent"]) {
    if (key in pieces) open.fields[key] = append(open.fields[key], pieces[key]);
  }
}

function finish({ kind, fields }: OpenBlock, note: Note): JsonObject {
  if (kind === "text") return fields;
  if (kind === "toolUse") return { toolUse: { ...fields, input: joinedArguments(string(fields.input) ?? "", note) } };
  // Streamed reasoning is flat, but a replay needs it nested.
  return { reasoningContent: fields.redactedContent ? fields : { reasoningText: { text: "", ...fields } } };
}
