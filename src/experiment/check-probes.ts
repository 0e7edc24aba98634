// Users' probes may be plain JavaScript, so nothing about their declarations has been checked yet.

import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { defects } from "../defects/index.ts";
import { dialects } from "../dialects/index.ts";
import { defectOf, severities, statuses } from "../schema/run.ts";
import { didYouMean } from "../suggest.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import type { Probe, Variant } from "./probe.ts";

const unknownName = (noun: string, name: unknown, valid: readonly string[]) =>
  `has no ${noun} ${JSON.stringify(name)}. ${didYouMean(String(name), valid)}`;

const oneOf = (valid: readonly string[]) =>
  z.enum(valid, {
    error: ({ input }) =>
      input === undefined ? undefined : `cannot be ${JSON.stringify(input)}. ${didYouMean(String(input), valid)}`,
  });

/** The type argument keeps the fields in step with the declared type's. */
const fields = <Type>(shape: Record<keyof Type, z.ZodType>) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownName("field", issue.keys[0], Object.keys(shape)) : undefined,
  });

const id = z.string().regex(/^[a-z][a-z0-9-]*$/, "must be small letters, digits and hyphens.");
const flag = z.boolean().optional();
const names = z.array(z.string());
const ofEveryCase = {
  needs: oneOf([...new Set(Object.values(dialects).flatMap(({ features }) => features))]).optional(),
  streamed: flag,
  run: z.custom((run) => typeof run === "function", "must be a function."),
};

const outcome = fields<Probe["outcomes"][string]>({
  status: oneOf(statuses),
  title: z.string().min(1, "is empty."),
  defect: id.optional(),
});

const declaration = fields<Probe>({
  id,
  group: z.string(),
  requirement: z.string(),
  method: z.string(),
  impact: z.string(),
  severity: oneOf(severities),
  outcomes: z.record(z.string(), outcome).refine((all) => Object.keys(all).length > 0, "is empty."),
  ...ofEveryCase,
  variants: z.record(z.string(), fields<Variant>({ ...ofEveryCase, optIn: flag })).optional(),
  alsoStreamed: flag,
  passive: flag,
  readsRelays: flag,
  provokes: flag,
  essential: flag,
  dependsOn: names.optional(),
  undermines: fields<NonNullable<Probe["undermines"]>>({
    outcomes: names,
    withdraws: z.union([names, z.literal("streamed")], 'must be a list of probes, or "streamed".').optional(),
  }).optional(),
});

export function checkProbes(probes: Probe[]): void {
  const refuse = (probe: Probe, cause: string) =>
    new UsageError(oneLine(`The probe ${JSON.stringify(probe?.id)}: ${cause}`));
  for (const probe of probes) {
    const flaw = flawIn(probe);
    if (flaw) throw refuse(probe, flaw);
  }
  const ids = probes.map(({ id }) => id);
  const declared = probes.flatMap((probe) =>
    Object.keys(probe.outcomes).flatMap((each) => defectOf(probe, each) ?? []),
  );
  const defectIds = [...Object.keys(defects), ...declared];
  for (const [at, probe] of probes.entries()) {
    const flaw = ids.indexOf(probe.id) < at ? "another probe has this id." : misnamedIn(probe, ids, defectIds);
    if (flaw) throw refuse(probe, flaw);
  }
}

function flawIn(probe: Probe): string | undefined {
  const error: z.core.$ZodErrorMap = (issue) => {
    if (issue.input === undefined) return "is missing.";
    return issue.code === "invalid_type" ? `must be of type ${issue.expected}.` : undefined;
  };
  const issues = declaration.safeParse(probe, { error }).error?.issues ?? [];
  // A misspelt field is the cause of whatever then seems to be missing.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  return issue && `${issue.path.join(".") || "it"} ${issue.message}`;
}

function misnamedIn({ outcomes, undermines, dependsOn = [] }: Probe, ids: string[], defectIds: string[]) {
  const outcome = undermines?.outcomes.find((name) => !Object.hasOwn(outcomes, name));
  if (outcome !== undefined) return `it ${unknownName("outcome", outcome, Object.keys(outcomes))}`;
  // A probe may name one that this run leaves out, so only a near miss is a mistake.
  const misspelt = (field: string, given: string[], valid: string[]) => {
    const name = given.find((each) => !valid.includes(each) && valid.some((known) => distance(each, known) <= 2));
    return name && `${field} cannot name "${name}". ${didYouMean(name, valid)}`;
  };
  const withdraws = Array.isArray(undermines?.withdraws) ? undermines.withdraws : [];
  return misspelt("undermines.withdraws", withdraws, ids) ?? misspelt("dependsOn", dependsOn, defectIds);
}
