import { clip } from "../../../text.ts";
import type { Block } from "../outline/outline.ts";
import type { Change } from "../source/draft.ts";
import type { Path } from "../source/path.ts";
import type { RuleId, Severity } from "./catalog.ts";

/** Repairs that lose reasoning or rest on a guess. Each is made only on request. */
export interface Consent {
  dummySignature?: boolean;
  stripEarlierSignatures?: boolean;
  mergeInterleaved?: boolean;
}

export interface Repair {
  needs?: keyof Consent;
  changes: Change[];
}

export interface Finding {
  rule: RuleId;
  path: Path;
  message: string;
  severity?: Severity;
  cause?: string;
  fix?: string;
  /** The best first. */
  repairs?: Repair[];
}

export const remove = (path: Path): Change => ({ kind: "remove", path });
export const move = (path: Path, side: "before" | "after", of: Path): Change => ({ kind: "move", path, side, of });

export const quote = (text: string): string => JSON.stringify(clip(text, 60));

/** Such as `call to "get_code" (id "call_1")`. */
export function describe({ kind, name, id }: Block): string {
  const named = name ? ` ${kind === "call" ? "to" : "of"} ${quote(name)}` : "";
  return `${kind}${named}${id ? ` (id ${quote(id)})` : ""}`;
}
