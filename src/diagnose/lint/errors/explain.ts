import type { PairedHistory } from "../history.ts";
import { type Advice, adviceFor } from "./advice.ts";
import { type ErrorPlace, locate } from "./locate.ts";
import type { ProviderError } from "./read.ts";

export interface Explanation extends Advice, Pick<ProviderError, "kind" | "message"> {
  place?: ErrorPlace;
}

export function explain(error: ProviderError, history?: PairedHistory): Explanation {
  const { kind, message, words } = error;
  return { kind, message, ...adviceFor(error, history !== undefined), place: locate(words, history)?.place };
}
