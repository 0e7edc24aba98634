// A private value that was typed into a config is published as a variable, so that a reproduction can still run.

export const placeholderPrefix = "CANARY_SECRET_";

/** `place` begins with the provider, so that setting one variable never sends its value to two of them. */
export function placeholder(...place: (string | number)[]): string {
  const words =
    place
      .join("_")
      .toUpperCase()
      .match(/[A-Z\d]+/g) ?? [];
  return `\${${placeholderPrefix}${words.join("_")}}`;
}

/** Captures the variable's name. */
export const placeholders = new RegExp(`\\$\\{(${placeholderPrefix}\\w+)\\}`, "g");

export const isPlaceholderName = (name: string): boolean => name.startsWith(placeholderPrefix);

export const placeholdersIn = (text: string): string[] => [...new Set(text.match(placeholders))];
