import type { PlannedCall } from "../conversation.ts";

/** A key or a label's name, and its value. */
export type Pair = [name: string, value: string];

/** What the model means to do, before it is put into words. */
export interface Intent {
  text: string;
  calls: PlannedCall[];
  pairs: Pair[];
  /** How the pairs are written. `Paris=K7Q2ZP, Tokyo=M3X9QD` by default. */
  style?: (pairs: Pair[]) => string;
}

export const say = (text: string, pairs: Pair[] = []): Intent => ({ text, calls: [], pairs });
export const call = (calls: PlannedCall[]): Intent => ({ text: "", calls, pairs: [] });
export const listed = (pairs: Pair[], between = "=", separator = ", ") =>
  pairs.map((pair) => pair.join(between)).join(separator);
