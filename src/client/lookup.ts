// The one tool that canary calls. The client's side of it is a GET, so canary knows each result and when it came.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "../json.ts";
import { isNamed, type Request, type Tool } from "../simulator/index.ts";
import { description } from "./description.ts";

/** The client's `lookup`, if it may be called. A coding agent would run any other tool that canary mistook for it. */
export function lookupTool({ tools, choice, among }: Request): Tool | undefined {
  const candidates = tools.filter((tool) => !tool.kind && isNamed(tool, "lookup") && takesKeyAlone(tool));
  const signs: ((tool: Tool) => boolean | undefined)[] = [
    (tool) => tool.description?.includes(description),
    ({ name, namespace = "" }) => /canary[\W_]*lookup$/i.test(namespace + name),
    ({ name, namespace }) => name === "lookup" && !namespace,
    // A single underscore is no namespace: dns_lookup is another tool.
    ({ name }) => /(?:^|__|[.:])lookup$/i.test(name),
  ];
  const [tool, rival] = signs.map((sign) => candidates.filter(sign)).find(({ length }) => length > 0) ?? [];
  if (!tool || rival || choice === "none" || among?.includes(tool.name) === false) return undefined;
  return typeof choice === "object" && choice.name !== tool.name ? undefined : tool;
}

function takesKeyAlone({ schema }: Tool): boolean {
  const { properties, required } = isObject(schema) ? schema : { properties: {}, required: [] };
  const names = Object.keys(properties ?? {});
  const needsMore = Array.isArray(required) && required.some((name) => name !== "key");
  return !needsMore && (names.length === 0 || names.includes("key"));
}

const longestHoldMs = 500;
/** The time that a client gets to take in the faster result. */
const headStartMs = 200;

export const uniqueWord = (prefix: string): string => `${prefix}-${randomBytes(5).toString("hex")}`;

/** One call of the tool. Its key and value are unique, so they can be found in whatever the client sends. */
export class Lookup {
  readonly key = uniqueWord("item");
  readonly value = uniqueWord("value");
  /** The client has asked for the value. */
  fetched = false;
  readonly #faster: Lookup | undefined;
  readonly #asked: Promise<void>;
  #markAsked = () => {};

  /** With a `faster` sibling, this one waits for it. */
  constructor(faster?: Lookup) {
    this.#faster = faster;
    this.#asked = new Promise((resolve) => {
      this.#markAsked = resolve;
    });
  }

  async fetch(): Promise<string> {
    if (this.#faster && !this.fetched) {
      const siblingDone = this.#faster.#asked.then(() => sleep(headStartMs));
      await Promise.race([siblingDone, sleep(longestHoldMs, undefined, { ref: false })]);
    }
    this.fetched = true;
    this.#markAsked();
    return this.value;
  }
}
