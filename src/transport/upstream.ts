import type { Provider } from "../config/provider.ts";
import type { Scrub } from "../secrets/scrub.ts";
import type { Attempt, Outgoing } from "./sender.ts";

/** A request on its way to a gateway. */
export interface Addressed extends Outgoing {
  provider: Provider;
  model: string;
}

/** The other side of the gateways under test, where canary serves it. */
export interface Upstream {
  /** As the user gave it. */
  address: string;
  /** Calls `send` in due time, and adds what the gateway made of the request. Throws `Failure` if it went elsewhere. */
  watch(request: Addressed, send: () => Promise<Attempt>): Promise<Attempt>;
  /** Removes the keys that gateways have sent. */
  scrub: Scrub;
}
