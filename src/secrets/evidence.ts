import { publicEntry, publicRequest, type Setup } from "./public-entry.ts";

/** The parts of a result's evidence that come from the config. */
export interface Reproduction {
  trial: { request: string; curl: string };
  control?: { request: string; curl: string };
  setup: Setup;
}

/** Takes evidence with its entries as they were configured, and puts placeholders in them and in its requests. */
export function withPlaceholders<Kept extends Reproduction>(evidence: Kept): Kept {
  const { trial, control, setup } = evidence;
  const masked = (sent: Reproduction["trial"]) => ({ ...sent, request: publicRequest(sent.request, setup) });
  return {
    ...evidence,
    trial: masked(trial),
    ...(control && { control: masked(control) }),
    setup: Object.fromEntries(Object.entries(setup).map(([name, entry]) => [name, publicEntry(name, entry)])),
  };
}
