import type { BreachKind } from "../conversation/breach.ts";

/** A part of a protocol that a vendor may say it does not offer, or a rule for replies that it says it does not keep. */
export type Omission = "tool-choice" | "parallel-switch" | "stored-responses" | "json-schema" | BreachKind;
/** Each with the address of the page that says so. */
export type Omissions = Partial<Record<Omission, string>>;
