import { didYouMean } from "../../suggest.ts";
import { oneLine } from "../../text.ts";
import { UsageError } from "../../usage-error.ts";
import { agentFaults } from "./agents.ts";
import { callFaults } from "./calls.ts";
import { crashFaults } from "./crashes.ts";
import { endpointFaults } from "./endpoint.ts";
import type { Fault, Faults } from "./fault.ts";
import { historyFaults } from "./history.ts";
import { lossFaults } from "./losses.ts";
import { modelFaults } from "./models.ts";
import { pairingFaults } from "./pairing.ts";
import { signatureFaults } from "./signatures.ts";
import { toolFaults } from "./tools.ts";

export const faults: Faults = {
  ...pairingFaults,
  ...modelFaults,
  ...signatureFaults,
  ...lossFaults,
  ...crashFaults,
  ...historyFaults,
  ...toolFaults,
  ...callFaults,
  ...agentFaults,
  ...endpointFaults,
};

export interface ChosenFault {
  fault: Fault;
  /** The share of requests that it affects. */
  rate: number;
}

/** Reads `name` or `name:0.4`. */
export function chooseFault(choice: string): ChosenFault {
  const [name = "", ...rest] = choice.split(":").map(oneLine);
  const fault = Object.hasOwn(faults, name) ? faults[name] : undefined;
  if (!fault) throw new UsageError(`Unknown fault "${name}". ${didYouMean(name, Object.keys(faults))}`);
  const share = rest.length > 0 ? rest.join(":") : "1";
  const rate = Number(share);
  if (!share || !(rate >= 0 && rate <= 1)) {
    throw new UsageError(`The rate of "${name}" must be a number from 0 to 1, as in ${name}:0.4, not "${share}".`);
  }
  return { fault, rate };
}
