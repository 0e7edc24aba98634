// A gateway may send its real vendor key. Headers and queries are read here, and nothing of them goes further.

import { isHarmlessSegment, mayHoldKey } from "../secrets/harmless.ts";
import { namesCredential, redacted } from "../secrets/key-like.ts";
import { type Secrets, secretsIn } from "../secrets/provider-secrets.ts";
import { type Scrub, scrubber } from "../secrets/scrub.ts";
import type { Caller } from "../simulator/index.ts";

/** These look like keys, but are new with each request or say which software sent it. */
const notKeys = /request-?id|trace|invocation|idempotency|date|sha256|user-agent|beta|^host$/i;

export class Keys {
  readonly #callers = new Map<string, number>();
  readonly #secrets = new Map<string, Secrets>();
  #scrub: Scrub | undefined;

  /** Notes the request's keys, so that an echo of one can be removed. Returns a number that stands for its account. */
  learn({ key, headers, query }: Caller): number {
    // AWS signs each request anew, so only the id of its key is taken.
    const authorization = headers.authorization?.startsWith("AWS4-") ? key : headers.authorization;
    for (const [name, given] of [...Object.entries({ ...headers, authorization }), ...query]) {
      const value = String(given ?? "");
      const isKey = namesCredential(name) || (mayHoldKey(value) && !notKeys.test(name));
      if (!value || !isKey || this.#secrets.has(value)) continue;
      this.#secrets.set(value, secretsIn({ baseUrl: "", headers: { key: value }, body: {}, models: [] }, {}));
      this.#scrub = undefined;
    }
    const account = JSON.stringify([key, headers.host]);
    const number = this.#callers.get(account) ?? this.#callers.size;
    this.#callers.set(account, number);
    return number;
  }

  scrub(text: string): string {
    this.#scrub ??= scrubber([...this.#secrets.values()]);
    return this.#scrub(text);
  }
}

/** The path without any segment that may be a key or name an account. The model's name stays. */
export function publicPath(path: string, model?: string): string {
  const segments = path.split("/");
  const names = model === undefined ? [] : [...model.split("/"), encodeURIComponent(model)];
  const namesModel = (segment: string) => names.includes(segment.replace(/:\w*generateContent$/i, ""));
  return segments
    .map((segment, at) => (namesModel(segment) || isHarmlessSegment(segment, segments[at - 1]) ? segment : redacted))
    .join("/");
}

/** The JSON text without the value of any field that is named like a credential. */
export function publicBody(text: string): string {
  return text.replace(/("([\w.-]{1,60})"\s*:\s*")[^"\\]*(?:\\.[^"\\]*)*"/g, (whole, start: string, name: string) =>
    namesCredential(name) ? `${start}${redacted}"` : whole,
  );
}
