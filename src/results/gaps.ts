// What keeps a green run from being a promise: things that should have been measured and were not, and wrong clocks.

import { groupBy } from "../group.ts";
import { isProblem, type Run, timeNow } from "../schema/run.ts";
import { UsageError } from "../usage-error.ts";
import { caseKey, type History, isBefore, targetKey } from "./history.ts";
import { withStoredTargets } from "./unlisted.ts";

/** One sentence for each provider that had verdicts and now lacks a key. */
export function lostKeys(history: History, run: Run): string[] {
  const keyless = withStoredTargets(run, history).results.filter(
    ({ outcome, expected }) => outcome === "no-key" && !expected,
  );
  if (keyless.length === 0) return [];
  const measured = new Set(
    history.cases.filter(({ verdicts }) => verdicts.length > 0).map(({ result }) => caseKey(result)),
  );
  const lost = keyless.filter((result) => measured.has(caseKey(result)));
  const sentences = lost.map(
    ({ provider, summary }) =>
      `${provider} was measured before, and now lacks a key. ${summary} Or remove it from the config.`,
  );
  return [...new Set(sentences)];
}

const inapplicable = ["not-applicable", "not-configured", "no-key", "unsigned"];

/** One sentence for each target of which a run of the whole suite decided under a quarter. */
export function barelyDecided({ catalogue, probes, results }: Run): string[] {
  if (!catalogue?.every((id) => probes.some((probe) => probe.id === id))) return [];
  const applicable = results.filter(({ outcome }) => !inapplicable.includes(outcome));
  return [...groupBy(applicable, targetKey).values()].flatMap((cases) => {
    const decided = cases.filter((each) => each.status === "pass" || isProblem(each) || each.expected).length;
    const [first] = cases;
    if (!first || decided * 4 >= cases.length) return [];
    return `${first.provider} ${first.model}${first.host ? ` on ${first.host}` : ""}: only ${decided} of ${cases.length} cases were decided.`;
  });
}

/** Says so if history already has newer checks than some of this run's, which are then ignored. */
export function superseded(history: History, run: Run): string[] {
  const checkedAt = new Map(history.cases.map((known) => [caseKey(known.result), known.checkedAt]));
  const newer = run.results.filter((result) =>
    isBefore(run.startedAt, checkedAt.get(caseKey(result)) ?? run.startedAt),
  );
  if (newer.length === 0) return [];
  return [`${newer.length} of the results dated ${run.startedAt} were ignored, since history has newer ones.`];
}

/** Machines' clocks differ a little. */
const leewayMs = 10 * 60_000;

/** Every later run would count as older than such a date, and be ignored. */
export function refuseFutureDate(file: string, dates: string[], advice: string): void {
  const future = dates.find((date) => Date.parse(date) > Date.now() + leewayMs);
  if (!future) return;
  const now = timeNow();
  throw new UsageError(
    `${file} has a run dated ${future}, in the future: this machine's clock says ${now}. Nothing was changed. If this clock is wrong, set it. Otherwise ${advice}.`,
  );
}
