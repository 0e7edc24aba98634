import { setMaxListeners } from "node:events";
import type { Provider } from "../config/provider.ts";
import type { Exchange } from "../conversation/exchange.ts";
import type { Usage } from "../schema/run.ts";
import { secretsOf } from "../secrets/provider-secrets.ts";
import { type Scrub, scrubber } from "../secrets/scrub.ts";
import { type Access, accessTo } from "./access.ts";
import { Endpoint } from "./endpoint.ts";
import { Server } from "./http.ts";
import { Lane } from "./lane.ts";
import type { Upstream } from "./upstream.ts";

export interface NetworkOptions {
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** A hard cap on HTTP requests, retries included. */
  maxRequests?: number;
  /** Sees every request and its reply. These are not scrubbed. */
  onExchange?(exchange: Exchange): void;
  /** Called when a provider makes canary wait. */
  onWait?(wait: Wait): void;
}

export interface Wait {
  provider: string;
  ms: number;
  /** To follow "waiting for". */
  reason: string;
}

/** All that one run sends goes through here. */
export class Network {
  readonly usage: Usage = { requests: 0, inputTokens: 0, outputTokens: 0 };
  readonly options: NetworkOptions;
  readonly signal: AbortSignal;
  readonly scrub: Scrub;
  readonly #lanes = new Map<string, Lane>();
  readonly #servers = new Map<string, Server>();
  readonly #endpoints = new Map<string, Endpoint | { missing: string }>();

  constructor(
    providers: Provider[],
    options: NetworkOptions,
    readonly upstream?: Upstream,
  ) {
    this.options = options;
    this.signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(0, this.signal);
    // A gateway may echo the key of the provider behind it, so every target is scrubbed of every secret.
    const scrub = scrubber(providers.flatMap((provider) => secretsOf(provider, options.env)));
    this.scrub = upstream ? (text) => upstream.scrub(scrub(text)) : scrub;
  }

  endpoint(provider: Provider, model: string, keyIndex = 0): Endpoint | { missing: string } {
    const id = JSON.stringify([provider.name, provider.dialect, provider.baseUrl, provider.host?.id, model, keyIndex]);
    const known = this.#endpoints.get(id);
    if (known) return known;
    const access: Access | { missing: string } = accessTo(provider, this.options.env, keyIndex);
    const endpoint = "missing" in access ? access : new Endpoint(provider, model, access, this.#lane(provider), this);
    this.#endpoints.set(id, endpoint);
    return endpoint;
  }

  server(url: string): Server {
    const { origin } = new URL(url);
    const server = this.#servers.get(origin) ?? new Server();
    this.#servers.set(origin, server);
    return server;
  }

  /** The hosts behind a router share its name, and so the rate limit of its key. */
  #lane({ name, concurrency, requestsPerMinute }: Provider): Lane {
    const lane = this.#lanes.get(name) ?? new Lane(concurrency, requestsPerMinute, this.signal);
    this.#lanes.set(name, lane);
    return lane;
  }
}
