// Runs a target's cases in batches, and with them any unasked case that could explain a fault.

import PQueue from "p-queue";
import { type Case, caseName } from "../experiment/probe.ts";
import type { Measured, Standing } from "../results/standing.ts";
import type { Catalogue } from "./causes.ts";
import { derive, missingWitnesses } from "./derive.ts";
import { inBatches } from "./order.ts";
import type { PlannedTarget } from "./plan.ts";
import { type Finished, measuredOn, statusOf } from "./result.ts";
import type { Setting } from "./session.ts";

export interface ScheduleOptions extends Pick<Setting, "network" | "providers">, Catalogue {
  standing?(measured: Measured): Standing | undefined;
}

/** The verdicts in catalogue order, as they are published. After Ctrl-C, those that were reached. */
export async function runCases(
  target: PlannedTarget,
  attempt: (each: Case) => Promise<Finished>,
  options: ScheduleOptions,
  onPass?: (finished: Finished) => void,
): Promise<Finished[]> {
  const { cases, provider } = target;
  const priorities = {
    waitingSince: (each: Case) => options.standing?.(measuredOn(target, each, options))?.waitingSince,
    capped: options.network.options.maxRequests !== undefined,
  };
  const verdicts = new Map<string, Finished>();
  const run = async (each: Case) => {
    const finished = await attempt(each);
    if (options.network.signal.aborted) return;
    verdicts.set(caseName(each), finished);
    if (statusOf(finished) === "pass" && cases.includes(each)) onPass?.(finished);
  };
  const missing = (finished: Finished) => missingWitnesses(finished, verdicts, options);

  // A few cases at a time keep the connections busy, and leave whole verdicts behind if the run is cut short.
  const pool = new PQueue({ concurrency: provider.concurrency * 2 });
  const planned = new Map(cases.map((each) => [caseName(each), each]));
  while (!options.network.signal.aborted) {
    // A verdict that waits for a witness would be lost if a quota ran out first.
    const witnesses = new Map([...verdicts.values()].flatMap(missing).map((each) => [caseName(each), each]));
    const due = [...(witnesses.size > 0 ? witnesses : planned)].filter(([name]) => !verdicts.has(name));
    const [batch] = inBatches(
      due.map(([name, each]) => planned.get(name) ?? each),
      priorities,
    );
    if (!batch) break;
    // Ctrl-C must end the run even if a probe waits for something other than a reply.
    const { signal } = options.network;
    await pool
      .addAll(
        batch.map((each) => () => run(each)),
        { signal },
      )
      .catch((error) => {
        if (!signal.aborted) throw error;
      });
  }

  const reached = [...verdicts.values()].filter((finished) => missing(finished).length === 0);
  const rank = ({ case: each }: Finished) => options.probes.indexOf(each.probe) * cases.length + cases.indexOf(each);
  return reached.sort((one, other) => rank(one) - rank(other)).map((raw) => derive(raw, verdicts, options));
}
