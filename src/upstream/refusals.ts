// Whether the upstream's refusal was the gateway's doing, or would have come for the request as canary sent it.

import { isDeepStrictEqual } from "node:util";
import type { Difference } from "../conversation/relay.ts";
import { isObject } from "../json.ts";
import type { Observed } from "../simulator/index.ts";
import { fieldAt, fieldNamed, nothing } from "./fields.ts";

/** Probes draw these on purpose, and the signature probes judge those that come unprovoked. */
const aboutReasoning = /signature|encrypted content|must be passed back|start with a thinking block|^Item /i;
/** The model does not offer it, however it is asked. */
const notOffered = /^Thinking .*tool_choice/i;

export function isMistranslated(sentBody: unknown, dialect: string, arrival: Observed): boolean {
  const { refusal, body } = arrival;
  if (!refusal || refusal.status >= 500) return false;
  if (aboutReasoning.test(refusal.message) || notOffered.test(refusal.message)) return false;
  if (arrival.dialect !== dialect || !isObject(body) || !isObject(sentBody)) return true;
  // Within one protocol, a gateway does not answer for what it passed on unchanged.
  const [named] = refusedField(arrival)?.split(/[.[]/) ?? [];
  const suspects = named && named in body ? [named] : Object.keys({ ...sentBody, ...body });
  return suspects.some((name) => name !== "model" && !isDeepStrictEqual(body[name], sentBody[name]));
}

function refusedField({ refusal }: Observed): string | undefined {
  const [, quoted, leading] = /Unknown name "([^"]+)"|^([\w.]+): /.exec(refusal?.message ?? "") ?? [];
  return refusal?.particulars.param ?? quoted ?? leading;
}

export function refusalDifferences(sentBody: unknown, arrival: Observed): Difference[] {
  const field = refusedField(arrival);
  if (!field) return [];
  // A path into the upstream's messages means nothing in another protocol.
  const absent = field.includes(".") ? "a valid form of it" : nothing;
  const [sent = absent, received = nothing] = [sentBody, arrival.body].map(
    (body) => fieldAt(body, field) ?? fieldNamed(body, field)?.value,
  );
  return [
    {
      subject: "refusal",
      field,
      sent,
      received: sent === received ? `${received}, which the upstream refuses` : received,
    },
  ];
}
