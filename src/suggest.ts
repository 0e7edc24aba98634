import { closest, distance } from "fastest-levenshtein";

/** The sentence that follows an unknown name in a message: the nearest valid one or, if none is near, the choices. */
export function didYouMean(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return "";
  const typed = name.slice(0, 200).toLowerCase();
  const nearest = closest(typed, valid);
  const extended = typed.length > 2 ? valid.find((each) => each.includes(typed) || typed.includes(each)) : undefined;
  const meant = distance(typed, nearest) <= Math.max(2, typed.length / 3) ? nearest : extended;
  if (meant) return `Did you mean "${meant}"?`;
  return valid.length <= 16 ? `The choices are ${valid.join(", ")}.` : `The nearest is "${nearest}".`;
}
