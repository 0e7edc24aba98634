// A simulated endpoint that is probed once a day, with the real probes and a calendar that costs no time.
import { runProbes } from "../../src/index.ts";
import { emptyHistory, fold } from "../../src/results/fold.ts";
import { standingsIn } from "../../src/results/standing.ts";
import { startSimulator } from "../../src/simulator/index.ts";
import { onDay } from "./runs.ts";

export function dailyRuns({ entry = {}, seed = 0, knowsHistory = true, ...options } = {}) {
  let history;
  let day = 0;
  /** One day's run, against a simulator with these faults. */
  return async (...faults) => {
    const simulator = await startSimulator({ faults, seed: seed * 1000 + ++day });
    const providers = { lab: { models: "open-model", baseUrl: `${simulator.url}/v1`, ...entry } };
    const standing = history && knowsHistory ? standingsIn(history) : undefined;
    const measured = await runProbes({ providers, env: {}, standing, ...options }).finally(simulator.close);
    const run = { ...measured, startedAt: onDay(day) };
    history ??= emptyHistory(run);
    const changes = fold(history, run);
    return { ...run, history, changes, news: changes.map(({ kind, defect, probe }) => `${kind} ${defect ?? probe}`) };
  };
}
