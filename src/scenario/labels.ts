import { askForCodes, type Scenario } from "./opening.ts";

// A label carries a value in any part of a request, in words that the model can be asked to repeat.

export const label = (name: string, value: string): string => `The ${name} label is ${value}.`;
export const everyLabel = "every label stated anywhere in this conversation, exactly as written.";

export const withLabels: Scenario = {
  name: "labels",
  cityCount: 1,
  callCount: 1,
  prompt: (names) => askForCodes(names, undefined, `\nAfter that, list ${everyLabel}`),
};
