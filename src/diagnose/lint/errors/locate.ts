import { type JsonPath, pathText } from "../../../json-path.ts";
import type { PairedHistory } from "../history.ts";
import { historyFields } from "../recognise.ts";
import { signaturesOf } from "../rules/signature-values.ts";
import { quote } from "../rules/violation.ts";

export interface ErrorPlace {
  /** Google's "position N". */
  position?: number;
  /** Where the error points in the request. Absent if that cannot be told. */
  path?: string;
  note: string;
}

interface Located {
  place: ErrorPlace;
  /** The same place, if it is in this request. */
  at?: JsonPath;
}

const listPlace = new RegExp(
  String.raw`\b(${historyFields.join("|")})(?:\.?\[|\.)(\d+)\]?(?:(?:\.member)?\.(parts|content|tool_calls)\.?[.[](\d+))?(\]?\.member)?`,
);

/** Finds the place that an error names. `words` is its text without quotes. */
export function locate(words: string, history: PairedHistory | undefined): Located | undefined {
  const counted =
    /function call (?:default_api:)?([^\s,]{1,200}) ?(?:, position (\d+)|in the (\d+)\. content block)/i.exec(words);
  const position = counted ? (counted[2] ?? counted[3]) : /signature.{0,400}?\bposition (\d+)/i.exec(words)?.[1];
  if (position) {
    const { place, at } = atPosition(Number(position), counted?.[1], history);
    return { place: { position: Number(position), ...place }, at };
  }
  return byPath(words, history) ?? (history && byId(words, history));
}

function byPath(words: string, history: PairedHistory | undefined): Located | undefined {
  const named = listPlace.exec(words);
  const message = /\bmessage (?:at )?index (\d+)|\bmessage\[(\d+)\]/.exec(words);
  const [whole = "", list = "messages", index = message?.[1] ?? message?.[2], inner, part] = named ?? [];
  if (index === undefined) return undefined;
  // Bedrock's own validator counts from 1, and writes "member" after each number.
  const base = whole.includes(".member") ? 1 : 0;
  const at = [list, Number(index) - base, ...(inner ? [inner, Number(part) - base] : [])];
  const path = pathText(at);
  if (!history) return { place: { path, note: `The error names ${path} of the request as the provider received it.` } };
  const isOfBlocks = /thinking.? block|\.thinking|tool_?use|tool_?result|contentblock|conversation blocks/i.test(words);
  const hasBlocks = history.traits.results !== "own-messages";
  if (history.entries[0]?.path[0] !== list || (isOfBlocks && !hasBlocks))
    return { place: { note: `The error names ${path} of the request that a gateway translated yours into.` } };
  return history.entries[Number(index) - base]
    ? { place: { path, note: `The error names ${path}.` }, at }
    : { place: { note: `The error names ${path}, which this request lacks. Is it the one that failed?` } };
}

/** An error may quote the id of a call or an item. An id of letters or of digits alone could be any word. */
function byId(words: string, { entries }: PairedHistory): Located | undefined {
  const quoted = words.match(/[\w-]+(?:[.:][\w-]+)*/g)?.filter((word) => !/^([a-z]+|\d+)$/i.test(word));
  const blocks = new Map<string | undefined, JsonPath>();
  for (const { path, id, itemId } of entries.flatMap((entry) => entry.blocks))
    for (const key of [id, itemId]) if (!blocks.has(key)) blocks.set(key, path);
  const at = blocks.get(quoted?.find((word) => blocks.has(word)) ?? "");
  return at && { place: { path: pathText(at), note: `The error names the id of ${pathText(at)}.` }, at };
}

function atPosition(position: number, name: string | undefined, history: PairedHistory | undefined): Located {
  const path = `contents[${position - 1}]`;
  const counts = `Position ${position} counts contents from 1, not parts`;
  if (!history) {
    const note = `${counts}: in a native Gemini request it is ${path}. Give the request too, to see the call.`;
    return { place: position > 0 ? { path, note } : { note: "The position is outside any request." } };
  }

  const isNative = history.entries[0]?.path[0] === "contents";
  const isNamed = (call: { name?: string }) => !name || call.name === name || call.name === `default_api:${name}`;
  const call = history.entries[position - 1]?.blocks.find((block) => block.kind === "call" && isNamed(block));
  if (isNative && call) {
    const isSigned = call.signatures.some(({ stray }) => !stray);
    const lost = isSigned
      ? " It is signed here, so the signature was lost on the way, or this is another request."
      : "";
    const note = `${counts}: it is ${path}, with the call at ${pathText(call.path)}.${lost}`;
    return { place: { path: pathText(call.path), note }, at: isSigned ? undefined : call.path };
  }

  const suspects = history.steps
    .filter((step) => step.current && signaturesOf(step).length === 0)
    .flatMap(({ calls: [first] }) => (first && isNamed(first.block) ? [first.block.path] : []));
  const calls = name ? `call to ${quote(name)}` : "call";
  const hint = suspects[0]
    ? `The first unsigned ${calls} that opens a step of the current turn is ${pathText(suspects[0])}.`
    : `No step of the current turn opens with an unsigned ${calls}, so a gateway may have dropped the signature.`;
  const mismatch = isNative
    ? `${counts}, but ${path} holds no ${calls}. The request was changed on the way, or is not the one that failed.`
    : `Position ${position} counts the contents of the Gemini request that yours was translated into, not your messages.`;
  return { place: { note: `${mismatch} ${hint}` }, at: isNative ? undefined : suspects[0] };
}
