/** What published templates use from Jinja and Python, where the engine lacks it or gets it wrong. */
import { isDeepStrictEqual } from "node:util";
import { Scope, toData, toValue, type Value } from "./engine.ts";

type Filter = (operand: unknown, args: unknown[], options: Record<string, unknown>) => unknown;

const isDict = (data: unknown): data is Record<string, unknown> =>
  typeof data === "object" && data !== null && !Array.isArray(data);

function truthy(data: unknown): boolean {
  return typeof data === "object" && data !== null ? Object.keys(data).length > 0 : Boolean(data);
}

function list(data: unknown): unknown[] {
  if (data === undefined) return [];
  if (typeof data === "string" || Array.isArray(data)) return [...data];
  if (isDict(data)) return Object.keys(data);
  throw new Error(`${repr(data)} is not iterable`);
}

export function str(data: unknown): string {
  return typeof data === "string" ? data : data === undefined ? "" : repr(data);
}

function repr(data: unknown): string {
  if (typeof data === "string") return `'${data}'`;
  if (typeof data === "boolean") return data ? "True" : "False";
  if (Array.isArray(data)) return `[${data.map(repr).join(", ")}]`;
  if (!isDict(data)) return String(data ?? "None");
  const entries = Object.entries(data).map(([key, item]) => `${repr(key)}: ${repr(item)}`);
  return `{${entries.join(", ")}}`;
}

export function contains(container: unknown, item: unknown): boolean {
  if (typeof container === "string") return container.includes(str(item));
  return list(container).some((other) => isDeepStrictEqual(other, item));
}

export const TESTS = new Map<string, (data: unknown, argument?: unknown) => boolean>([
  ...["equalto", "eq", "=="].map((name) => [name, isDeepStrictEqual] as const),
  ...["ne", "!="].map((name) => [name, (a: unknown, b: unknown) => !isDeepStrictEqual(a, b)] as const),
  ["in", (item, container) => contains(container, item)],
  ["iterable", (data) => data === undefined || typeof data === "string" || Array.isArray(data) || isDict(data)],
  ["float", (data) => typeof data === "number" && !Number.isInteger(data)],
]);

function passes(data: unknown, [name, argument]: unknown[]): boolean {
  if (name === undefined) return truthy(data);
  const result = TESTS.get(str(name))?.(data, argument) ?? new Scope().tests.get(str(name))?.(toValue(data));
  if (result === undefined) throw new Error(`Unknown test: ${str(name)}`);
  return result;
}

function attribute(data: unknown, path: unknown): unknown {
  const keys = path === undefined ? [] : str(path).split(".");
  return keys.reduce((found, key) => new Map(Object.entries(found ?? {})).get(key), data);
}

const numbers = (data: unknown) => list(data).map((item) => (typeof item === "number" ? item : fail("not a number")));
const items = (data: unknown) => (truthy(data) ? list(data) : []);

const selecting =
  (wanted: boolean, byAttribute: boolean): Filter =>
  (data, args) =>
    items(data).filter((item) =>
      byAttribute ? passes(attribute(item, args[0]), args.slice(1)) === wanted : passes(item, args) === wanted,
    );

function strip(text: string, characters: unknown, ends: "start" | "end" | "both"): string {
  const goes = (character = "") => (characters == null ? /\s/.test(character) : str(characters).includes(character));
  let [start, end] = [0, text.length];
  while (ends !== "end" && start < end && goes(text[start])) start++;
  while (ends !== "start" && start < end && goes(text[end - 1])) end--;
  return text.slice(start, end);
}

function map(...[data, [name, ...args], options]: Parameters<Filter>): unknown[] {
  if (name === undefined) return items(data).map((item) => attribute(item, options.attribute) ?? options.default);
  const filter = FILTERS.get(str(name));
  if (!filter) throw new Error(`map cannot apply the filter ${str(name)}`);
  return items(data).map((item) => filter(item, args, options));
}

function unique(...[data, , options]: Parameters<Filter>): unknown[] {
  const seen = new Set<string>();
  return list(data).filter((item) => {
    const key = repr(attribute(item, options.attribute));
    const size = seen.size;
    return seen.add(options.case_sensitive ? key : key.toLowerCase()).size > size;
  });
}

export const FILTERS: Map<string, Filter> = new Map(
  Object.entries<Filter>({
    select: selecting(true, false),
    reject: selecting(false, false),
    selectattr: selecting(true, true),
    rejectattr: selecting(false, true),
    map,
    unique,
    list,
    first: (data) => list(data)[0],
    last: (data) => list(data).at(-1),
    length: (data) => list(data).length,
    count: (data) => list(data).length,
    min: (data) => Math.min(...numbers(data)),
    max: (data) => Math.max(...numbers(data)),
    string: str,
    upper: (data) => str(data).toUpperCase(),
    lower: (data) => str(data).toLowerCase(),
    trim: (data, [characters]) => strip(str(data), characters, "both"),
    from_json: (data) => JSON.parse(str(data)),
  }),
);

/** Returns undefined for a method that is left to the engine. Lists and dicts are changed in place. */
export function callMethod({ value: self }: Value, name: string, args: Value[]): Value | undefined {
  const data = args.map(toData);
  if (typeof self === "string") {
    if (name === "strip") return toValue(strip(self, data[0], "both"));
    if (name === "lstrip") return toValue(strip(self, data[0], "start"));
    if (name === "rstrip") return toValue(strip(self, data[0], "end"));
    if (name === "join") return toValue(list(data[0]).map(str).join(self));
    if (name === "format") return toValue(format(self, data));
  } else if (Array.isArray(self)) {
    if (name === "pop") return self.splice(Number(data[0] ?? -1), 1)[0] ?? fail("pop from an empty list");
    if (name === "index") {
      const index = self.findIndex((item) => isDeepStrictEqual(toData(item), data[0]));
      return index < 0 ? fail(`${repr(data[0])} is not in the list`) : toValue(index);
    }
    if (name === "append") {
      self.push(...args);
      return toValue(null);
    }
  } else if (self instanceof Map && name === "update" && args[0]?.value instanceof Map) {
    for (const [key, item] of args[0].value) self.set(key, item);
    return toValue(null);
  }
  return undefined;
}

function format(pattern: string, args: unknown[]): string {
  let next = 0;
  return pattern.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (match, field?: string) => {
    if (field === undefined) return match.charAt(0);
    return /^\d*$/.test(field) ? str(args[field ? Number(field) : next++]) : fail(`format cannot fill ${match}`);
  });
}

function fail(message: string): never {
  throw new Error(message);
}
