/** Outside text as one harmless line: no terminal escapes, line breaks, direction overrides or CI log commands. */
export function oneLine(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ")
    .replace(/##(?=\w*\[)/g, "# #")
    .replace(/^\s*::/, ": :")
    .trim();
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

export const listed = (names: string[]): string => names.join(", ").replace(/, (?=[^,]*$)/, " and ");
