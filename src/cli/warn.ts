import { inspect } from "node:util";
import { maskKeys } from "../secrets/key-like.ts";
import { oneLine } from "../text.ts";

export const warn = (sentence: string): void => console.error(`canary: warning: ${oneLine(sentence)}`);

/** What a user's code threw, which need not be an `Error` and may quote a key. */
export const thrownText = (thrown: unknown): string =>
  maskKeys(thrown instanceof Error ? thrown.message : inspect(thrown));
