// One change often shows on several targets in the same run. Readers get it once.

import type { Change } from "../results/changes.ts";
import { severities } from "../schema/run.ts";
import { groupsOf, type Some } from "./cases.ts";
import { defectText, type Texts, titleOf } from "./findings.ts";
import { findingPath, providerPath } from "./paths.ts";

export interface Event extends Pick<Change, "at" | "kind" | "defect"> {
  /** Stays the same from run to run. */
  key: string;
  title: string;
  changes: Some<Change>;
}

/** Newest first, and within a run the gravest. */
export function eventsIn(all: Change[], texts: Texts): Event[] {
  const keyOf = ({ at, kind, defect, probe, to }: Change) => JSON.stringify([at, kind, defect ?? probe, to.outcome]);
  const rank = ({ defect, changes }: Event) =>
    defect && changes[0].to.status !== "warn"
      ? severities.indexOf(defectText(defect, texts).severity)
      : severities.length;
  return groupsOf(all, keyOf)
    .map((changes): Event => {
      const { at, kind, defect, probe, from, to } = changes[0];
      const declared = texts.probes.get(probe);
      const reading = kind === "fixed" && from ? from : to;
      const title = defect
        ? titleOf(reading, defectText(defect, texts), declared)
        : (declared?.outcomes[to.outcome]?.title ?? `${probe}: ${to.outcome}`);
      return { key: keyOf(changes[0]), at, kind, defect, title, changes };
    })
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || rank(a) - rank(b));
}

/** A defect's page outlives the defect, so such a link keeps working. */
export function eventPath({ defect, changes }: Event): string {
  return defect ? findingPath(defect, "html") : `${providerPath(changes[0].provider)}#timeline`;
}
