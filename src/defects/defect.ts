import type { Severity } from "../results/run.ts";

/** One root cause, however many probes, variants and targets show it. */
export interface Defect {
  id: string;
  /** States what is wrong, such as "Tool results are paired by position, not by id". */
  title: string;
  /** Of a `fail`. A `warn` is always `low`. */
  severity: Severity;
  /** Why it matters to a client. */
  impact: string;
  /** How the owner of the faulty software mends it. What a client can do meanwhile is measured, and is on the result. */
  remedy?: string;
  references: { title: string; url: string }[];
}

/** Defects by id. */
export type DefectTable = Record<string, Required<Omit<Defect, "id">>>;
