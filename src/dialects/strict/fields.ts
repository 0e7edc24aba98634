import type { FieldBreachKind, ReportBreach } from "../../conversation/breach.ts";
import { isObject, type Json, type JsonObject, object, writeJson } from "../../json.ts";

type JsonType = "a string" | "a number" | "a boolean" | "a list" | "an object";

function typeOf(value: Json): JsonType | "null" | "absent" {
  if (value === undefined) return "absent";
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  if (isObject(value)) return "an object";
  return typeof value === "string" ? "a string" : typeof value === "boolean" ? "a boolean" : "a number";
}

export const isAbsent = (value: Json): value is null | undefined => value === undefined || value === null;

/** A long value is not cut, since the cut could leave a stub of a secret that is no longer recognised. */
export function quoted(value: Json): string {
  const text = writeJson(value) ?? "nothing";
  return text.length > 300 ? `${typeOf(value)} of ${text.length} characters` : text;
}

/** The SDKs read an index that comes as the text of a number. */
export function readIndex(index: Json, report: ReportBreach): Json {
  if (typeof index !== "string" || !/^\d{1,9}$/.test(index)) return index;
  report("field-loose", "an index is a number", "it is a string");
  return Number(index);
}

/** One object of a reply, whose fields are checked by name. Fields that are not named, such as a vendor's own, are free. */
export class Fields {
  constructor(
    readonly value: JsonObject,
    private readonly path: string,
    private readonly report: ReportBreach,
  ) {}

  /** The official SDK cannot do without it. */
  require(key: string, type: JsonType, kind?: FieldBreachKind): void {
    this.#expect(key, type, kind ?? (isAbsent(this.value[key]) ? "field-missing" : "field-type"));
  }

  /** It may be absent or null, or another probe reports that. */
  allow(key: string, type: JsonType, kind: FieldBreachKind = "field-type"): void {
    if (!isAbsent(this.value[key])) this.#expect(key, type, kind);
  }

  /** Labels and counters: the official SDK passes any type on, and clients that validate replies do not. */
  describe(type: JsonType, ...keys: string[]): void {
    for (const key of keys) this.allow(key, type, "field-loose");
  }

  equal(key: string, word: string, kind: FieldBreachKind): void {
    const value = this.value[key];
    if (value === word) return;
    const actual = isAbsent(value) ? typeOf(value) : quoted(value);
    this.report(kind, `${this.#name(key)} is "${word}"`, `${this.#name(key)} is ${actual}`);
  }

  /** The object under `key`, without a check that it is one. */
  at(key: string): Fields {
    return new Fields(object(this.value[key]), this.#name(key), this.report);
  }

  /** The object that must be under `key`. */
  child(key: string): Fields | undefined {
    this.require(key, "an object");
    return isObject(this.value[key]) ? this.at(key) : undefined;
  }

  /** The entries of the list under `key`, if there is one. Each must be an object. */
  entries(key: string): Fields[] {
    this.allow(key, "a list");
    const list = this.value[key];
    return (Array.isArray(list) ? list : []).flatMap((entry, at) => {
      const name = `${key}[${at}]`;
      return new Fields({ [name]: entry }, this.path, this.report).child(name) ?? [];
    });
  }

  #name(key: string): string {
    return this.path ? `${this.path}.${key}` : key;
  }

  #expect(key: string, type: JsonType, kind: FieldBreachKind): void {
    const actual = typeOf(this.value[key]);
    if (actual !== type) this.report(kind, `${this.#name(key)} is ${type}`, `${this.#name(key)} is ${actual}`);
  }
}
