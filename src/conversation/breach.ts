// The ways in which a reply can break its protocol although canary can read it. docs/method.md says how each is graded.

/** Events that come in the wrong order, under the wrong index, or that contradict one another. */
export const eventBreaches = {
  "not-streamed": "fail",
  "unnamed-event": "fail",
  "foreign-event": "fail",
  "bad-opening": "fail",
  "shared-index": "fail",
  "index-reused": "fail",
  "missing-index": "fail",
  "index-gap": "fail",
  "repeated-start": "fail",
  "repeated-identity": "fail",
  "orphan-delta": "fail",
  "final-incomplete": "fail",
  "final-disagrees": "fail",
  "early-end": "fail",
  "missing-end": "fail",
  "unknown-event": "warn",
  "sparse-index": "warn",
  "unsteady-identity": "warn",
  "unclosed-block": "warn",
  "early-finish": "warn",
} as const;

/** Fields that are absent or have the wrong type, in a plain reply or in an event. */
export const fieldBreaches = {
  "arguments-type": "fail",
  "untyped-call": "fail",
  "content-parts": "fail",
  "field-missing": "fail",
  "field-type": "fail",
  "field-loose": "warn",
} as const;

export type EventBreachKind = keyof typeof eventBreaches;
export type FieldBreachKind = keyof typeof fieldBreaches;
export type BreachKind = EventBreachKind | FieldBreachKind;

export interface Breach {
  kind: BreachKind;
  expected: string;
  actual: string;
}

export type ReportBreach = (kind: BreachKind, expected: string, actual: string) => void;

const statuses = { ...eventBreaches, ...fieldBreaches };

export const breaksSdk = (kind: BreachKind): boolean => statuses[kind] === "fail";

/**
 * The breaches that `check` reports, one of each kind. One misplaced event puts those after it out of place too,
 * so of the breaches among events only the first grave one is kept.
 */
export function collectBreaches(check: (report: ReportBreach) => void): Breach[] {
  const firstOfKind = new Map<BreachKind, Breach>();
  check((kind, expected, actual) => {
    if (!firstOfKind.has(kind)) firstOfKind.set(kind, { kind, expected, actual });
  });
  const all = [...firstOfKind.values()];
  const ofEvents = all.filter(({ kind }) => kind in eventBreaches);
  const root = ofEvents.find(({ kind }) => breaksSdk(kind)) ?? ofEvents[0];
  return all.filter((breach) => breach === root || breach.kind in fieldBreaches);
}
