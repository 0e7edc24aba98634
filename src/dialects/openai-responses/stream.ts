import type { Deviation } from "../../conversation/exchange.ts";
import { type Json, type JsonObject, number, object, objects, string } from "../../json.ts";
import { joinedArguments } from "../common.ts";
import { endedEarly } from "../dialect.ts";
import { readEvents } from "../sse.ts";
import { isCall } from "./turn.ts";

type Note = (deviation: Deviation) => void;
interface OpenItem {
  index: Json;
  item: JsonObject;
  done: boolean;
}

const endings = ["response.completed", "response.incomplete", "response.failed"];

export function assemble(stream: Uint8Array, note: Note): JsonObject {
  const items: OpenItem[] = [];
  const responseIds = new Set<Json>();
  let response: JsonObject | undefined;

  for (const event of readEvents(stream).events) {
    const type = string(event.type) ?? "";
    if (object(event.response).id) responseIds.add(object(event.response).id);
    if (type === "response.output_item.added") addItem(items, event);
    else if (type === "response.output_item.done") finishItem(items, event);
    else if (endings.includes(type)) response = object(event.response);
  }

  if (!response) throw endedEarly();
  if (responseIds.size > 1) note("response-id-changed");
  items.sort((one, other) => (number(one.index) ?? 0) - (number(other.index) ?? 0));
  const final = objects(response.output);
  // Items are taken from their `done` events, whose encrypted content is the copy to replay.
  const streamed = items.filter(({ done }) => done).map(({ item }) => item);
  const whole = streamed.length === items.length && streamed.length >= final.length;
  const output = whole || final.length === 0 ? items.map(({ item }) => item) : final;

  for (const call of output.filter(isCall)) joinedArguments(string(call.arguments) ?? "", note);
  return { ...response, output };
}

function sameItem(one: JsonObject, other: JsonObject): boolean {
  return one.type === other.type && (isCall(one) ? one.call_id === other.call_id : one.id === other.id);
}

function addItem(items: OpenItem[], { output_index: index, item: added }: JsonObject): void {
  const item = object(added);
  const earlier = items.findLast((open) => index !== undefined && open.index === index);
  const repeated = earlier && sameItem(earlier.item, item);
  if (!repeated) items.push({ index, item, done: false });
}

function finishItem(items: OpenItem[], { output_index: index, item: finished }: JsonObject): void {
  const item = object(finished);
  const unfinished = items.filter((open) => !open.done && open.item.type === item.type);
  const open = unfinished.find((open) => sameItem(open.item, item)) ?? unfinished.find((open) => open.index === index);
  if (open) Object.assign(open, { item, done: true });
  else items.push({ index, item, done: true });
}
