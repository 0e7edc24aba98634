// A response is streamed up to four times over: as fragments, in two `done` events and in its final event.

import { isDeepStrictEqual } from "node:util";
import type { ReportBreach } from "../../conversation/breach.ts";
import { type Json, type JsonObject, objects, parseJson } from "../../json.ts";
import { append, joinText } from "../common.ts";
import type { StreamedBlock } from "../strict/blocks.ts";
import { quoted } from "../strict/fields.ts";

export interface StreamedItem extends StreamedBlock {
  added: JsonObject;
  finished?: JsonObject;
  /** How many parts each of its lists has. */
  parts: { content?: number; summary?: number };
  /** Its text or its arguments, joined. */
  fragments?: string;
  /** Its arguments as the `done` events repeat them. */
  copies: Json[];
}

/** The field that holds a call's input. Nothing for an item that is no call. */
export const inputField = (type: Json): string | undefined =>
  type === "function_call" ? "arguments" : type === "custom_tool_call" ? "input" : undefined;

const isCall = ({ type }: { type?: Json }) => inputField(type) !== undefined;
const isMessage = ({ type }: { type?: Json }) => type === "message";
const textOf = (item: JsonObject | undefined) => joinText(objects(item?.content));

export function checkFinal(streamed: StreamedItem[], { output }: JsonObject, report: ReportBreach): void {
  const final = objects(output);
  // An item without a type is reported as such.
  if ([...final, ...streamed].some(({ type }) => typeof type !== "string")) return;
  const [calls, finalCalls] = [streamed.filter(isCall), final.filter(isCall)];
  const text = streamed
    .filter(isMessage)
    .map(({ fragments, finished }) => fragments ?? textOf(finished))
    .join("");
  const finalText = final.filter(isMessage).map(textOf).join("");

  const losesText = text.trim() !== "" && !final.some(isMessage);
  const losesSignature =
    streamed.some(({ finished }) => finished?.encrypted_content) && !final.some((item) => item.encrypted_content);

  if (!Array.isArray(output) || finalCalls.length < calls.length || losesText || losesSignature) {
    const types = (items: { type?: Json }[]) => quoted(items.map(({ type }) => type));
    report(
      "final-incomplete",
      `response.completed has the streamed output, ${types(streamed)}`,
      `it has ${types(final)}${losesSignature ? ", and no encrypted_content" : ""}`,
    );
  } else if (finalCalls.length > calls.length) {
    report(
      "final-disagrees",
      `response.completed has the ${calls.length} streamed calls`,
      `it has ${finalCalls.length}`,
    );
  } else {
    for (const [at, call] of calls.entries()) {
      const copy = finalCalls.find(({ call_id }) => call_id && call_id === (call.finished ?? call.added).call_id);
      const isUnique = finalCalls.filter(({ call_id }) => call_id === copy?.call_id).length === 1;
      checkCall(call, (isUnique ? copy : undefined) ?? finalCalls[at] ?? {}, report);
    }
    if (text && text.trim() !== finalText.trim())
      report("final-disagrees", `the final text is the streamed one, ${quoted(text)}`, `it is ${quoted(finalText)}`);
  }
}

function checkCall(
  { type, added, finished, fragments, copies }: StreamedItem,
  final: JsonObject,
  report: ReportBreach,
): void {
  const input = inputField(type) ?? "";
  const versions = {
    call_id: [added.call_id || undefined, finished?.call_id],
    name: [added.name || undefined, finished?.name],
    [input]: [fragments ? append(added[input], fragments) : undefined, ...copies, finished?.[input]],
  };
  for (const [key, values] of Object.entries(versions)) {
    // A value of another type is reported as such.
    const other = values.find((value) => typeof value === "string" && !saysTheSame(value, final[key] ?? ""));
    if (other !== undefined)
      report("final-disagrees", `the final ${key} is as streamed, ${quoted(other)}`, `it is ${quoted(final[key])}`);
  }
}

function saysTheSame(text: string, final: Json): boolean {
  if (typeof final !== "string" || text === final) return true;
  const parsed = parseJson(text || "{}");
  return parsed !== undefined && isDeepStrictEqual(parsed, parseJson(final || "{}"));
}
