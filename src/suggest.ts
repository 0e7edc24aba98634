import { closest } from "fastest-levenshtein";

/** The sentence that follows an unknown name in a message. */
export function didYouMean(name: string, valid: readonly string[]): string {
  return valid.length > 0 ? `Did you mean "${closest(name, valid)}"?` : "";
}
