import type { DefectText } from "../schema/run.ts";

/**
 * Defects by id. Each is one root cause, however many probes, variants and targets show it. Its `remedy` is for the
 * owner of the faulty software; what a client can do meanwhile is measured, and is on the result.
 */
export type DefectTable = Record<string, Required<Omit<DefectText, "id">>>;
