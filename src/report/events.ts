// One change often shows on several targets in the same run. Readers get it once.

import type { Change } from "../results/changes.ts";
import { severities } from "../schema/run.ts";
import { groupsOf, type Some } from "./cases.ts";
import { defectText, type Texts } from "./findings.ts";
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
      const outcomes = texts.probes.get(probe)?.outcomes;
      // As in a finding, a `warn` goes by its outcome's title.
      const fault = kind === "fixed" && from ? from : to;
      const ofOutcome = outcomes?.[fault.outcome]?.title ?? `${probe}: ${fault.outcome}`;
      const title = defect && fault.status !== "warn" ? defectText(defect, texts).title : ofOutcome;
      return { key: keyOf(changes[0]), at, kind, defect, title, changes };
    })
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || rank(a) - rank(b));
}

/** A defect's page outlives the defect, so such a link keeps working. */
export function eventPath({ defect, changes }: Event): string {
  return defect ? findingPath(defect, "html") : `${providerPath(changes[0].provider)}#timeline`;
}
