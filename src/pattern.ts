export const isPattern = (name: string): boolean => /[*?]/.test(name);

/** A test for whole names. In a pattern `*` stands for any text and `?` for one character, and case is ignored. */
export function matcher(typed: string): (name: string) => boolean {
  if (!isPattern(typed)) return (name) => name === typed;
  const escaped = typed.replace(/[$()+.[\\\]^{|}]/g, "\\$&");
  // Google's compatible endpoint lists each id with `models/` in front, which nobody types.
  const pattern = new RegExp(`^(?:models/)?${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "is");
  return (name) => pattern.test(name);
}
