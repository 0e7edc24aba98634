import { listenAddressForm, parseListenAddress } from "../config/listen-address.ts";
import { startSimulator } from "../simulator/index.ts";
import type { Upstream } from "../transport/upstream.ts";
import { UsageError } from "../usage-error.ts";
import { Contact } from "./contact.ts";
import { Junction } from "./junction.ts";
import { Keys } from "./keys.ts";
import { Relays } from "./relays.ts";

/** Deployments below `/account/NAME` refuse the signatures of any other. */
const accountIn = (path: string): string | undefined => /^\/account\/([^/]+)\//.exec(path)?.[1];

export async function startUpstream(address: string): Promise<Upstream & { url: string; close(): Promise<void> }> {
  const where = parseListenAddress(address);
  if (!where) throw new UsageError(`simulateUpstream ${listenAddressForm}.`);
  const keys = new Keys();
  const junction = new Junction();
  // Custom probes have tools of their own. The gateway's other clients must never be sent a call to theirs.
  const allowedTools: string[] = [];
  const simulator = await startSimulator({
    ...where,
    allowedTools,
    signatureScope: accountIn,
    observe: (observed, caller) => junction.arrive({ ...observed, caller: keys.learn(caller) }),
  });
  const contact = new Contact(simulator.url);
  const relays = new Relays();
  return {
    address,
    url: simulator.url,
    close: simulator.close,
    scrub: (text) => keys.scrub(text),
    watch: (request, send) =>
      junction.join(request, async ({ arrivals, strays }) => {
        contact.require(request);
        for (const { name } of request.conversation.tools ?? [])
          if (!allowedTools.includes(name)) allowedTools.push(name);
        const attempt = await send();
        contact.check(request, attempt, arrivals.length > 0, strays);
        return { ...attempt, relay: relays.describe(request, attempt, arrivals) };
      }),
  };
}
