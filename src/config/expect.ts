// `expect:` names outcomes that are known, and so do not fail a run, and passes that are required.

import { commonOutcomes, errorOutcomes } from "../experiment/outcomes.ts";
import { caseName, casesOf, type Probe } from "../experiment/probe.ts";
import { groupBy } from "../group.ts";
import { matcher } from "../pattern.ts";
import { defectOf, isProblem, type ProbeText, type Result, type Run } from "../schema/run.ts";
import { publicModel } from "../secrets/accounts.ts";
import { didYouMean } from "../suggest.ts";
import { Mistake } from "./mistake.ts";
import type { Provider } from "./provider.ts";

type Expecting = Pick<Provider, "expect" | "models">;
type Judged = Pick<Result, "model" | "probe" | "variant" | "status" | "outcome" | "defect">;
type Declared = Pick<ProbeText, "id" | "outcomes">;

interface Expectation {
  /** Absent if it holds for all of the provider's models. */
  model?: string;
  /** A probe, `probe:variant` or a defect. */
  subject: string;
  /** Outcomes, or the statuses `pass`, `fail` and `warn`. */
  outcomes: string[];
}

function expectationsOf({ expect }: Expecting): Expectation[] {
  return Object.entries(expect).flatMap(([key, value]): Expectation[] =>
    Array.isArray(value)
      ? [{ subject: key, outcomes: value }]
      : Object.entries(value).map(([subject, outcomes]) => ({ model: key, subject, outcomes })),
  );
}

/** Each outcome of this probe that shows a defect, with that defect. */
function faultsOf({ id, outcomes }: Declared): { outcome: string; defect: string }[] {
  const probe = { id, outcomes: { ...commonOutcomes, ...outcomes } };
  return Object.keys(probe.outcomes).flatMap((outcome) => {
    const defect = defectOf(probe, outcome);
    return defect ? [{ outcome, defect }] : [];
  });
}

export function checkExpectations(provider: Expecting, probes: Probe[]): void {
  for (const { model, subject, outcomes } of expectationsOf(provider)) {
    if (model !== undefined && !provider.models.some((typed) => matcher(typed)(model)))
      throw new Mistake(
        ["expect", model],
        `is not one of the provider's models. ${didYouMean(model, provider.models)}`,
      );
    const path = ["expect", ...(model === undefined ? [] : [model]), subject];
    const cases = probes.flatMap(casesOf);
    const probe = cases.find((each) => each.probe.id === subject || caseName(each) === subject)?.probe;
    const faults = probes.flatMap(faultsOf);
    const showing = faults.filter(({ defect }) => defect === subject).map(({ outcome }) => outcome);
    if (!probe && showing.length === 0) {
      const names = [...probes.map(({ id }) => id), ...cases.map(caseName), ...faults.map(({ defect }) => defect)];
      throw new Mistake(path, `is not a probe or a defect. ${didYouMean(subject, names)}`);
    }
    const own = probe ? [...Object.keys(probe.outcomes), ...Object.keys(commonOutcomes), "pass"] : [];
    const valid = [...new Set([...own, ...showing, "fail", "warn"])];
    const unknown = outcomes.find((outcome) => !valid.includes(outcome));
    if (unknown) throw new Mistake(path, `has no outcome "${unknown}". ${didYouMean(unknown, valid)}`);
  }
}

const holdsFor = ({ model }: Expectation, result: Judged) =>
  model === undefined || matcher(publicModel(model))(result.model);

/** What an entry may call a result, the most exact name first. */
const subjectsOf = ({ probe, variant, defect }: Judged) => [`${probe}:${variant ?? "basic"}`, probe, defect];

const names = ({ outcomes }: Expectation, { status, outcome }: Judged) =>
  outcomes.includes(outcome) || outcomes.includes(status);

const requiresPass = ({ outcomes }: Expectation, probe: Declared) =>
  outcomes.some((outcome) => outcome === "pass" || probe.outcomes[outcome]?.status === "pass");

/** `expected` if an entry names the result, and `unmet` if one requires a pass in its place. */
export function judgeExpected(
  provider: Expecting,
  result: Judged,
  probe: Declared,
): Pick<Result, "expected" | "unmet"> {
  const entries = expectationsOf(provider).filter((entry) => holdsFor(entry, result));
  // An error stops a whole target, so one that is expected of any probe is expected of all.
  if (Object.hasOwn(errorOutcomes, result.outcome) && entries.some((entry) => names(entry, result)))
    return { expected: true };

  const about = subjectsOf(result).flatMap((subject) => entries.filter((entry) => entry.subject === subject));
  const exactFirst = about.toSorted((a, b) => Number(a.model === undefined) - Number(b.model === undefined));
  for (const entry of exactFirst) {
    if (names(entry, result)) return { expected: true };
    const isOwn = entry.subject !== result.defect || entry.subject === result.probe;
    if (isOwn && requiresPass(entry, probe)) return result.status === "pass" ? {} : { unmet: true };
  }
  return {};
}

/** One sentence for each entry that excuses a fault which a target turned out not to have. */
export function outdatedExpectations(providers: Provider[], { results, probes }: Run): string[] {
  const byName = new Map(providers.map((provider) => [provider.name, provider]));
  const declared = new Map(probes.map((probe) => [probe.id, probe]));
  const canShow = new Map(probes.map((probe) => [probe.id, faultsOf(probe).map(({ defect }) => defect)]));

  const isOutdated = (entry: Expectation, ofTarget: Result[]) => {
    const about = ofTarget.filter(
      (result) => subjectsOf(result).includes(entry.subject) || canShow.get(result.probe)?.includes(entry.subject),
    );
    const isSettled = ({ status, outcome }: Result) =>
      status === "pass" || isProblem({ status }) || outcome === "not-applicable";
    const isRequirement = about.some(({ probe }) =>
      requiresPass(entry, declared.get(probe) ?? { id: probe, outcomes: {} }),
    );
    const applies = about.some((result) => subjectsOf(result).includes(entry.subject) && names(entry, result));
    return about.length > 0 && about.every(isSettled) && !isRequirement && !applies;
  };

  // An entry cannot name a host, so it applies for as long as any of a model's hosts needs it.
  const byModel = groupBy(results, ({ provider, model }) => JSON.stringify([provider, model]));
  return [...byModel.values()].flatMap((ofTarget) => {
    const [first] = ofTarget;
    const provider = first && byName.get(first.provider);
    if (!first || !provider) return [];
    return expectationsOf(provider)
      .filter((entry) => holdsFor(entry, first) && isOutdated(entry, ofTarget))
      .map(({ model, subject, outcomes }) => {
        const isShared = model === undefined && provider.models.length > 1;
        const advice = isShared ? "Put it under the models that need it, if any do" : "Remove it";
        return `the expect entry "${subject}: ${outcomes.join(", ")}" no longer applies to ${first.provider} / ${first.model}: no case of this run ended so. ${advice}, or it will excuse the fault's return.`;
      });
  });
}
