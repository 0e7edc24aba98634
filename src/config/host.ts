import type { JsonObject } from "../json.ts";

/** One of the places to which a router sends a model's requests. */
export interface Host {
  /** Unique among the model's hosts, such as `deepinfra/fp8`. */
  id: string;
  /** What the router's replies call it, such as `DeepInfra`. One company's hosts share it. */
  name: string;
  /** The fields that send a request to this host alone. */
  pin: JsonObject;
}

const letters = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Whether `said` is this host's id or its company's name, however it is spelt. */
export function isCalled({ id, name }: Host, said: string): boolean {
  return [id, name, id.replace(/\/.*/s, "")].some((known) => letters(known) === letters(said));
}
