import type { Deviation } from "../../conversation/exchange.ts";
import { type Json, type JsonObject, merge, object, string } from "../../json.ts";
import { append, joinedArguments } from "../common.ts";
import { endedEarly } from "../dialect.ts";
import { readEvents } from "../sse.ts";

type Note = (deviation: Deviation) => void;
interface OpenBlock {
  index: Json;
  block: JsonObject;
  fragments: string;
}

export function assemble(stream: Uint8Array, note: Note): JsonObject {
  const blocks: OpenBlock[] = [];
  let message: JsonObject = {};
  let stopped = false;

  for (const event of readEvents(stream).events) {
    if (event.type === "message_start") message = object(event.message);
    else if (event.type === "content_block_start") startBlock(blocks, event);
    else if (event.type === "content_block_delta") addDelta(blocks, event);
    else if (event.type === "message_delta") message = merge(message, { ...object(event.delta), usage: event.usage });
    else if (event.type === "message_stop") stopped = true;
  }

  if (!stopped && !message.stop_reason) throw endedEarly();
  if (!stopped) note("no-terminator");
  if (!message.stop_reason) note("no-finish-reason");
  const content = blocks
    .map(({ block, fragments }) => (fragments ? { ...block, input: joinedArguments(fragments, note) } : block))
    // Translators open a text block before they know that none follows, and the protocol refuses an empty one.
    .filter(({ type, text }) => type !== "text" || text);
  return { ...message, content };
}

function startBlock(blocks: OpenBlock[], { index, content_block }: JsonObject): void {
  const block = object(content_block);
  const earlier = blocks.findLast((open) => index !== undefined && open.index === index)?.block;
  const repeated = earlier && earlier.type === block.type && earlier.id === block.id;
  if (!repeated) blocks.push({ index, block, fragments: "" });
}

function addDelta(blocks: OpenBlock[], event: JsonObject): void {
  const { text, thinking, signature, partial_json } = object(event.delta);
  const type = partial_json !== undefined ? "tool_use" : text !== undefined ? "text" : "thinking";
  if (!(partial_json ?? text ?? thinking ?? signature)) return;

  let open = blocks.findLast(({ index }) => event.index === undefined || index === event.index);
  if (open?.block.type !== type) {
    open = blocks.findLast(({ block }) => block.type === type);
    if (!open && type === "tool_use") return;
  }
  if (!open) {
    open = { index: undefined, block: { type }, fragments: "" };
    blocks.push(open);
  }
  open.fragments += string(partial_json) ?? "";
  if (type === "text") open.block.text = append(open.block.text, text);
  if (type === "thinking") open.block.thinking = append(open.block.thinking, thinking);
  if (signature) open.block.signature = signature;
}
