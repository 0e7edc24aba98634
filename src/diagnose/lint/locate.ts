import type { History } from "./history.ts";
import { quote } from "./rules/finding.ts";
import { signaturesOf } from "./rules/signature-values.ts";
import { pathText } from "./source/path.ts";

export interface Place {
  /** Google's "position N". */
  position?: number;
  /** Where the error points in the request. Absent if that cannot be told. */
  path?: string;
  note: string;
}

/** Finds the place that an error names. `words` is its text without quotes. */
export function locate(words: string, history: History | undefined): Place | undefined {
  const counted =
    /function call (?:default_api:)?([^\s,]{1,200}) ?(?:, position (\d+)|in the (\d+)\. content block)/i.exec(words);
  const position = counted ? (counted[2] ?? counted[3]) : /signature.{0,400}?\bposition (\d+)/i.exec(words)?.[1];
  if (position) return { position: Number(position), ...atPosition(Number(position), counted?.[1], history) };

  const named = /\b(contents|messages|input)(?:\.?\[|\.)(\d+)\]?(?:\.(parts|content)[.[](\d+))?/.exec(words);
  if (!named) return undefined;
  const [, list = "", index, inner, part] = named;
  const path = pathText([list, Number(index), ...(inner ? [inner, Number(part)] : [])]);
  if (!history) return { path, note: `The error names ${path} of the request as the provider received it.` };
  const isClaudes = inner === "content" && history.dialect === "openai-chat" && /thinking|tool_use/.test(words);
  if (history.entries[0]?.path[0] !== list || isClaudes)
    return { note: `The error names ${path} of the request that a gateway translated yours into.` };
  return history.entries[Number(index)]
    ? { path, note: `The error names ${path}.` }
    : { note: `The error names ${path}, which this request lacks. Is it the one that failed?` };
}

function atPosition(position: number, name: string | undefined, history: History | undefined): Place {
  const path = `contents[${position - 1}]`;
  const counts = `Position ${position} counts contents from 1, not parts`;
  if (!history) {
    const note = `${counts}: in a native Gemini request it is ${path}. Give the request too, to see the call.`;
    return position > 0 ? { path, note } : { note: "The position is outside any request." };
  }

  const isNamed = (call: { name?: string }) => !name || call.name === name || call.name === `default_api:${name}`;
  const call = history.entries[position - 1]?.blocks.find((block) => block.kind === "call" && isNamed(block));
  if (history.dialect === "gemini" && call) {
    const isSigned = call.signatures.some(({ stray }) => !stray);
    const lost = isSigned
      ? " It is signed here, so the signature was lost on the way, or this is another request."
      : "";
    return {
      path: pathText(call.path),
      note: `${counts}: it is ${path}, with the call at ${pathText(call.path)}.${lost}`,
    };
  }

  const suspects = history.steps
    .filter((step) => step.current && signaturesOf(step).length === 0)
    .flatMap(({ calls: [first] }) => (first && isNamed(first.block) ? pathText(first.block.path) : []));
  const calls = name ? `call to ${quote(name)}` : "call";
  const hint = suspects[0]
    ? `The first unsigned ${calls} that opens a step of the current turn is ${suspects[0]}.`
    : `No step of the current turn opens with an unsigned ${calls}, so a gateway may have dropped the signature.`;
  const mismatch =
    history.dialect === "gemini"
      ? `${counts}, but ${path} holds no ${calls}. The request was changed on the way, or is not the one that failed.`
      : `Position ${position} counts the contents of the Gemini request that yours was translated into, not your messages.`;
  return { note: `${mismatch} ${hint}` };
}
