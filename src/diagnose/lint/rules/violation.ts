import type { Block } from "../../../dialects/outline.ts";
import type { JsonPath } from "../../../json-path.ts";
import { maskCredentials } from "../../../secrets/key-like.ts";
import { clip } from "../../../text.ts";
import type { JsonChange } from "../source/draft.ts";
import type { Level, RuleId } from "./catalog.ts";

/** Repairs that lose reasoning or rest on a guess. Each is made only on request. */
export interface Consent {
  dummySignature?: boolean;
  stripEarlierSignatures?: boolean;
  mergeInterleaved?: boolean;
}

export interface Repair {
  needs?: keyof Consent;
  changes: JsonChange[];
}

/** One place where a request breaks a rule. */
export interface Violation {
  rule: RuleId;
  path: JsonPath;
  message: string;
  severity?: Level;
  cause?: string;
  fix?: string;
  /** Whose demand it is, if not the protocol's. */
  vendor?: string;
  /** The best first. */
  repairs?: Repair[];
}

export const remove = (path: JsonPath): JsonChange => ({ kind: "remove", path });
export const move = (path: JsonPath, side: "before" | "after", of: JsonPath): JsonChange => ({
  kind: "move",
  path,
  side,
  of,
});

export const quote = (text: string): string => JSON.stringify(clip(maskCredentials(text.slice(0, 500)), 60));

/** Such as `call to "get_code" (id "call_1")`. */
export function describe({ kind, name, id }: Block): string {
  const named = name ? ` ${kind === "call" ? "to" : "of"} ${quote(name)}` : "";
  return `${kind}${named}${id ? ` (id ${quote(id)})` : ""}`;
}
