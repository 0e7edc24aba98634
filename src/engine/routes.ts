// A router sends each request to one of several deployments, and a fault may lie in only one of them.

import type { Exchange } from "../conversation/exchange.ts";
import { groupBy } from "../group.ts";
import { oneCall, sendOpening } from "../scenario/opening.ts";
import { gravityOf } from "../schema/run.ts";
import { type Finished, statusOf } from "./result.ts";
import { newView, type Session } from "./session.ts";

/** So many requests miss the second of two equal routes once in 128 runs. */
const leastRequests = 8;
/** The chance that a case never meets the rarest route. */
const missChance = 0.004;
const mostTrials = 60;

/** How many trials a case needs to meet every route that the session has met. 1 where there is only one. */
export async function trialsForRoutes(session: Session, streamed: boolean): Promise<number> {
  const target = session.target(newView(streamed));
  const lacking = Math.max(leastRequests - target.received().length, 0);
  await Promise.allSettled(Array.from({ length: lacking }, (_, set) => sendOpening(target, oneCall, set + 2)));
  // Streamed and plain replies may name the same route in different ways.
  const samples = [false, true].map((mode) => target.inMode(mode).received()).sort((a, b) => b.length - a.length);
  const rarest = Math.min(1, ...(samples.map(sharesOf).find(({ length }) => length > 1) ?? []));
  return rarest === 1 ? 1 : Math.min(Math.ceil(Math.log(missChance) / Math.log(1 - rarest)), mostTrials);
}

function sharesOf(exchanges: Exchange[]): number[] {
  const served = exchanges.filter(({ relay, refusal }) => relay?.route && !refusal);
  const routes = groupBy(served, ({ relay, served }) => JSON.stringify([relay?.route, served.upstream]));
  return [...routes.values()].map(({ length }) => length / served.length);
}

/** Some cases send one request, however many trials are asked for. Those are repeated, and the gravest verdict stands. */
export async function onEveryRoute(trials: number, run: () => Promise<Finished>): Promise<Finished> {
  const gravity = (finished: Finished) => gravityOf({ status: statusOf(finished) ?? "error" });
  const sizeOf = ({ verdict }: Finished) => verdict.experiment?.trials.seen.length || 1;
  let gravest = await run();
  for (let done = sizeOf(gravest); done < trials && statusOf(gravest) !== "fail" && !gravest.case.probe.passive; ) {
    const next = await run();
    done += sizeOf(next);
    if (gravity(next) > gravity(gravest)) gravest = next;
  }
  return gravest;
}
