// The one door from what was received to what is kept: the stored definition checks it and scrubs each of its texts.

import { type Exactly, type Result, type Run, runSchemas } from "../schema/run.ts";
import type { Network } from "../transport/network.ts";

const schemas = new WeakMap<Network, ReturnType<typeof runSchemas>>();

function schemasOf(network: Network) {
  const known = schemas.get(network) ?? runSchemas(network.scrub);
  schemas.set(network, known);
  return known;
}

export function recordResult<Draft extends Result>(draft: Exactly<Result, Draft>, network: Network): Result {
  return schemasOf(network).result.parse(draft);
}

/** Its results have been through `recordResult`. */
export function recordRun<Draft extends Run>(draft: Exactly<Run, Draft>, network: Network): Run {
  return { ...schemasOf(network).run.parse({ ...draft, results: [] }), results: draft.results };
}
