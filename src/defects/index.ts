// The catalogue of defects. A finding is one of these, seen on one or more targets.

import type { DefectText, ProbeText } from "../schema/run.ts";
import { agentDefects } from "./agents.ts";
import { arrivalDefects } from "./arrival.ts";
import { clientDefects } from "./clients.ts";
import { crashDefects } from "./crashes.ts";
import { pairingDefects } from "./pairing.ts";
import { relayDefects } from "./relay.ts";
import { replyDefects } from "./replies.ts";
import { requestDefects } from "./requests.ts";
import { shapeDefects } from "./shapes.ts";
import { signatureDefects } from "./signatures.ts";
import { streamDefects } from "./streams.ts";

export const defects = {
  ...pairingDefects,
  ...signatureDefects,
  ...arrivalDefects,
  ...crashDefects,
  ...requestDefects,
  ...replyDefects,
  ...streamDefects,
  ...shapeDefects,
  ...relayDefects,
  ...agentDefects,
  ...clientDefects,
};

export type DefectId = keyof typeof defects;

export const catalogue: DefectText[] = Object.entries(defects).map(([id, text]) => ({ id, ...text }));

/** The defects that these probes name. A custom probe that merely has a defect's id keeps its own text. */
export function catalogueFor(probes: ProbeText[]): DefectText[] {
  const named = new Set(probes.flatMap(({ outcomes }) => Object.values(outcomes).map(({ defect }) => defect)));
  // Any probe can end in a mistranslation.
  return catalogue.filter(({ id }) => named.has(id) || id === "mistranslated");
}
